package campaigns

import (
	"fmt"
	"testing"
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
	} {
		report := must(f.orders(job, header+step.rows, fields))
		f.want([]string{fmt.Sprint(report.Refunded, must(f.Reach(f.ctx, f.actor, job.ID)).Totals)}, step.want)
	}
}
