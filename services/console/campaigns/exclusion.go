package campaigns

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// through says how to reach a shard: directly, or as campaigndb.Exclusively does.
type through = func(store.DB) store.DB

func directly(db store.DB) store.DB { return db }

func stillRunning(job campaign.Job) error {
	err := problem.New(problem.Conflict, "still_running", "the {kind} {id} is still running; wait until it has ended", job.Kind, job.ID)
	err.RetryAfter = time.Second
	return err
}

// neighbourhood is where the jobs are kept that may work on the same links as one job.
type neighbourhood struct {
	job  campaign.Job
	home store.DB
	// groups has the job's own, by shard.
	groups map[int][]int64
	// defaultGroup keeps the imports that fill several groups, and their fixes.
	defaultGroup int64
	defaultShard int
	store        *store.Store
}

func (s *Service) neighbourhood(ctx context.Context, job campaign.Job) (*neighbourhood, error) {
	view := s.cfg.Directory.Current()
	usual, err := view.GroupIn(ctx, job.WorkspaceID, 0)
	if err != nil {
		return nil, err
	}
	n := &neighbourhood{job: job, groups: map[int][]int64{}, defaultGroup: usual.ID, defaultShard: usual.Shard, store: s.cfg.Store}
	for _, id := range job.Groups() {
		group, err := view.Group(ctx, id)
		if err != nil {
			return nil, err
		}
		if n.groups[group.Shard] = append(n.groups[group.Shard], id); id == job.GroupID {
			n.home = s.cfg.Store.Shard(group.Shard)
		}
	}
	return n, nil
}

// find returns those of the jobs that read gives which share a group with n's, newest first.
func (n *neighbourhood) find(on through, read func(db store.DB, groups []int64) ([]campaign.Job, error)) (all []campaign.Job, err error) {
	for shard, groups := range n.groups {
		if shard == n.defaultShard {
			groups = append(slices.Clip(groups), n.defaultGroup)
		}
		jobs, err := read(on(n.store.Shard(shard)), groups)
		if err != nil {
			return nil, err
		}
		all = append(all, jobs...)
	}
	if n.groups[n.defaultShard] == nil {
		jobs, err := read(on(n.store.Shard(n.defaultShard)), []int64{n.defaultGroup})
		if err != nil && !problem.Is(err, problem.Unavailable) { // while a server is down, its jobs stand still
			return nil, err
		}
		all = append(all, jobs...)
	}
	own := n.job.Groups()
	all = slices.DeleteFunc(all, func(other campaign.Job) bool {
		return !slices.ContainsFunc(other.Groups(), func(id int64) bool { return slices.Contains(own, id) })
	})
	slices.SortFunc(all, func(a, b campaign.Job) int { return int(b.ID - a.ID) })
	return all, nil
}

func (n *neighbourhood) fixes(ctx context.Context, on through) ([]campaign.Job, error) {
	return n.find(on, func(db store.DB, groups []int64) ([]campaign.Job, error) { return campaigndb.Fixes(ctx, db, groups...) })
}

// requireIdle refuses while another job makes or changes links of the same
// groups, some of which a fix would then miss.
func (n *neighbourhood) requireIdle(ctx context.Context, on through) error {
	jobs, err := n.find(on, func(db store.DB, _ []int64) ([]campaign.Job, error) {
		return campaigndb.Busy(ctx, db, n.job.WorkspaceID)
	})
	for _, other := range jobs {
		if other.ID != n.job.ID && !other.Spec.DryRun {
			return stillRunning(other)
		}
	}
	return err
}

// exclusively runs write on the job's shard if check allows it, and lets no
// such call of any console come between the two.
func (n *neighbourhood) exclusively(ctx context.Context, check func(context.Context, through) error, write func(store.DB) error) error {
	return campaigndb.Exclusively(ctx, n.store, n.job.WorkspaceID, func(on through) error {
		if err := check(ctx, on); err != nil {
			return err
		}
		return write(on(n.home))
	})
}

// startAlone is start, from the beginning, for a job that needs its groups to itself.
func (s *Service) startAlone(ctx context.Context, job campaign.Job, state campaign.State) (campaign.Job, error) {
	n, err := s.neighbourhood(ctx, job)
	if err != nil {
		return job, err
	}
	err = n.exclusively(ctx, n.requireIdle, func(db store.DB) error { return campaigndb.Start(ctx, db, job, state, 0) })
	return s.started(ctx, job, state, 0, err)
}
