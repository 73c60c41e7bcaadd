package campaigns

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/ledger"
)

func TestALaterSheetTakesAPartOfAnOrderBack(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("name,url\nAnn,a.com/\n", ""))
	const header, fields = "order,name,total,refunded amount\n", "match=name&amount_column=total&currency=CNY&refund_column=D"
	for _, step := range []struct{ rows, want string }{
		{"1,Ann,50,0\n2,Ann,7,0\n", "0 {2 57.00 CNY}"},
		{"1,A**,50,12\n", "1 {2 45.00 CNY}"},
		{"1,Ann,50,12\n2,Ann,7,7\n", "1 {1 38.00 CNY}"},
		{"1,Ann,50,12\n", "0 {1 38.00 CNY}"},
		{"1,Ann,50,20\n", "1 {1 30.00 CNY}"},
		{"1,Ann,50,12\n", "0 {1 30.00 CNY}"}, // an older sheet undoes no refund
		{"1,Ann,50,50\n", "1 {0 }"},
		{"1,Ann,50,0\n2,Ann,7,0\n", "0 {0 }"},
		{"1,Ann,50,12\n", "0 {0 }"},
	} {
		report := must(f.orders(job, header+step.rows, fields))
		f.want([]string{fmt.Sprint(report.Refunded, must(f.Reach(f.ctx, f.actor, job.ID)).Totals)}, step.want)
	}
	must(f.orders(job, "order,name\n1,Ann\n2,Ann\n", "match=name"))
	f.want([]string{fmt.Sprint(must(f.Reach(f.ctx, f.actor, job.ID)).Totals)}, "{0 }")
}

func TestNoOlderSheetBringsARefundedOrderBack(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("name,url\nAnn,a.com/\n", ""))
	const header, fields = "order,name,total,refund\n", "match=name&amount_column=total&currency=CNY&refund_column=refund"
	for _, rows := range []string{"1,Ann,50,12\n2,Ann,50,0\n", "1,Ann,50,50\n2,Ann,50,50\n", "1,Ann,50,0\n2,Ann,50,12\n"} {
		must(f.orders(job, header+rows, fields))
	}
	f.want([]string{fmt.Sprint(must(f.Reach(f.ctx, f.actor, job.ID)).Totals)}, "{0 }")
}

func TestAPartRefundLeavesAnOrderOnItsDay(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("name,url\nAnn,a.com/\n", ""))
	const fields = "match=name&amount_column=total&currency=CNY"
	today := time.UnixMilli(job.CreatedAt).UTC().Format(time.DateOnly)
	must(f.orders(job, "order,name,total,date\n1,Ann,50,"+today+"\n", fields))
	must(f.orders(job, "order,name,total,refund\n1,Ann,50,12\n", fields+"&refund_column=refund"))
	got := must(f.cfg.Ledger.List(f.ctx, f.actor, ledger.Query{})).Items[0]
	f.want([]string{fmt.Sprint(got.Amount, " ", got.At.UnixMilli())}, fmt.Sprint("38.00 ", job.CreatedAt))
}

func TestSheetsOfOneShopInTurn(t *testing.T) {
	const (
		items = "order,name,total,status\n"
		both  = items + "1,Ann,70,paid\n1,Ann,30,paid\n"
		net   = "order,name,total,refund\n"
	)
	for name, c := range map[string]struct {
		fields string
		sheets []string
		want   string // after each: repeated, refunded, partial orders and totals
	}{
		"filtered to refunded items": {"&amount_per=item", []string{both, items + "1,Ann,30,refunded\n"}, "0 0 0 {1 100.00 CNY}; 0 0 1 {1 100.00 CNY}"},
		"filtered to a part refund":  {"&refund_column=refund", []string{net + "1,Ann,100,0\n", net + "1,Ann,30,10\n"}, "0 0 0 {1 100.00 CNY}; 0 0 1 {1 100.00 CNY}"},
		"a total with no shipping":   {"&amount_per=order", []string{items + "1,Ann,105,paid\n", items + "1,Ann,100,refunded\n"}, "0 0 0 {1 105.00 CNY}; 0 1 0 {0 }"},
		"the oldest comes last": {
			"&amount_per=item", []string{items + "1,Ann,70,paid\n1,Ann,30,refunded\n", items + "1,Ann,70,refunded\n1,Ann,30,refunded\n", both},
			"0 0 0 {1 70.00 CNY}; 0 1 0 {0 }; 1 0 0 {0 }",
		},
		"net amounts": {
			"&refund_column=none", []string{net + "1,Ann,100,0\n", net + "1,Ann,70,30\n", net + "1,Ann,100,0\n"},
			"0 0 0 {1 100.00 CNY}; 0 1 0 {1 70.00 CNY}; 1 0 0 {1 70.00 CNY}",
		},
		"an id with and without #": {"", []string{items + "2001,Ann,100,paid\n", items + "#2001,Ann,100,paid\n"}, "0 0 0 {1 100.00 CNY}; 1 0 0 {1 100.00 CNY}"},
	} {
		t.Run(name, func(t *testing.T) {
			f := onSQLite(t)
			job := f.finish(f.create("name,url\nAnn,a.com/\n", ""))
			var got []string
			for _, file := range c.sheets {
				r := must(f.orders(job, file, "match=name&amount_column=total&currency=CNY"+c.fields))
				got = append(got, fmt.Sprint(r.Repeated, r.Refunded, r.Reasons["partial_order"], must(f.Reach(f.ctx, f.actor, job.ID)).Totals))
			}
			f.want([]string{strings.Join(got, "; ")}, c.want)
		})
	}
}

func TestAnOrderGetsItsAmountOnceAndLosesItForGood(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.finish(f.create("name,url\nAnn,a.com/\n", ""))
		const priced = "&amount_column=total&currency=CNY"
		for _, step := range []struct{ row, fields, want string }{
			{"50,paid", "", "{1 }"},
			{"50,paid", priced, "{1 50.00 CNY}"},
			{"60,paid", priced, "{1 50.00 CNY}"},
			{"60,refunded", priced, "{0 }"},
			{"60,paid", priced, "{0 }"},
		} {
			must(f.orders(job, "order,name,total,status\n1,Ann,"+step.row, "match=name"+step.fields))
			f.want([]string{fmt.Sprint(must(f.Reach(f.ctx, f.actor, job.ID)).Totals)}, step.want)
		}
	})
}
