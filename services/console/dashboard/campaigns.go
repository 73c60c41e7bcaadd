package dashboard

import (
	"context"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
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
	Job   campaign.Job
	Reach campaigns.Reach
}

// Sheet returns the address of a download.
func (p *jobPage) Sheet(pairs ...string) string { return address(p.Self()+"/sheet", pairs...) }
func (p *jobPage) Self() string                 { return p.Base + "/" + link.FormatID(p.Job.ID) }
func (p *jobPage) NotClicked() int64            { return p.Reach.Recipients - p.Reach.Clicked }

func (s jobSection) jobPage(ctx context.Context, r *request) error {
	job, err := s.cfg.Campaigns.Get(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	return s.render(ctx, r, "campaigns/job", &jobPage{jobFrame: s.frame(), Job: job})
}

// reach is loaded after its page, since it reads the count of every link.
func (d *Dashboard) reach(ctx context.Context, r *request) error {
	reach, err := d.cfg.Campaigns.Reach(ctx, r.actor, r.id())
	if err != nil {
		return err
	}
	return d.fragment(r, "campaigns/job", "reach", &jobPage{Reach: reach})
}

func (r *request) sheetQuery() campaigns.SheetQuery {
	return campaigns.SheetQuery{
		Format: sheet.Format(r.text("format")), Zone: r.zone.String(),
		Report: r.checked("report"), Clicked: r.choice("clicked"), Failed: r.checked("failed"),
	}
}

func (s jobSection) sheet(ctx context.Context, r *request) error {
	file, err := s.cfg.Campaigns.Sheet(ctx, r.actor, s.kind, r.id(), r.sheetQuery())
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

func (d *Dashboard) eraseCampaign(ctx context.Context, r *request) error {
	_, err := d.cfg.Campaigns.Erase(ctx, r.actor, r.id())
	return r.done(err, r.T("The recipients' details have been erased"))
}
