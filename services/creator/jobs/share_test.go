package jobs

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// neighbour returns a fixture on a second workspace, with the same worker.
func (f *fixture) neighbour() *fixture {
	ctx, s := f.t.Context(), f.cfg.Store
	var workspace link.Workspace
	f.check(s.Change(ctx, func(tx store.DB) (err error) {
		workspace, err = controldb.InsertWorkspace(ctx, s, tx, "Other team")
		return err
	}))
	group, err := f.cfg.Directory.Current().Group(ctx, workspace.DefaultGroupID)
	f.check(err)
	return &fixture{Worker: f.Worker, t: f.t, group: group, db: s.Shard(group.Shard)}
}

// One workspace has a queue of jobs, and its turns never end. Another's job,
// which came last, must be done all the same.
func TestOneWorkspaceCannotHoldUpAnother(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		for range laneWidth {
			release, err := f.files.steps.Take(t.Context(), f.group.WorkspaceID)
			f.check(err)
			defer release()
		}
		for range 20 {
			f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://a.com/large")
		}
		other := f.neighbour()
		small := other.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://a.com/small")

		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		var working sync.WaitGroup
		working.Go(func() { _ = f.Run(ctx) })
		for other.reload(small).State == campaign.Running && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		stop()
		working.Wait()
		other.want(small, campaign.Done, campaign.Progress{Done: 1}, "https://a.com/small")
	})
}

func TestALongQueueHidesNoOtherWorkspacesJob(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		for range 40 {
			f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running})
		}
		fix := f.add(campaign.Job{Kind: campaign.KindFix, State: campaign.Running})
		f.group.WorkspaceID++ // on the same shard
		last := f.add(campaign.Job{Kind: campaign.KindImport, State: campaign.Running})
		due, err := campaigndb.Due(t.Context(), []store.DB{f.db}, time.Now())
		f.check(err)
		for _, job := range []campaign.Job{fix, last} {
			if !slices.ContainsFunc(due, func(other campaign.Job) bool { return other.ID == job.ID }) {
				t.Errorf("the %s is not among the %d jobs that are due", job.Kind, len(due))
			}
		}
	})
}
