package campaigns

import "testing"

func TestAnErasureTakesTheFixesThatChangedOnlyItsLinks(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.finish(f.create("phone\n13800138000\n13800138001\n13800138002\n", byPhone))
		group := Scope{ID: job.GroupID}
		f.newLink("other", "https://a.com/x?poster", job.GroupID)
		f.finish(f.fix(scopeOf(job), "13800138000", "13900139000"))
		f.finish(f.fix(group, "13800138001", "13900139001"))
		f.finish(f.fix(group, "13800138002", "13900139002"))
		shared := f.finish(f.fix(group, "/x", "/y"))

		f.finishAll(append(f.startErasing("13800138000", 1), f.startErasing("13800138001", 1)...))
		f.wantHeld(job, []string{`"find":"13800138002"`}, "13800138000", "13900139000", "13800138001", "13900139001")

		f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{}))
		f.wantHeld(job, nil, "13800138002", "13900139002")
		f.finish(f.Undo(f.ctx, f.actor, group, shared.ID))
		f.wantPaths("other", "/x?poster")
	})
}
