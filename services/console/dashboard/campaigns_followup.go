package dashboard

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/timezone"
)

type followUpPage struct {
	jobPage
	campaigns.Audiences
	// OtherEvents says that nobody has bought, and NotConverted leaves out some who did something else.
	OtherEvents bool
	Name        string
	// Expires is the earlier links' expiry in their campaign's zone, or empty.
	Expires string
	// Placeholders are what a message can have.
	Placeholders []string
}

// RowsExpire reports whether each row had an expiry of its own.
func (p *followUpPage) RowsExpire() bool { return p.Job.Spec.Layout.Column(campaign.Expires) >= 0 }

func (s jobSection) followUpPage(ctx context.Context, r *request) (err error) {
	page := &followUpPage{jobPage: jobPage{jobFrame: s.frame()}}
	if page.Job, err = s.cfg.Campaigns.Get(ctx, r.actor, s.kind, r.id()); err != nil {
		return err
	}
	if err := r.actor.Require(account.Editor); err != nil {
		return err
	}
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	if page.Audiences, err = buyers.Audiences(ctx, r.actor, r.id()); err != nil {
		return err
	}
	page.OtherEvents = buyers.Event() == "" && page.NotConverted < page.Clicked+page.NotClicked
	layout := &page.Job.Spec.Layout
	if at := layout.Send.Shared.ExpiresAt; at != 0 {
		zone, err := timezone.Load("tz", layout.Zone)
		if err != nil {
			return err
		}
		page.Expires = time.UnixMilli(at).In(zone).Format("2006-01-02T15:04")
	}
	page.Name, page.Placeholders = campaigns.NextName(&page.Job), (&previewPage{Preview: &campaigns.Preview{Layout: *layout}}).Placeholders()
	return s.render(ctx, r, "campaigns/follow-up", page)
}

func (r *request) followUp() campaigns.FollowUp {
	f := campaigns.FollowUp{Who: campaign.Audience(r.text("who")), Fields: url.Values{}}
	for _, name := range []string{"name", "message", "sms_rules", "bare_links"} {
		f.Fields.Set(name, r.text(name))
	}
	if r.text("expires_at") != r.text("expired_at") {
		f.Fields.Set("expires_at", r.text("expires_at"))
	}
	return f
}

func (s jobSection) previewFollowUp(ctx context.Context, r *request) error {
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	preview, err := buyers.PreviewFollowUp(ctx, r.actor, r.id(), r.followUp())
	if err != nil {
		return err
	}
	if sum := preview.Messages; sum != nil {
		// This form sets no domain or length of codes, and has no script to apply a saving.
		sum.Savings = slices.DeleteFunc(sum.Savings, func(s message.Saving) bool { return s.Options["domain"]+s.Options["code_length"] != "" })
		for i := range sum.Savings {
			sum.Savings[i].Options = nil
		}
	}
	return s.fragment(r, "campaigns/follow-up", "follow-up-preview", &previewPage{jobFrame: s.frame(), Preview: preview, explain: r.Explain})
}

func (s jobSection) followUp(ctx context.Context, r *request) error {
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, r.actor, s.kind, r.id())
	if err != nil {
		return err
	}
	job, err := buyers.FollowUp(ctx, r.actor, r.id(), r.followUp(), r.idempotencyKey())
	if err != nil {
		return err
	}
	return r.goTo(s.frame().Base+"/"+link.FormatID(job.ID), "")
}
