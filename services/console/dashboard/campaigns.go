package dashboard

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// jobSection serves campaigns or imports, which share their pages.
type jobSection struct {
	*Dashboard
	path    string
	kind    campaign.Kind
	purpose campaign.Purpose
	create  func(*campaigns.Service, context.Context, account.Actor, *campaigns.Upload, string) (campaign.Job, error)
}

func (d *Dashboard) jobSections() []jobSection {
	return []jobSection{
		{d, "campaigns", campaign.KindCampaign, campaign.ForCampaign, (*campaigns.Service).Create},
		{d, "imports", campaign.KindImport, campaign.ForImport, (*campaigns.Service).Import},
	}
}

// jobFrame is the frame of a page in a jobSection.
type jobFrame struct {
	frame
	Base   string
	Import bool
}

func (s jobSection) frame() jobFrame {
	return jobFrame{Base: "/-/" + s.path, Import: s.kind == campaign.KindImport}
}

type jobsPage struct {
	jobFrame
	paging.Page[campaign.Job]
}

func (s jobSection) listPage(ctx context.Context, r *request) error {
	jobs, err := s.cfg.Campaigns.List(ctx, r.actor, s.kind, r.text("cursor"), pageSize)
	if err != nil {
		return err
	}
	return s.render(ctx, r, "campaigns/list", &jobsPage{s.frame(), jobs})
}

type jobPage struct {
	jobFrame
	Job campaign.Job
	// Waves are the campaigns of its send, unless it is the only one.
	Waves []campaign.Job
	// Obstacle is why a stopped job cannot go on, or nil.
	Obstacle *problem.Error
}

// Sheet returns the address of a download.
func (p *jobPage) Sheet(pairs ...string) string { return address(p.Self()+"/sheet", pairs...) }
func (p *jobPage) Self() string                 { return p.Base + "/" + link.FormatID(p.Job.ID) }
func (p *jobPage) Unprotected() *problem.Error  { return p.Job.Spec.Layout.Unprotected() }

// CanFollowUp reports whether the reader can make a follow-up of the job.
func (p *jobPage) CanFollowUp() bool {
	return p.CanEdit() && !p.Import && !p.Job.Busy() && p.Job.ErasedAt == 0 && p.Job.Done > 0
}

// HasWave reports whether a campaign of the send is still there.
func (p *jobPage) HasWave(id int64) bool {
	return slices.ContainsFunc(p.Waves, func(wave campaign.Job) bool { return wave.ID == id })
}

func (s jobSection) jobPage(ctx context.Context, r *request) error {
	job, err := s.cfg.Campaigns.Get(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	page := &jobPage{jobFrame: s.frame(), Job: job}
	if job.State == campaign.Failed {
		if err := s.cfg.Campaigns.CheckResume(ctx, job); problem.Is(err, problem.Conflict) {
			page.Obstacle = problem.From(err)
		} else if err != nil {
			return err
		}
	}
	if err := s.addWaves(ctx, r, page); err != nil {
		return err
	}
	return s.render(ctx, r, "campaigns/job", page)
}

func (d *Dashboard) addWaves(ctx context.Context, r *request, page *jobPage) error {
	if page.Import || page.Job.Busy() {
		return nil
	}
	waves, err := d.cfg.Campaigns.Waves(ctx, r.actor, page.Job.ID)
	// The page is of use while another shard's server is down.
	if err != nil && !problem.Is(err, problem.Unavailable) {
		return err
	}
	if len(waves) > 1 {
		page.Waves = waves
	}
	return nil
}

func (s jobSection) sheet(ctx context.Context, r *request) error {
	query := campaigns.SheetQuery{Format: sheet.Format(r.text("format")), Zone: r.zone.String(), RowQuery: r.rowQuery()}
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	file, err := buyers.Sheet(ctx, r.actor, s.kind, r.id(), query)
	if err != nil {
		return err
	}
	return r.download(file.FileName, file.ContentType, file)
}

func (s jobSection) cancel(ctx context.Context, r *request) error {
	_, err := s.cfg.Campaigns.Cancel(ctx, r.actor, s.kind, r.id())
	return r.done(err, "")
}

func (s jobSection) resume(ctx context.Context, r *request) error {
	_, err := s.cfg.Campaigns.Resume(ctx, r.actor, s.kind, r.id())
	return r.done(err, "")
}

// deleteWait is how long a page waits for a deletion, which then goes on unseen.
const deleteWait = 20 * time.Second

func (d *Dashboard) deleteCampaign(ctx context.Context, r *request) error {
	job, err := d.cfg.Campaigns.Delete(ctx, r.actor, r.id())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, deleteWait)
	defer cancel()
	if job, err = d.cfg.Campaigns.Wait(ctx, job); err != nil {
		return err
	}
	if job.Busy() {
		return r.goTo("/-/campaigns", r.T("The campaign is being deleted. Its last links stop working in a few minutes."))
	}
	return r.goTo("/-/campaigns", r.T("The campaign has been deleted"))
}

func (d *Dashboard) importForReal(ctx context.Context, r *request) error {
	job, err := d.cfg.Campaigns.ImportForReal(ctx, r.actor, r.id(), r.checked("allow_unprotected"), r.idempotencyKey())
	if err != nil {
		return err
	}
	return r.goTo("/-/imports/"+link.FormatID(job.ID), "")
}
