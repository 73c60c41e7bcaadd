package campaigns

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/slots"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/fair"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// What one process takes on at a time. Uploads cost disk, parsing costs memory
// and processor time, and downloads cost a little of each.
const (
	maxUploads = 16
	maxParsing = 2
	// spareParsing is kept for workspaces that have no file being read.
	spareParsing = 2
	maxDownloads = 32
)

// maxPage shortens a page of jobs, each of which holds the layout of its file.
const maxPage = 200

// Config holds what the service needs.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Creator   link.Creator
	Links     *links.Service
	Ledger    *ledger.Ledger
	// AddDomain adds a short domain to the actor's workspace, if they may.
	AddDomain func(ctx context.Context, actor account.Actor, host string, ignoreCase bool) error
	// Audit adds an entry to the audit log.
	Audit func(ctx context.Context, actor account.Actor, action, subject, detail string)
	// Wake tells a creator in this process, if any, that a job is waiting.
	Wake func()

	// Schemes are those allowed in destinations besides http and https.
	Schemes []string
	Limits  sheet.Limits
	// TempDir holds files while they are checked.
	TempDir string
	Log     *slog.Logger
}

// Service checks permissions and knows no HTTP.
type Service struct {
	cfg                Config
	uploads, downloads *slots.Pool
	parsing            *fair.Queue
	// reserving keeps repeats of one request from each making a group.
	reserving *[64]sync.Mutex
	// event, unless it is empty, is the only one whose conversions count. See OfEvent.
	event string
}

// New returns the service.
func New(cfg Config) *Service {
	cfg.Limits = cfg.Limits.OrDefault()
	return &Service{
		cfg: cfg, reserving: new([64]sync.Mutex),
		uploads: slots.New("uploads", maxUploads), downloads: slots.New("downloads", maxDownloads), parsing: fair.New(maxParsing, spareParsing),
	}
}

// Limits returns the limits of a file.
func (s *Service) Limits() sheet.Limits { return s.cfg.Limits }

func (s *Service) policy(view *directory.View) link.Policy {
	return link.Policy{Schemes: s.cfg.Schemes, Hosts: view}
}

// group returns a group of the actor's workspace; zero means the default one.
func (s *Service) group(ctx context.Context, actor account.Actor, id int64) (link.Group, error) {
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return link.Group{}, err
	}
	return view.GroupIn(ctx, actor.WorkspaceID, id)
}

func (s *Service) shard(ctx context.Context, groupID int64) (store.DB, error) {
	group, err := s.cfg.Directory.Current().Group(ctx, groupID)
	if err != nil {
		return store.DB{}, err
	}
	return s.cfg.Store.Shard(group.Shard), nil
}

func notFound(kind campaign.Kind, id int64) error {
	return problem.New(problem.NotFound, string(kind)+"_not_found", "there is no {kind} with the id {id}", kind, id)
}

// Get returns a job of the actor's workspace.
func (s *Service) Get(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64) (campaign.Job, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return campaign.Job{}, err
	}
	if id <= 0 {
		return campaign.Job{}, notFound(kind, id)
	}
	jobs, err := campaigndb.List(ctx, s.cfg.Store.Shards(), campaigndb.Filter{WorkspaceID: actor.WorkspaceID, Kind: kind, ID: id, Limit: 1})
	if len(jobs) > 0 {
		return jobs[0], nil
	}
	return campaign.Job{}, cmp.Or(err, notFound(kind, id))
}

// List returns a page of the workspace's jobs of one kind, newest first. A
// limit of zero means the default.
func (s *Service) List(ctx context.Context, actor account.Actor, kind campaign.Kind, cursor string, limit int) (paging.Page[campaign.Job], error) {
	if err := actor.Require(account.Viewer); err != nil {
		return paging.Page[campaign.Job]{}, err
	}
	return page(cursor, limit, func(before int64, limit int) ([]campaign.Job, error) {
		return campaigndb.List(ctx, s.cfg.Store.Shards(), campaigndb.Filter{WorkspaceID: actor.WorkspaceID, Kind: kind, Before: before, Limit: limit})
	})
}

func page(cursor string, limit int, read func(before int64, limit int) ([]campaign.Job, error)) (paging.Page[campaign.Job], error) {
	return paging.ByNumber(cursor, 0, min(limit, maxPage), func(j campaign.Job) int64 { return j.ID }, read)
}

func (s *Service) reload(ctx context.Context, job campaign.Job) (campaign.Job, error) {
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return job, err
	}
	now, found, err := campaigndb.Get(ctx, db, job.GroupID, job.ID)
	if !found {
		return job, cmp.Or(err, notFound(job.Kind, job.ID))
	}
	return now, nil
}

// Wait returns a job that the service gave out, once it has ended. If ctx ends
// first, it returns the job as it then was, and the job goes on.
func (s *Service) Wait(ctx context.Context, job campaign.Job) (campaign.Job, error) {
	for pause := 5 * time.Millisecond; job.Busy(); pause = min(2*pause, 100*time.Millisecond) {
		if !wait.For(ctx, pause) {
			return job, nil
		}
		switch now, err := s.reload(ctx, job); {
		case err == nil:
			job = now
		case job.State == campaign.Deleting && problem.Is(err, problem.NotFound):
			job.State = campaign.Done
		case !problem.Is(err, problem.Unavailable):
			return job, err
		}
	}
	return job, nil
}

// start hands a job to the creators, unless another request has just done so.
func (s *Service) start(ctx context.Context, job campaign.Job, state campaign.State, position int64) (campaign.Job, error) {
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return job, err
	}
	return s.started(ctx, job, state, position, campaigndb.Start(ctx, db, job, state, position))
}

// started returns the job as a call of campaigndb.Start that gave err has left it.
func (s *Service) started(ctx context.Context, job campaign.Job, state campaign.State, position int64, err error) (campaign.Job, error) {
	if errors.Is(err, campaigndb.ErrOvertaken) {
		return s.reload(ctx, job)
	} else if err != nil {
		return job, err
	}
	s.cfg.Wake()
	job.State, job.Position, job.Error, job.Restored, job.FinishedAt = state, position, nil, 0, 0
	return job, nil
}

func (s *Service) getToChange(ctx context.Context, actor account.Actor, kind campaign.Kind, id int64) (campaign.Job, error) {
	job, err := s.Get(ctx, actor, kind, id)
	if err != nil {
		return job, err
	}
	return job, actor.Require(account.Editor)
}

func (s *Service) record(ctx context.Context, actor account.Actor, job campaign.Job, action, detail string) {
	s.cfg.Audit(ctx, actor, string(job.Kind)+"."+action, job.Name, detail)
}
