package campaign

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
)

func TestAmountsAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ cell, currency, want string }{
		{"1,200.00", "USD", "1,200.00 USD"},
		{"1.200,00", "EUR", "1,200.00 EUR"},
		{"¥1200", "CNY", "1,200.00 CNY"},
		{"￥１，２００．５０", "CNY", "1,200.50 CNY"},
		{"¥1,200", "JPY", "1,200 JPY"},
		{"50.000 ₫", "", "50,000 VND"},
		{"59.9元", "CNY", "59.90 CNY"},
		{"1\u202f200,5 €", "CNY", "1,200.50 EUR"},
		{"CHF 1’200.05", "", "1,200.05 CHF"},
		{"₹1,20,000", "", "120,000.00 INR"},
		{"1.200.000", "EUR", "1,200,000.00 EUR"},
		{"0,125", "KWD", "0.125 KWD"},
		{".5", "USD", "0.50 USD"},
		{"`0", "USD", "0.00 USD"},
		{"1.200,- €", "", "1,200.00 EUR"},
		{"5", "UYU", "5.00 UYU"},
		{"1,200", "USD", "ambiguous_amount"},
		{"1.200", "KWD", "ambiguous_amount"},
		{"¥1200", "", "ambiguous_currency"},
		{"$12", "CNY", "ambiguous_currency"},
		{"12", "", "missing_currency"},
		{"12.5", "JPY", "invalid_amount"},
		{"1,20,0", "USD", "invalid_amount"},
		{"12 50", "USD", "invalid_amount"},
		{"1,200,50", "USD", "invalid_amount"},
		{"-5.00", "USD", "invalid_amount"},
		{"5.00-", "USD", "invalid_amount"},
		{"(5.00)", "USD", "invalid_amount"},
		{"1.2E+3", "USD", "invalid_amount"},
		{"1.2万", "CNY", "invalid_currency"},
	} {
		amount, err := amountReader{}.read(c.cell, c.currency)
		got := amount.String()
		if err != nil {
			got = problem.From(err).Code
		}
		if got != c.want {
			t.Errorf("%q in %q: got %s (%v), want %s", c.cell, c.currency, got, err, c.want)
		}
	}
}

func FuzzAmount(f *testing.F) {
	for _, seed := range []string{"1,200.00", "1.200,00 €", "¥1200", "1'200"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		amount, err := amountReader{}.read(cell, "CNY")
		if err != nil {
			return
		}
		again, err := amountReader{chosen: "."}.read(amount.String(), "")
		if err != nil || again != amount || amount.Minor < 0 || amount.Minor > money.MaxMinor {
			t.Errorf("%q is %v, which is %v (%v)", cell, amount, again, err)
		}
	})
}

// ordersIn describes each order of a file, or its problem, or the file's.
func ordersIn(t *testing.T, file, options string) string {
	form, _ := url.ParseQuery("match_column=phone&" + options)
	form.Set("amount_column", cmp.Or(form.Get("amount_column"), "total"))
	opt, err := ParseOptions(ForOrders, form, "decimal_mark", "amount_per", "paid_statuses")
	if err != nil {
		t.Fatal(err)
	}
	table, err := Open(Source{File: strings.NewReader(file), Size: int64(len(file)), Limits: sheet.DefaultLimits()}, ForOrders, opt)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	orders, err := table.Orders(t.Context(), OrderOptions{"cny", form.Get("decimal_mark"), form.Get("amount_per"), form.Get("paid_statuses")})
	if err != nil {
		return problem.From(err).Code
	}
	var lines []string
	for _, o := range orders.Items {
		line := fmt.Sprint(o.ID, " ", o.Amount.Decimal(), " ", time.UnixMilli(o.From).UTC().Format("06-01-02"))
		lines = append(lines, cmp.Or(cmp.Or(o.Problem, &problem.Error{}).Code, line))
	}
	return strings.Join(lines, "; ")
}

func TestASheetOfOrdersIsReadOrQuestioned(t *testing.T) {
	for _, c := range []struct{ file, options, want string }{
		{"Orders of May\n\norder;phone;total\nA;13800138000;1.200\nB;13800138001;59,90\n", "", "A 1200.00 70-01-01; B 59.90 70-01-01"},
		{"order;phone;total\nA;13800138000;1.200\nB;13800138001;60\n", "", "ambiguous_amount"},
		{"order;phone;total\nA;13800138000;1.200\nB;13800138001;1,5\nC;13800138002;1.5\n", "", "ambiguous_amount"},
		{"order;phone;total\nA;13800138000;1.200\n", "decimal_mark=.", "A 1.20 70-01-01"},
		{"order,phone,total,paid,birthday\nA,13800138000,5,13/05/2027,1990-01-02\nB,13800138000,5,03/06/2027,1990-01-02\n", "", "A 5.00 27-05-13; B 5.00 27-06-03"},
		{"order,phone,total,paid\nA,13800138000,5,03/06/2027\n", "", "ambiguous_date"},
		{"order,phone,total,paid,shipped\nA,13800138000,5,2027-05-01,2027-05-02\n", "", "ambiguous_column"},
		{"订单号,phone,total,订单状态,付款时间\nA,13800138000,5,交易成功,2026-11-11 00:05\nB,13800138000,5,交易关闭,\n", "", "A 5.00 26-11-11; not_paid"},
		{"order,phone,total,Paid at,item\nA,13800138000,5,2026-11-11,Coat\nA,,,,Scarf\n", "", "A 5.00 26-11-11"},
		{"order,phone,total,when,item\nA,13800138000,5,2026-11-11,Coat\nA,,,,Scarf\n", "", "ambiguous_column"},
		{"order,phone,total,Paid at\nA,13800138000,5,\n", "", "A 5.00 70-01-01"},
		{"order,phone,total,Refunded at\nA,13800138000,5,\n", "", "A 5.00 70-01-01"},
		{"订单号,phone,total,币种\nA,13800138000,5,JPY\nB,13800138000,5,\n", "", "A 5 70-01-01; B 5.00 70-01-01"},
		{"order,phone,total\nA,13800138000,1,200.00\n1.23457E+17,13800138000,5\nC,1.38E+10,5\nD,13800138000,\nE,13800138000,#N/A\n", "",
			"extra_cells; rounded_number; rounded_number; missing_value; spreadsheet_error"},
		{"order,phone,total,item\nA,13800138000,5,red\nA,13800138000,5,blue\n", "", "ambiguous_amount"},
		{"order,phone,total,item\nA,13800138000,5,red\nA,13800138000,5,blue\n", "amount_per=item", "A 10.00 70-01-01"},
		{"order,phone,total,item\nA,13800138000,5,red\nA,13800138000,5,red\n", "", "A 5.00 70-01-01; repeated_order"},
		{"order,phone,订单金额,item\nA,13800138000,5,red\nA,13800138000,5,blue\n", "amount_column=C", "A 5.00 70-01-01; repeated_order"},
		{"order,phone,total,订单状态,支付状态,退款状态\nA,13800138000,5,交易成功,已支付,退款成功\nB,13800138000,5,待发货,未支付,\nC,13800138000,5,交易成功,已支付,已取消\n", "", "not_paid; not_paid; C 5.00 70-01-01"},
		{"ref,phone,total\nA,13800138000,5\n", "", "missing_field"},
	} {
		if got := ordersIn(t, c.file, c.options); got != c.want {
			t.Errorf("%q: got %s, want %s", c.file, got, c.want)
		}
	}
}
