package creator

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// remains counts the rows in which a group still has something.
func (f fixture) remains(g link.Group) (n int) {
	for _, table := range []string{
		"links WHERE (life <> 2 OR url <> '' OR title <> '' OR extra <> '' OR search <> '' OR host <> '') AND",
		"link_counts WHERE workspace_id <> 0 AND", "link_tags WHERE", "link_keys WHERE", "link_history WHERE", "blocked_links WHERE",
	} {
		var some int
		must(0, f.cfg.Store.Shard(g.Shard).Get(f.ctx, &some, "SELECT COUNT(*) FROM $."+table+" group_id = ?", g.ID))
		n += some
	}
	return n
}

func (f fixture) listed(g link.Group, page linkdb.Page) int {
	page.Limit = 10
	return len(must(linkdb.List(f.ctx, linkdb.Scope{WorkspaceID: g.WorkspaceID, Shards: f.cfg.Store.Shards()}, linkdb.Filter{}, page)))
}

func TestADeletionThatWasCutShortIsFinished(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		var ahead atomic.Int64
		f := start(t, s, func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) })
		group := must(f.CreateGroup(f.ctx, link.Group{Name: "Spring"}, ""))
		drafts := make([]link.Draft, 2100)
		for i := range drafts {
			drafts[i] = to(fmt.Sprint("春", i))
			drafts[i].GroupID, drafts[i].Tags, drafts[i].Reuse = group.ID, []string{"a", "b", "c"}, true
		}
		first := f.create(drafts...)[0].Link
		must(f.UpdateLink(f.ctx, link.Ref{Code: first.Code}, link.Patch{Fields: []string{"title"}, Settings: link.Settings{Title: "x"}}))
		kept := f.create(to("kept"))[0].Link

		// The creator died after the first step.
		must(0, groupdb.Delete(f.ctx, s, group, time.Now().UnixMilli()))
		must(0, f.clearDue(f.ctx))
		if n := f.remains(group); n != 0 {
			t.Errorf("%d rows remain", n)
		}

		// A create that was authorized in time commits only now.
		late, shard := first, s.Shard(group.Shard)
		late.ID, late.Key.Code = 1<<40, "late"
		must(0, shard.Tx(f.ctx, func(tx store.DB) error { return linkdb.Insert(f.ctx, tx, []linkdb.New{{Link: &late}}) }))
		if found := must(linkdb.Find(f.ctx, []linkdb.Place{{Key: late.Key, Shard: shard}}))[0]; found.Life != link.Purged || found.URL != "" {
			t.Errorf("a redirect would find %+v", found)
		}
		if byDate, byClicks := f.listed(group, linkdb.Page{}), f.listed(group, linkdb.Page{ByClicks: true}); byDate != 1 || byClicks != 1 {
			t.Errorf("the lists have %d and %d links, want 1", byDate, byClicks)
		}
		ahead.Store(int64(clearGrace + time.Second))
		must(0, f.clearDue(f.ctx))
		if n, due := f.remains(group), must(groupdb.Due(f.ctx, s.Control(), time.Now().Add(time.Hour))); n != 0 || len(due) != 0 {
			t.Errorf("%d rows remain, and %v are due", n, due)
		}
		if got := must(f.GetLink(f.ctx, link.Ref{Code: kept.Code})); got.URL != kept.URL {
			t.Errorf("another group's link is now %+v", got)
		}
	})
}

func TestDeletingAGroupMakesRoomForAnother(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		group := must(f.CreateGroup(f.ctx, link.Group{Name: "Last"}, ""))
		if n := must(controldb.GroupCount(f.ctx, s.Control(), group.WorkspaceID)); n != 2 {
			t.Fatalf("the workspace counts %d groups", n)
		}
		must(s.Control().Exec(f.ctx, "UPDATE $.workspaces SET group_count = 100000"))
		if _, err := f.CreateGroup(f.ctx, link.Group{Name: "More"}, ""); problem.From(err).Code != "too_many_groups" {
			t.Errorf("past the limit: %v", err)
		}
		must(0, f.DeleteGroup(f.ctx, group.ID))
		if err := f.DeleteGroup(f.ctx, group.ID); !problem.Is(err, problem.NotFound) {
			t.Errorf("a second deletion: %v", err)
		}
		if again := must(f.CreateGroup(f.ctx, link.Group{Name: "Last"}, "")); again.Label() != "Last" {
			t.Errorf("a deleted group's name gives %q", again.Label())
		}
		if _, err := f.CreateGroup(f.ctx, link.Group{Name: "More"}, ""); err == nil {
			t.Error("two deletions of one group made room for two")
		}
	})
}
