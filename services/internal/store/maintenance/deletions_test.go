package maintenance

import (
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// deleteSecondGroup takes group 2, in shard 1, through every step.
func deleteSecondGroup(t *testing.T, s *store.Store) {
	must(t, groupdb.Delete(t.Context(), s, link.Group{ID: 2, WorkspaceID: 2}, 5))
	_, err := groupdb.Close(t.Context(), s.Shard(1), 2, 5)
	must(t, err)
	_, err = groupdb.Clear(t.Context(), s.Shard(1), 2, time.Now().Add(time.Hour))
	must(t, err)
	must(t, groupdb.Finish(t.Context(), s.Control(), 2))
}

func wantSecondGroupDeleted(t *testing.T, s *store.Store) {
	t.Helper()
	wantFindings(t, s)
	group, err := controldb.Group(t.Context(), s.Control(), 2)
	must(t, err)
	key := link.Key{DomainID: 1, Code: "春1-0"}
	l, found, err := linkdb.Get(t.Context(), s.Shard(group.Shard), 2, key)
	must(t, err)
	owners, err := linkdb.Owners(t.Context(), []linkdb.Place{linkdb.RoutePlace(s, key)})
	must(t, err)
	if group.DeletedAt != 5 || !found || l.Life != link.Purged || l.URL != "" || owners[0] != 2 {
		t.Errorf("the group is %+v, its link %+v and the code's owner %d", group, l, owners[0])
	}
}

func TestADeletedGroupStaysDeleted(t *testing.T) {
	for name, older := range map[string]func(*store.Store) store.DB{
		"group 2 is deleted in the control schema": func(s *store.Store) store.DB { return s.Shard(1) },
		"group 2 is deleted in shard 1":            (*store.Store).Control,
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, s *store.Store) {
				populate(t, s, 50)
				putBack := keep(t, older(s))
				deleteSecondGroup(t, s)
				wantSecondGroupDeleted(t, s)
				putBack()
				wantFindings(t, s, name)
				if older(s).Index >= 0 { // as when a group is deleted during a backup
					wantSecondGroupDeleted(t, restoreTo(t, storetest.SQLite(t), 3, backUp(t, s)))
				}
				_, err := Recover(t.Context(), s, 0)
				must(t, err)
				wantSecondGroupDeleted(t, s)
				wantSecondGroupDeleted(t, restoreTo(t, storetest.SQLite(t), 1, backUp(t, s)))
			})
		})
	}
}
