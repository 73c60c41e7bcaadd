package campaign

import (
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestTheRowsOfAnOrderMakeOneAmount(t *testing.T) {
	const header, day = "order,phone,total,Financial Status,Währung\n", " 70-01-01"
	for _, c := range []struct{ rows, options, want string }{
		{"A,13800138000,54.90,paid\nA,,,\nB,13800138001,9,Refunded\nB,,,\n", "", "A 54.90" + day + "; not_paid"},
		{"A,13800138000,5\nA,13800138000,5\n", "", "A 5.00" + day + "; repeated_order"},
		{"A,13800138000,5\nA,13800138000,7\n", "", "ambiguous_amount"},
		{"A,13800138000,5\nA,13800138000,7\n", "amount_per=order", "A 5.00" + day + "; repeated_order"},
		{"A,13800138000,\nA,,7\n", "", "missing_value; A 7.00" + day},
		{"A,13800138000,5,,JPY\nB,13800138001,1\nA,,5\nA,,7,退款成功\n", "amount_per=item", "A 10" + day + "; B 1.00" + day + "; not_paid"},
		{"A,13800138000,5,交易关闭\nA,,7\nA,,9,交易成功\n", "amount_per=item", "not_paid; not_paid; A 9.00" + day},
		{"A,13800138000,5\nA,,-2\nA,,7\n", "amount_per=item", "A 10.00" + day},
		{"A,13800138000,5\nA,,some\nA,,7\n", "amount_per=item", "invalid_amount"},
		{"A,13800138000,100\nA,13800138000,-30\nB,13800138000,(50),Refunded\nB,13800138000,50,paid\nC,13800138000,-5\n", "", "A 70.00" + day + "; not_paid; invalid_amount"},
		{"A,13800138000,100,paid\nA,13800138000,-30,failed\n", "", "A 100.00" + day},
		{"A,13800138000,100,paid\nA,13800138000,100,refunded\nB,13800138000,9,refunded\nB,,,paid\n", "", "unknown_status; unknown_status"},
		{"A,13800138000,100,refunded\nA,13800138000,-10,refunded\nB,13800138000,100,refunded\nB,,-100\n", "", "unknown_status; not_paid"},
		{"A,13800138000,100,failed\nA,13800138000,100,paid\n", "", "not_paid; A 100.00" + day},
		{"A,13800138000,5\nA,,€2\n", "amount_per=item", "invalid_currency"},
		{"A,13800138000,9999999999\nA,,1\n", "amount_per=item", "invalid_amount"},
		{"A,13800138000,5,退款中\nB,13800138000,5,partially_refunded\nC,13800138000,5,Paid (refunded)\nD,13800138000,5,3\n", "", "unknown_status; unknown_status; unknown_status; unknown_status"},
		{"A,13800138000,5,3\nB,13800138000,5,Done\nC,13800138000,5,4\n", "paid_statuses=3| done", "A 5.00" + day + "; B 5.00" + day + "; unknown_status"},
		{"A,13800138000,5,买家已付款，等待卖家发货\nB,13800138000,5,COMPLETED\n", "", "A 5.00" + day + "; B 5.00" + day},
		{"A,13800138000,5,pending\n", "status_column=none", "A 5.00" + day},
		{"A,13800138000,5\n", "amount_per=row", "invalid_option"},
	} {
		if got := ordersIn(t, header+c.rows, c.options); got != c.want {
			t.Errorf("%q with %q: got %s, want %s", c.rows, c.options, got, c.want)
		}
	}
}

func TestAWorkbooksAmountsAreReadAsStored(t *testing.T) {
	for _, c := range []struct {
		number       float64
		format, want string
	}{
		{59.9, "0", "A 59.90 70-01-01"},
		{1200.5, `"¥"#,##0`, "A 1200.50 70-01-01"},
		{1200, `#,##0\ "円"`, "A 1200 70-01-01"},
		{19.995, "0.00", "A 20.00 70-01-01"},
		{0, `0.00;-0.00;"¥"* "-"??`, "A 0.00 70-01-01"},
		{1.234, "General", "invalid_amount"},
		{-5, "0.00;[Red]0.00", "invalid_amount"},
	} {
		book := excelize.NewFile()
		style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
		_ = book.SetSheetRow("Sheet1", "A1", &[]any{"order", "phone", "total"})
		_ = book.SetSheetRow("Sheet1", "A2", &[]any{"A", 13800138000, c.number})
		_ = book.SetCellStyle("Sheet1", "C2", "C2", style)
		file, err := book.WriteToBuffer()
		if err != nil {
			t.Fatal(err)
		}
		if got := ordersIn(t, file.String(), "decimal_mark=,"); got != c.want {
			t.Errorf("%v as %s: got %s, want %s", c.number, c.format, got, c.want)
		}
	}
}
