package jobs

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/creator"
	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// fixture drives a Worker by hand, on one group.
type fixture struct {
	*Worker
	t     *testing.T
	group link.Group
	db    store.DB
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func eachStore(t *testing.T, test func(*testing.T, *fixture)) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		ctx, f, log := t.Context(), &fixture{t: t}, slog.New(slog.DiscardHandler)
		var workspace link.Workspace
		f.check(directory.SetBaseURL(ctx, s, "https://go.example", false))
		f.check(s.Change(ctx, func(tx store.DB) (err error) {
			workspace, err = controldb.InsertWorkspace(ctx, s, tx, "Team")
			return err
		}))
		dir, err := directory.Open(ctx, s)
		f.check(err)
		links, err := creator.New(creator.Config{Store: s, Directory: dir, Follower: changelog.New(changelog.Config{Store: s, Log: log}), Log: log})
		f.check(err)
		f.group, err = dir.Current().Group(ctx, workspace.DefaultGroupID)
		f.check(err)
		f.Worker, f.db = New(Config{Store: s, Directory: dir, Creator: links, Log: log}), s.Shard(f.group.Shard)
		test(t, f)
	})
}

// add stores a job with one chunk for each "code url" row.
func (f *fixture) add(job campaign.Job, rows ...string) campaign.Job {
	id, err := store.Next(f.t.Context(), f.cfg.Store.Control(), "job", 1)
	f.check(err)
	job.ID, job.GroupID, job.WorkspaceID = id, f.group.ID, f.group.WorkspaceID
	job.Spec.Chunks = int64(len(rows))
	job.Spec.Layout = campaign.Layout{FirstRow: 1, Width: 2, Columns: map[campaign.Field]int{campaign.Code: 0, campaign.URL: 1}}
	f.check(campaigndb.Insert(f.t.Context(), f.db, job))
	for i, row := range rows {
		chunk := campaign.EncodeRows([]sheet.Row{{Number: int64(i + 1), Cells: strings.Split(row, " ")}})
		f.check(campaigndb.InsertChunks(f.t.Context(), f.db, job, int64(i), [][]byte{chunk}))
	}
	return job
}

func (f *fixture) reload(job campaign.Job) campaign.Job {
	job, _, err := campaigndb.Get(f.t.Context(), f.db, job.GroupID, job.ID)
	f.check(err)
	return job
}

func (f *fixture) want(job campaign.Job, state campaign.State, progress campaign.Progress, urls ...string) {
	f.t.Helper()
	links, err := linkdb.Scan(f.t.Context(), f.db, f.group.ID, linkdb.Filter{}, 0, 100)
	f.check(err)
	var got []string
	for _, l := range links {
		got = append(got, l.URL)
	}
	if job = f.reload(job); job.State != state || job.Progress != progress || fmt.Sprint(got) != fmt.Sprint(urls) {
		f.t.Fatalf("the job is %s %+v with links %q; want %s %+v with %q", job.State, job.Progress, got, state, progress, urls)
	}
}

// overtake plays a worker that froze, lost its lease to another, and woke up
// believing that the slice was still its own.
func (f *fixture) overtake(job campaign.Job) {
	f.t.Helper()
	frozen, successor := &run{Worker: f.Worker, job: job}, &run{Worker: f.Worker, job: job}
	f.check(successor.step(f.t.Context()))
	err := frozen.step(f.t.Context())
	if job.Kind == campaign.KindCampaign { // as if it had frozen after seeing that the chunk was not done
		err = frozen.createRows(f.t.Context(), 0, []sheet.Row{{Number: 1, Cells: []string{"", "https://a.com/x"}}})
	}
	if !errors.Is(err, campaigndb.ErrOvertaken) {
		f.t.Fatalf("the frozen worker got %v", err)
	}
	f.attend(f.t.Context(), job)
}

func TestASliceIsNeverDoneTwice(t *testing.T) {
	eachStore(t, func(_ *testing.T, f *fixture) {
		job := f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://a.com/x", " nonsense", " https://a.com/x")
		f.overtake(job)
		f.want(job, campaign.Done, campaign.Progress{Done: 2, Failed: 1}, "https://a.com/x", "https://a.com/x")

		fix := f.add(campaign.Job{Kind: campaign.KindFix, State: campaign.Running, Spec: campaign.Spec{Replacement: campaign.Replacement{Find: "/x", Replace: "/xx"}}})
		f.overtake(fix)
		f.want(fix, campaign.Done, campaign.Progress{Done: 2}, "https://a.com/xx", "https://a.com/xx")
	})
}

// fix runs a fix to its end.
func (f *fixture) fix(find, replace string) campaign.Job {
	job := f.add(campaign.Job{Kind: campaign.KindFix, State: campaign.Running, Spec: campaign.Spec{Replacement: campaign.Replacement{Find: find, Replace: replace}}})
	f.attend(f.t.Context(), job)
	return job
}

func TestAFixFindsAUnicodeHost(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.attend(t.Context(), f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://bücher.example/1", " https://a.com/2"))
		f.want(f.fix("bücher.", "books."), campaign.Done, campaign.Progress{Done: 1}, "https://books.example/1", "https://a.com/2")
	})
}

func TestARepeatedUndoTriesOnlyWhatItLeft(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		undo := func(job campaign.Job) campaign.Job {
			f.check(campaigndb.Start(t.Context(), f.db, f.reload(job), campaign.Undoing, 0))
			f.attend(t.Context(), f.reload(job))
			return job
		}
		f.attend(t.Context(), f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://a.com/old/1", " https://a.com/old/2"))
		first, inTheWay := f.fix("/old", "/new"), f.fix("/2", "/3")
		f.want(undo(first), campaign.Undone, campaign.Progress{Done: 2, Restored: 1}, "https://a.com/old/1", "https://a.com/new/3")

		f.fix("/old/1", "/new/1")
		undo(inTheWay)
		for range 2 {
			f.want(undo(first), campaign.Undone, campaign.Progress{Done: 2, Restored: 2}, "https://a.com/new/1", "https://a.com/old/2")
		}
	})
}

func TestACancelledJobStopsAndCanGoOn(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://a.com/1", " https://a.com/2")
		r := &run{Worker: f.Worker, job: job}
		f.check(r.step(t.Context()))
		f.check(campaigndb.Cancel(t.Context(), f.db, job, &problem.Error{Detail: "cancelled"}))
		if err := r.step(t.Context()); !errors.Is(err, campaigndb.ErrOvertaken) {
			t.Fatalf("a step after cancelling got %v", err)
		}
		f.want(job, campaign.Failed, campaign.Progress{Done: 1}, "https://a.com/1")

		f.check(campaigndb.Start(t.Context(), f.db, f.reload(job), campaign.Running, 1))
		f.attend(t.Context(), f.reload(job))
		f.want(job, campaign.Done, campaign.Progress{Done: 2}, "https://a.com/1", "https://a.com/2")
	})
}

func TestADryRunRemembersCodesAcrossACrash(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.add(campaign.Job{Kind: campaign.KindImport, State: campaign.Running, Spec: campaign.Spec{DryRun: true}},
			"a https://a.com/1", "a https://a.com/2", "a https://a.com/1")
		f.check((&run{Worker: f.Worker, job: job}).step(t.Context()))
		f.attend(t.Context(), job)
		f.want(job, campaign.Done, campaign.Progress{Done: 1, Failed: 1, Conflicts: 1, Existing: 1})
	})
}

func TestAJobGoesOnWhenTheClockIsSetBack(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job, before := f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://a.com/1"), time.Now().Add(time.Hour)
		_, err := campaigndb.Take(t.Context(), f.db, job, 7, before, before.Add(lease))
		f.check(err)
		for now, want := range map[time.Time]int{before: 0, time.Now(): 1} {
			if due, err := campaigndb.Due(t.Context(), []store.DB{f.db}, now); err != nil || len(due) != want {
				t.Fatalf("at %v, %d jobs are due (%v); want %d", now, len(due), err, want)
			}
		}
		f.attend(t.Context(), job)
		f.want(job, campaign.Done, campaign.Progress{Done: 1}, "https://a.com/1")
	})
}

func TestAnAbandonedUploadIsRemoved(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Staging}, " https://a.com/1")
		due := func(wait time.Duration) []campaign.Job {
			jobs, err := campaigndb.Due(t.Context(), []store.DB{f.db}, time.Now().Add(wait))
			f.check(err)
			return jobs
		}
		if early, late := due(time.Minute), due(2*time.Hour); len(early) != 0 || len(late) != 1 {
			t.Fatalf("due after a minute: %v; after two hours: %v", early, late)
		}
		f.attend(t.Context(), job)
		if _, err := campaigndb.Rows(t.Context(), f.db, job, 0); !store.IsMissing(err) || len(due(2*time.Hour)) != 0 {
			t.Fatalf("the job or its rows remain: %v", err)
		}
	})
}

func TestChunksThatCommittedOutOfOrderAreNotRepeated(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.add(campaign.Job{Kind: campaign.KindCampaign, State: campaign.Running}, " https://a.com/1", " https://a.com/2")
		mapper, err := job.Spec.Layout.Mapper()
		f.check(err)
		crashed := &run{Worker: f.Worker, job: job, mapper: mapper, home: place{f.group, f.db}}
		f.check(crashed.chunk(t.Context(), 1))
		f.attend(t.Context(), job)
		f.want(job, campaign.Done, campaign.Progress{Done: 2}, "https://a.com/2", "https://a.com/1")
	})
}
