package campaigns

import "testing"

func TestResultsOpenOnAColumnWorthComparing(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("First Name,会员姓名,Store name,url\nAnn,张伟,York,a.com/1\nAnn,张伟,Hull,a.com/2\nBo,李娜,York,a.com/3\nBo,李娜,Hull,a.com/4\n", ""))
	if column := must(f.GroupingColumn(f.ctx, f.actor, job.ID)); column != 2 {
		t.Errorf("got column %d, want that of the stores", column)
	}
}
