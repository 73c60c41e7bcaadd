package dashboard

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// A person's number or address is always posted, so that it is in no URL.
func (d *Dashboard) recipientRoutes() []entry {
	return []entry{
		{get, "campaigns/:id/erase", d.eraseDialog, 0},
		{post, "campaigns/:id/erase", d.eraseRecipients, long},
		{get, "campaigns/person", d.personPage, 0},
		{post, "campaigns/person", d.findPerson, long},
		{post, "campaigns/person/download", d.downloadPerson, long},
		{post, "campaigns/person/erase", d.erasePerson, long},
		{post, "settings/recipients", d.guardRecipients, 0},
	}
}

type erasePage struct {
	frame
	Job campaign.Job
}

// erasedColumn is a column that an erasure can keep.
type erasedColumn struct{ Reference, Label string }

func (p *erasePage) Columns() (columns []erasedColumn) {
	layout := &p.Job.Spec.Layout
	for i := range layout.Width {
		if !slices.Contains(layout.Stale, i) {
			columns = append(columns, erasedColumn{layout.Reference(i), layout.Label(i)})
		}
	}
	return columns
}

// Source returns the label of the column with a meaning such as "code", or "".
func (p *erasePage) Source(field string) string {
	if i := p.Job.Spec.Layout.Column(campaign.Field(field)); i >= 0 {
		return p.Job.Spec.Layout.Label(i)
	}
	return ""
}

func (d *Dashboard) eraseDialog(ctx context.Context, r *request) error {
	if err := r.actor.Require(account.Editor); err != nil {
		return err
	}
	job, err := d.cfg.Campaigns.Get(ctx, r.actor, campaign.KindCampaign, r.id())
	if err != nil {
		return err
	}
	return d.fragment(r, "campaigns/erase", "erase", &erasePage{Job: job})
}

func (d *Dashboard) eraseRecipients(ctx context.Context, r *request) error {
	erasure, err := d.cfg.Campaigns.Erase(ctx, r.actor, r.id(), campaigns.Kept{Columns: r.values["keep"], Links: r.checked("keep_links")})
	if err != nil {
		return err
	}
	return d.awaitErasures(ctx, r, r.T("The recipients' details have been erased"), erasure)
}

// eraseWait is how long a page waits for an erasure, which then goes on unseen.
const eraseWait = 20 * time.Second

func (d *Dashboard) awaitErasures(ctx context.Context, r *request, notice string, erasures ...campaign.Job) error {
	ctx, cancel := context.WithTimeout(ctx, eraseWait)
	defer cancel()
	ended, err := d.cfg.Campaigns.WaitAll(ctx, erasures...)
	if !ended {
		notice = r.T("The erasure has begun, and goes on without this page.")
	}
	return r.done(err, notice)
}

type personPage struct {
	frame
	Value string
	Rows  []campaigns.PersonRow
}

func (p *personPage) Count() int64 { return int64(len(p.Rows)) }

func (d *Dashboard) personPage(ctx context.Context, r *request) error {
	if err := r.actor.RequireRecipients(); err != nil {
		return err
	}
	return d.render(ctx, r, "campaigns/person", &personPage{})
}

func (d *Dashboard) findPerson(ctx context.Context, r *request) error {
	rows, err := d.cfg.Campaigns.FindPerson(ctx, r.actor, r.text("value"))
	if err != nil {
		return err
	}
	return d.fragment(r, "campaigns/person", "found", &personPage{Value: r.text("value"), Rows: rows})
}

func (d *Dashboard) downloadPerson(ctx context.Context, r *request) error {
	file, err := d.cfg.Campaigns.PersonFile(ctx, r.actor, r.text("value"), sheet.Format(r.text("format")))
	if err != nil {
		return err
	}
	return r.download(file.FileName, file.ContentType, file)
}

func (d *Dashboard) erasePerson(ctx context.Context, r *request) error {
	rows, erasures, err := d.cfg.Campaigns.ErasePerson(ctx, r.actor, r.text("value"))
	if err != nil {
		return err
	}
	return d.awaitErasures(ctx, r, r.N(int64(rows), "%d row has been erased", "%d rows have been erased"), erasures...)
}

func (d *Dashboard) guardRecipients(ctx context.Context, r *request) error {
	if err := r.actor.Require(account.Owner); err != nil {
		return err
	}
	days, err := r.number("erase_after_days")
	if err != nil {
		return err
	}
	before, err := d.cfg.Accounts.Workspace(ctx, r.actor)
	if err != nil {
		return err
	}
	if sooner := days > 0 && (before.EraseAfterDays == 0 || days < before.EraseAfterDays); sooner && !r.confirmed() {
		question := r.N(days, "Erase now, for good, the recipients of campaigns more than %d day old?", "Erase now, for good, the recipients of campaigns more than %d days old?")
		return r.ask(question, r.T("Erase for good"))
	}
	_, err = d.cfg.Accounts.UpdateWorkspace(ctx, r.actor, accounts.WorkspacePatch{EraseAfterDays: &days, ViewersSeeRecipients: new(r.checked("viewers_see_recipients"))})
	return r.done(err, r.T("Workspace saved"))
}
