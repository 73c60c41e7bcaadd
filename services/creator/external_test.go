package creator

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func withID(group link.Group, id string) link.Draft {
	d := to(id)
	d.GroupID, d.ExternalID = group.ID, id
	return d
}

func (f fixture) setID(l link.Link, id string) error {
	_, err := f.UpdateLink(f.ctx, link.Ref{Code: l.Code}, link.Patch{Fields: []string{"external_id"}, Settings: link.Settings{ExternalID: id}})
	return err
}

func (f fixture) wantOutcome(want string, drafts ...link.Draft) []link.Result {
	f.Helper()
	results := f.create(drafts...)
	if got := outcome(results); got != want {
		f.Fatalf("got %s, want %s: %+v", got, want, results)
	}
	return results
}

func TestAnExternalIDHasOneLinkAcrossShards(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		a, b := must(f.CreateGroup(f.ctx, link.Group{Name: "a"}, "")), must(f.CreateGroup(f.ctx, link.Group{Name: "b"}, ""))
		made := f.wantOutcome("NENN", withID(a, "x"), withID(b, " x "), withID(b, "X"), withID(b, "y"))
		if err := f.setID(made[3].Link, "x"); problem.From(err).Code != "external_id_taken" {
			t.Fatalf("an edit to a taken id gave %v", err)
		}
		must(0, f.setID(made[3].Link, "z"))
		f.wantOutcome("NE", withID(a, "y"), withID(a, "z"))

		ref := link.Ref{Code: made[0].Link.Code}
		must(f.ChangeLink(f.ctx, ref, link.Delete, 0))
		f.wantOutcome("E", withID(b, "x"))
		must(f.ChangeLink(f.ctx, ref, link.Purge, 0))
		f.wantOutcome("N", withID(b, "x"))

		retried := link.CreateRequest{Drafts: []link.Draft{withID(a, "retried")}, RetryKey: link.NewRetryKey(time.Now())}
		if first, again := must(f.CreateLinks(f.ctx, retried)), must(f.CreateLinks(f.ctx, retried)); again[0].Err != nil || again[0].Link.ID != first[0].Link.ID {
			t.Errorf("a retry gave %+v after %+v", again, first)
		}

		// A rival that stalls after its claim cannot commit once another has the id.
		stalled := link.Link{ID: 1 << 40, GroupID: a.ID, WorkspaceID: a.WorkspaceID, Settings: withID(a, "stalled").Settings}
		must(linkdb.ClaimIDs(f.ctx, s, []linkdb.IDClaim{linkdb.ClaimOf(a.Shard, &stalled)}, time.Now()))
		f.wantOutcome("N", withID(b, "stalled"))
		if err := s.Shard(a.Shard).Tx(f.ctx, func(tx store.DB) error { return linkdb.Insert(f.ctx, tx, []linkdb.New{{Link: &stalled}}) }); !errors.Is(err, linkdb.ErrClaimLost) {
			t.Errorf("the stalled rival got %v", err)
		}

		f.raceForIDs(a, b)
		must(0, f.DeleteGroup(f.ctx, b.ID))
		f.wantOutcome("NN", withID(a, "x"), withID(a, "z"))
	})
}

// raceForIDs has creates and edits in two groups ask for the same id at once.
func (f fixture) raceForIDs(groups ...link.Group) {
	edited := f.create(withID(groups[0], ""), withID(groups[1], ""))
	for round := range 3 {
		id, outcomes := fmt.Sprint("raced", round), make([]string, 8)
		var wg sync.WaitGroup
		for i := range outcomes {
			wg.Go(func() {
				if outcomes[i] = "won"; i < len(edited) {
					if err := f.setID(edited[i].Link, id); err != nil {
						outcomes[i] = problem.From(err).Code
					}
				} else if err := f.create(withID(groups[i%2], id))[0].Err; err != nil {
					outcomes[i] = err.Code
				}
			})
		}
		wg.Wait()
		if all := strings.Join(outcomes, " "); strings.Count(all, "won") != 1 || strings.Count(all, "external_id_taken") != len(outcomes)-1 {
			f.Errorf("the race ended with %s", all)
		}
	}
}

func TestARepeatedCreateGroupMakesOne(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		f := start(t, s, nil)
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() { must(f.CreateGroup(f.ctx, link.Group{Name: "once"}, "key")) })
		}
		wg.Wait()
		if groups := must(f.ListGroups(f.ctx, "once", 0, 10)); len(groups) != 1 {
			t.Errorf("got %+v", groups)
		}
	})
}
