package campaigns

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

const withCodes = "code_column=code"

func TestACampaignsFixChangesItsOwnLinksAlone(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		first := f.finish(f.create("code,url\na,https://a.com/春节/item98\n", withCodes))
		second := f.finish(f.create("code,url\nb,https://a.com/98\n", fmt.Sprint(withCodes, "&group=", first.GroupID)))
		f.newLink("c", "https://a.com/98", first.GroupID)

		preview := must(f.PreviewFix(f.ctx, f.actor, scopeOf(first), campaign.Replacement{Find: "98", Replace: "88"}))
		if preview.Matched != 1 || preview.Samples[0].After != "https://a.com/春节/item88" {
			t.Errorf("the preview is %+v", preview)
		}
		own := f.finish(f.fix(scopeOf(first), "98", "88"))
		f.wantPaths("a", "/春节/item88", "b", "/98", "c", "/98")
		_, err := f.Undo(f.ctx, f.actor, scopeOf(second), own.ID)
		f.wantRefusal(err, "rewrite_not_found")

		all := f.finish(f.fix(Scope{ID: first.GroupID}, "/98", "/99"))
		f.wantPaths("a", "/春节/item88", "b", "/99", "c", "/99")
		_, err = f.Undo(f.ctx, f.actor, scopeOf(second), all.ID)
		f.wantRefusal(err, "group_wide_fix")
		for scope, want := range map[Scope]int{scopeOf(first): 2, scopeOf(second): 1, {ID: first.GroupID}: 2} {
			if got := must(f.Fixes(f.ctx, f.actor, scope, "", 0)).Items; len(got) != want || got[0].ID != all.ID {
				t.Errorf("%v lists %+v", scope, got)
			}
		}
		// The later fix changed other links, so it is not in the way.
		f.finish(f.Undo(f.ctx, f.actor, scopeOf(first), own.ID))
		f.wantPaths("a", "/春节/item98", "b", "/99")
	})
}

func TestAnImportsFixReachesEveryGroupAndNoOlderLink(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.newLink("older", "https://a.com/x", 0)
		file := "code,url,group,group_name,forward_query\nolder,https://a.com/x,,,\nplain,https://a.com/x,,,\n"
		for i := range 4 {
			file += fmt.Sprintf("g%d,https://a.com/x,%[1]d,Group %[1]d,\n", i)
		}
		job := f.finish(f.bring(file, ""))
		beside := must(f.link("g0")).GroupID
		f.newLink("beside", "https://a.com/x", beside)

		fix, err := f.fix(scopeOf(job), "/x", "/xx")
		_, meanwhile := f.fix(Scope{ID: beside}, "/x", "/y")
		f.wantRefusal(meanwhile, "still_running")
		if fix = f.finish(fix, err); fix.Total != 5 || fix.Done != 5 {
			t.Errorf("the fix is %+v", fix)
		}
		// As after a crash between the commits of the other groups and its own.
		db := must(f.shard(f.ctx, fix.GroupID))
		must(db.Exec(f.ctx, "UPDATE $.jobs SET done = 0 WHERE id = ?", fix.ID))
		if fix = f.finish(f.start(f.ctx, fix, campaign.Running, 0)); fix.Done != 5 {
			t.Errorf("the repeated fix is %+v", fix)
		}
		f.wantPaths("older", "/x", "beside", "/x", "plain", "/xx", "g0", "/xx", "g1", "/xx", "g2", "/xx", "g3", "/xx")

		if fix = f.finish(f.Undo(f.ctx, f.actor, scopeOf(job), fix.ID)); fix.Restored != 5 {
			t.Errorf("the undo is %+v", fix)
		}
		f.wantPaths("plain", "/x", "g0", "/x", "g3", "/x")
	})
}

func TestAFixGoesThroughEveryChunk(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("url\n"+strings.Repeat("https://a.com/x\n", 2100), ""))
	fix := f.finish(f.fix(scopeOf(job), "/x", "/xx"))
	file := must(f.Export(f.ctx, f.actor, links.Filter{}, ""))
	defer file.Close()
	if n := strings.Count(string(must(io.ReadAll(file))), "https://a.com/xx,"); fix.Done != 2100 || n != 2100 {
		t.Errorf("%d links were fixed, and %d counted", n, fix.Done)
	}
}

func TestUndoNamesTheLaterFix(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		scope := scopeOf(f.finish(f.create("code,url\na,https://a.com/one\n", withCodes)))
		older, later := f.finish(f.fix(scope, "one", "two")), f.finish(f.fix(scope, "two", "three"))
		_, err := f.Undo(f.ctx, f.actor, scope, older.ID)
		f.wantRefusal(err, "fixed_again", fmt.Sprint("fix ", later.ID), `"three"`)
		f.finish(f.Undo(f.ctx, f.actor, scope, later.ID))
		if older = f.finish(f.Undo(f.ctx, f.actor, scope, older.ID)); older.Restored != 1 {
			t.Errorf("the undo is %+v", older)
		}
		f.wantPaths("a", "/one")
	})
}

// Format 1 matched inside escapes, and what such a fix broke must be put back.
func TestUndoRestoresWhatTheFixDidAndNotWhatItWouldDoNow(t *testing.T) {
	f := onSQLite(t)
	l := f.newLink("a", "https://a.com/春节", 0)
	scope := Scope{ID: l.GroupID}
	fix := f.finish(f.fix(scope, "98", "88"))
	must(0, must(f.shard(f.ctx, l.GroupID)).Tx(f.ctx, func(tx store.DB) error {
		before := must(linkdb.Lock(f.ctx, tx, l.GroupID, []int64{l.ID}))[0]
		broken := linkdb.Change{Before: before, After: before}
		broken.After.URL = strings.ReplaceAll(before.URL, "98", "88")
		return linkdb.Save(f.ctx, tx, []linkdb.Change{broken}, linkdb.Cause{At: 1, Action: link.Fix, FixID: fix.ID})
	}))
	f.wantPaths("a", "/戥节")
	f.finish(f.Undo(f.ctx, f.actor, scope, fix.ID))
	f.wantPaths("a", "/春节")
}

// One console has found the group idle and is about to store its fix, when a
// second comes with a fix or an undo. The second must wait, and then see the first.
func TestTwoFixesNeverStartAtOnce(t *testing.T) {
	for _, name := range []string{"fix", "undo"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, storetest.Open(t, storetest.MySQL(t)))
			scope := scopeOf(f.finish(f.create("url\nhttps://a.com/one\n", "")))
			earlier := f.finish(f.fix(scope, "one", "two"))
			first := earlier
			first.ID, first.State = earlier.ID+100, campaign.Running
			n, second := must(f.neighbourhood(f.ctx, first)), make(chan error, 1)
			must(0, n.exclusively(f.ctx, n.requireIdle, func(db store.DB) error {
				ctx, ended := context.WithCancel(f.ctx)
				go func() {
					defer ended()
					var err error
					if name == "fix" {
						_, err = f.fix(scope, "two", "three")
					} else {
						_, err = f.Undo(f.ctx, f.actor, scope, earlier.ID)
					}
					second <- err
				}()
				f.awaitLockWaiter(ctx)
				return campaigndb.Insert(f.ctx, db, first)
			}))
			f.wantRefusal(<-second, "still_running", fmt.Sprint(first.ID))
		})
	}
}

// awaitLockWaiter returns once a statement waits for the workspace's row, or ctx ends.
func (f *fixture) awaitLockWaiter(ctx context.Context) {
	control := f.cfg.Store.Control()
	for waiters := 0; waiters == 0 && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		must(0, control.Get(f.ctx, &waiters, "SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE ?", "SELECT id FROM %"+control.Schema+"%workspaces%FOR UPDATE"))
	}
}

func TestGoingOnIsOfferedOnlyWhenItWouldBeAllowed(t *testing.T) {
	f := onSQLite(t)
	other := f.finish(f.create("url\nhttps://a.com/x\n", ""))
	job := must(f.create("url\nhttps://a.com/x\n", fmt.Sprint("group=", other.GroupID)))
	job = must(f.Cancel(f.ctx, f.actor, job.Kind, job.ID))
	refused := func(id string) {
		t.Helper()
		f.wantRefusal(f.CheckResume(f.ctx, must(f.reload(f.ctx, job))), id)
		_, err := f.Resume(f.ctx, f.actor, job.Kind, job.ID)
		f.wantRefusal(err, id)
	}
	f.finish(f.fix(scopeOf(other), "/x", "/y"))
	if err := f.CheckResume(f.ctx, job); err != nil || job.Error.Code != "cancelled" {
		t.Errorf("after another campaign's fix: %v, %+v", err, job.Error)
	}
	f.finish(f.fix(scopeOf(job), "/x", "/y"))
	refused("fixed_meanwhile")
	must(f.cfg.Creator.UpdateGroup(f.ctx, job.GroupID, link.GroupPatch{Archived: new(true)}))
	refused("group_archived:resume")
	must(f.Erase(f.ctx, f.actor, job.ID, Kept{}))
	refused("erased")
}
