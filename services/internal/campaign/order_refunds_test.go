package campaign

import (
	"strings"
	"testing"
)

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
		{taobao + "A,13800138000,40,退款成功,10\nB,13800138000,0,交易成功,50\nC,13800138000,50,退款成功,-50.00\n", "refund_column=none", "A 40.00" + day + "; not_paid; not_paid"},
		{taobao + "A,13800138000,50,等待商家发货,-10\nB,13800138000,50,商家已发货,50\nC,13800138000,0,交易成功,0\n", "refund_column=E", "A 40.00" + day + "; not_paid; C 0.00" + day},
		{taobao + "A,13800138000,50,交易成功,€1\nB,13800138000,50,交易成功,some\nC,13800138000,50,交易成功,#REF!\n", "refund_column=E", "invalid_currency; invalid_amount; spreadsheet_error"},
		{taobao + "A,13800138000,5,交易成功,无退款申请\nA,,7,,2\nA,,9,,9\n", "refund_column=E&amount_per=item", "A 10.00" + day},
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

func TestARefundIsTakenOffOnce(t *testing.T) {
	const rows = "A,13800138000,Coat,100,"
	for _, c := range []struct{ header, rest, options, want string }{
		{"Order Refund Amount", "30\nA,,Scarf,,30", "", "A 70.00"},
		{"Item Refund", "30\nA,,Scarf,,30", "", "A 40.00"},
		{"Refund", "30\nA,,Scarf,,30", "", "ambiguous_amount"},
		{"Refund", "30\nA,,Scarf,,30\nA,,Hat,,", "", "A 40.00"},
		{"Refund", "60\nA,,Scarf,,60", "", "A 40.00"},
		{"Refund", "0\nA,,Scarf,100,30", "amount_per=order", "A 70.00; repeated_order"},
		{"Refund", "70\nA,,Scarf,100,30", "amount_per=order", "not_paid; repeated_order"},
		{"Refund", "30\nA,,Scarf,50,30", "amount_per=item", "A 90.00"},
		{"订单已退款金额", "30\nA,,Scarf,50,30", "amount_per=item", "A 120.00"},
		{"Refund", "10\n,,Scarf,,30", "", "A 60.00"},
		{"Refund", "10\n,,Total refunds,,10", "", "A 90.00; missing_value"},
		{"Refund", "10\n,,,,10", "", "A 90.00; missing_value"},
		{"Total Refunded", "30\nA,,Scarf,50,30", "amount_per=item", "ambiguous_amount"},
		{"Refund,Return Status", "100,Closed", "", "not_paid"},
		{"Refund,Status", "100,Closed", "", "not_paid"},
		{"Refund", "30\nA,,Scarf,-30,", "", "A 70.00"},
		{"Refund,Status", "30,Refunded", "", "A 70.00"},
		{"Refund,Status", "30,Refunded\nA,,Scarf,,,Completed", "", "A 70.00"},
		{"Refund,Status", "30,Cancelled", "", "not_paid"},
		{"Refund,Status", "100,Fully refunded", "", "not_paid"},
		{"Refund,Refund status", "30,Completed", "", "A 70.00"},
		{"退款金额,退款状态", "100,退款关闭", "", "A 100.00"},
		{"退款金额,退款状态", "30,卖家拒绝退款", "", "A 100.00"},
		{"退款金额,退款状态", "30,退款中", "", "A 100.00"},
		{"已退款金额,退款状态", "30,退款关闭", "", "A 70.00"},
	} {
		got := ordersIn(t, "order,phone,item,total,"+c.header+"\n"+rows+c.rest, "refund_column=E&"+c.options)
		if got = strings.ReplaceAll(got, " 70-01-01", ""); got != c.want {
			t.Errorf("%q under %q with %q: got %s, want %s", c.rest, c.header, c.options, got, c.want)
		}
	}
}

func TestRefundsAsPeopleWriteThem(t *testing.T) {
	for want, cells := range map[string][]string{
		"A 70.00 70-01-01":  {"30", "-30.00", "(30.00)", "¥-30.00", "-¥30", "−30.00", "（30）", "30.00-"},
		"A 100.00 70-01-01": {"", "0.00", " ¥-  ", "--", "No", "未退款", "无退款", "N/A"},
	} {
		for _, cell := range cells {
			if got := ordersIn(t, "order,phone,total,refund\nA,13800138000,100,"+cell, "refund_column=refund"); got != want {
				t.Errorf("%q: got %s, want %s", cell, got, want)
			}
		}
	}
}

func TestNoColumnThatTellsOfARefundIsPassedOver(t *testing.T) {
	const counts = "A 100.00 70-01-01"
	for _, c := range []struct{ headers, cells, want string }{
		{"Refund|Refunds|Refunded|Total Refunded|Refund Total|Returns|退款|已退金额|实退金额|退款总额|成功退款金额", "100.00|-30", "ambiguous_column"},
		{"Refund|Refunded|退款金额", "0.00||无退款申请|No", counts},
		{"State|Order State|Transaction Status|post_status|当前状态|订单当前状态", "refunded|Cancelled|wc-pending|交易关闭", "not_paid"},
		{"退款状态|售后状态|Refund Status|Item status", "退款成功|已全额退款|退货退款成功|Fully refunded", "not_paid"},
		{"退款状态|Refunded|是否退款", "已退货|Returned|部分退款|yes|是|商家同意退款", "unknown_status"},
		{"退款状态|售后状态|Refund Status", "|没有申请退款|无售后|退款关闭|Rejected|none|Not refunded|Not Applicable|Exchanged|换货成功|补寄成功|暂无售后|无需退款|未发生退款", counts},
		{"State|Shipping status|Newsletter status", "NY|in transit", counts},
		{"Newsletter status|Delivery Status|押金状态", "cancelled|Returned|已退款", counts},
		{"Refund reason|Refund ID|Returning customer|Refundable|退款原因|可退金额|退货运费险", "yes|100", counts},
	} {
		for header := range strings.SplitSeq(c.headers, "|") {
			for cell := range strings.SplitSeq(c.cells, "|") {
				if got := ordersIn(t, "order,phone,total,"+header+"\nA,13800138000,100,"+cell, ""); got != c.want {
					t.Errorf("%q under %q: got %s, want %s", cell, header, got, c.want)
				}
			}
		}
	}
}

func FuzzOrderRows(f *testing.F) {
	f.Add("A,13800138000,100,paid,30\nA,,-30,refunded,\n,,,,(5)\n", true)
	f.Fuzz(func(t *testing.T, rows string, items bool) {
		options := "refund_column=E&header_row=1&delimiter=,"
		if items {
			options += "&amount_per=item"
		}
		printable := strings.Map(func(r rune) rune {
			if r == '"' || r < ' ' && r != '\n' || r == '\ufffd' {
				return -1
			}
			return r
		}, rows)
		for order := range strings.SplitSeq(ordersIn(t, "order,phone,total,status,refund\nZ,13800138000,1\n"+printable, options), "; ") {
			if words := strings.Fields(order); len(words) > 2 && words[len(words)-1] == "70-01-01" && strings.HasPrefix(words[len(words)-2], "-") {
				t.Errorf("%q has a negative amount", order)
			}
		}
	})
}
