package dashboard

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

type fixPage struct {
	frame
	Group link.Group
	// Example is the destination of one of the group's links.
	Example string
	paging.Page[campaign.Job]
	Preview *campaigns.FixPreview
}

func (p *fixPage) Busy() bool {
	return slices.ContainsFunc(p.Items, func(job campaign.Job) bool { return job.Busy() })
}

// difference is a change of text, split into what stays and what does not.
type difference struct{ Start, Old, New, End string }

func (*fixPage) Difference(before, after string) difference {
	a, b := []rune(before), []rune(after)
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return difference{string(a[:start]), string(a[start : len(a)-end]), string(b[start : len(b)-end]), string(a[len(a)-end:])}
}

func (d *Dashboard) fixPage(ctx context.Context, r *request) (err error) {
	page := &fixPage{}
	if page.Group, err = d.cfg.Links.Group(ctx, r.actor, r.c.Param("id")); err != nil {
		return err
	}
	if page.Page, err = d.cfg.Campaigns.Fixes(ctx, r.actor, page.Group.ID, r.text("cursor"), pageSize); err != nil {
		return err
	}
	newest, err := d.cfg.Links.List(ctx, r.actor, links.Query{Filter: links.Filter{Group: r.c.Param("id")}, Limit: 1})
	if err != nil {
		return err
	}
	if len(newest.Items) > 0 {
		page.Example = newest.Items[0].URL
	}
	return d.render(ctx, r, "campaigns/fix", page)
}

func (r *request) replacement() campaign.Replacement {
	return campaign.Replacement{Find: r.text("find"), Replace: r.text("replace")}
}

func (d *Dashboard) previewFix(ctx context.Context, r *request) error {
	preview, err := d.cfg.Campaigns.PreviewFix(ctx, r.actor, r.id(), r.replacement())
	if err != nil {
		return err
	}
	return d.fragment(r, "campaigns/fix", "preview", &fixPage{Group: link.Group{ID: r.id()}, Preview: preview})
}

func (d *Dashboard) fix(ctx context.Context, r *request) error {
	_, err := d.cfg.Campaigns.Fix(ctx, r.actor, r.id(), r.replacement(), r.idempotencyKey())
	return r.done(err, "")
}

func (d *Dashboard) undoFix(ctx context.Context, r *request) error {
	id, err := r.number("rewrite")
	if err == nil {
		_, err = d.cfg.Campaigns.Undo(ctx, r.actor, r.id(), id)
	}
	return r.done(err, "")
}
