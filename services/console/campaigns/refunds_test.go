package campaigns

import (
	"fmt"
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
		{"1,A**,50,12\n", "0 {2 57.00 CNY}"}, // the rest could not be recorded anew
		{"1,Ann,50,12\n2,Ann,7,7\n", "2 {1 38.00 CNY}"},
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
