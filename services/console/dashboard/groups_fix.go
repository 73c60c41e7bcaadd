package dashboard

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

// fixSection serves the fixes of campaigns, of imports or, if kind is empty, of groups.
type fixSection struct {
	*Dashboard
	path string
	kind campaign.Kind
}

func (d *Dashboard) fixRoutes() (routes []entry) {
	for _, s := range []fixSection{{d, "groups", ""}, {d, "campaigns", campaign.KindCampaign}, {d, "imports", campaign.KindImport}} {
		routes = append(routes,
			entry{get, s.path + "/:id/fix", s.page, 0},
			entry{post, s.path + "/:id/fix", s.fix, long},
			entry{post, s.path + "/:id/fix/preview", s.preview, long},
			entry{post, s.path + "/:id/fix/undo", s.undo, long},
		)
	}
	return routes
}

type fixPage struct {
	frame
	Scope campaigns.Scope
	// Owner is the address of the campaign, import or group.
	Owner string
	campaigns.Subject
	paging.Page[campaign.Job]
	Preview *campaigns.FixPreview
}

func (s fixSection) newPage(r *request) *fixPage {
	return &fixPage{Scope: s.scope(r), Owner: "/-/" + s.path + "/" + link.FormatID(r.id())}
}

func (s fixSection) scope(r *request) campaigns.Scope {
	return campaigns.Scope{Kind: s.kind, ID: r.id()}
}

// PartlyUndone reports whether an undo has left some of a fix's links.
func (*fixPage) PartlyUndone(fix campaign.Job) bool {
	return fix.State == campaign.Undone && fix.Restored < fix.Done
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

func (s fixSection) page(ctx context.Context, r *request) (err error) {
	page := s.newPage(r)
	if page.Subject, err = s.cfg.Campaigns.Describe(ctx, r.actor, page.Scope); err != nil {
		return err
	}
	if page.Page, err = s.cfg.Campaigns.Fixes(ctx, r.actor, page.Scope, r.text("cursor"), pageSize); err != nil {
		return err
	}
	return s.render(ctx, r, "campaigns/fix", page)
}

func (r *request) replacement() campaign.Replacement {
	return campaign.Replacement{Find: r.text("find"), Replace: r.text("replace")}
}

func (s fixSection) preview(ctx context.Context, r *request) (err error) {
	page := s.newPage(r)
	if page.Preview, err = s.cfg.Campaigns.PreviewFix(ctx, r.actor, page.Scope, r.replacement()); err != nil {
		return err
	}
	return s.fragment(r, "campaigns/fix", "preview", page)
}

func (s fixSection) fix(ctx context.Context, r *request) error {
	_, err := s.cfg.Campaigns.Fix(ctx, r.actor, s.scope(r), r.replacement(), r.idempotencyKey())
	return r.done(err, "")
}

func (s fixSection) undo(ctx context.Context, r *request) error {
	id, err := r.number("rewrite")
	if err != nil {
		return err
	}
	_, err = s.cfg.Campaigns.Undo(ctx, r.actor, s.scope(r), id)
	return r.done(err, "")
}
