package campaign

import "testing"

func TestRefundsComeOffAnOrdersAmount(t *testing.T) {
	const (
		shopify = "Name,Phone,Financial Status,Total,Lineitem name,Cancelled at,Refunded Amount,Created at\n"
		taobao  = "订单编号,phone,total,订单状态,退款金额\n"
		day     = " 70-01-01"
	)
	for _, c := range []struct{ file, options, want string }{
		{shopify + "#1,13800138000,partially_refunded,50.00,Hat,,12.00,2027-05-01\n#1,,,,Scarf,,,2027-05-01\n", "", "#1 38.00 27-05-01"},
		{shopify + "#1,13800138000,partially_refunded,50.00,Hat,,,2027-05-01\n", "", "unknown_status"},
		{shopify + "#1,13800138000,partially_refunded,50.00,Hat,,12.00,2027-05-01\n", "refund_column=none", "unknown_status"},
		{shopify + "#1,13800138000,paid,50.00,Hat,2027-05-02 10:00:00 +0100,0.00,2027-05-01\n#2,13800138000,paid,9,Hat,,0.00,2027-05-01\n", "", "not_paid; #2 9.00 27-05-01"},
		{taobao + "A,13800138000,50,交易成功,10\n", "", "ambiguous_column"},
		{taobao + "A,13800138000,50,交易成功,10\n", "refund_column=none", "A 50.00" + day},
		{taobao + "A,13800138000,50,等待商家发货,-10\nB,13800138000,50,商家已发货,50\nC,13800138000,0,交易成功,0\n", "refund_column=E", "A 40.00" + day + "; not_paid; C 0.00" + day},
		{taobao + "A,13800138000,50,交易成功,€1\nB,13800138000,50,交易成功,some\nC,13800138000,50,交易成功,#REF!\n", "refund_column=E", "invalid_currency; invalid_amount; spreadsheet_error"},
		{taobao + "A,13800138000,5,交易成功,无退款申请\nA,,7,,2\nA,,9,,9\n", "refund_column=E&amount_per=item", "A 10.00" + day + "; not_paid"},
		{taobao + "A,13800138000,100,交易成功,0\nA,,,,30\nA,,,,\nB,13800138000,30,交易成功,10\nB,,,,20\n", "refund_column=E", "A 70.00" + day + "; not_paid"},
		{"订单编号,phone,total,订单状态,退款金额,退款状态\nA,13800138000,50,交易成功,50,退款成功\n", "refund_column=E&amount_column=none", "not_paid"},
		{
			"订单编号,phone,total,订单状态,退款金额,退款状态\nA,13800138000,50,交易成功,10,退款成功\nB,13800138000,50,交易成功,50,退款成功\nC,13800138000,50,交易成功,0.00,退款成功\n",
			"refund_column=E", "A 40.00" + day + "; not_paid; not_paid",
		},
	} {
		if got := ordersIn(t, c.file, c.options); got != c.want {
			t.Errorf("%q with %q: got %s, want %s", c.file, c.options, got, c.want)
		}
	}
}
