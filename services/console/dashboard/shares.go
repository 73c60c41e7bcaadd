package dashboard

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cloudwego/hertz/pkg/protocol"

	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/console/shares"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

const sharePassCookie = "hopline_report"

func (d *Dashboard) shareRoutes() []entry {
	return []entry{
		{get, "settings/shares", d.sharesPage, 0},
		{get, "settings/shares/new", d.newShareDialog, 0},
		{post, "settings/shares", d.createShare, 0},
		{post, "settings/shares/:id/end", d.endShare, 0},
		{get, "shared/:token", d.sharedReport, public},
		{post, "shared/:token", d.unlockReport, public},
	}
}

type sharesPage struct {
	frame
	Shares []account.Share
	// Columns are those that a new share of a campaign can show.
	Columns []columnChoice
	URL     string
}

func (*sharesPage) Fewest() int64 { return shares.FewestRecipients }

func (d *Dashboard) sharesPage(ctx context.Context, r *request) error {
	all, err := d.cfg.Shares.List(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/shares", &sharesPage{Shares: all})
}

func (d *Dashboard) newShareDialog(ctx context.Context, r *request) error {
	id, err := r.number("campaign")
	if err != nil {
		return err
	}
	page := &sharesPage{}
	if id != 0 {
		job, err := d.cfg.Campaigns.Get(ctx, r.actor, campaign.KindCampaign, id)
		if err != nil {
			return err
		}
		page.Columns = ownColumns(job.Spec.Layout)
	}
	return d.fragment(r, "settings/shares", "new", page)
}

func (d *Dashboard) createShare(ctx context.Context, r *request) (err error) {
	const centuryHours = 100 * 366 * 24
	draft := shares.Draft{Link: r.ref(), Columns: r.values["columns"], Password: r.values.Get("password")}
	if draft.CampaignID, err = r.number("campaign"); err != nil {
		return err
	}
	if draft.GroupID, err = link.ParseGroupID(r.text("group")); err != nil {
		return err
	}
	hours, err := r.number("hours")
	if err != nil {
		return err
	}
	draft.Lifetime = time.Duration(min(hours, centuryHours)) * time.Hour
	made, err := d.cfg.Shares.Create(ctx, r.actor, draft, session.Origin(r.c), r.idempotencyKey())
	if err != nil {
		return err
	}
	return d.fragment(r, "settings/shares", "made", &sharesPage{URL: made.URL})
}

func (d *Dashboard) endShare(ctx context.Context, r *request) error {
	return r.done(d.cfg.Shares.End(ctx, r.actor, r.id()), r.T("The report is no longer shared"))
}

type sharedPage struct {
	frame
	*shares.Report
	Chart chart
	Cards [][]ranking
}

func (p *sharedPage) Card() testCard { return testCard{Test: *p.Test, OfLink: p.Stats != nil} }

func (*sharedPage) Table(results shares.Results) resultsTable {
	return resultsTable{results.By, results.Results}
}

func (d *Dashboard) sharedReport(ctx context.Context, r *request) error {
	return d.showReport(ctx, r, string(r.c.Cookie(sharePassCookie)))
}

func (d *Dashboard) showReport(ctx context.Context, r *request, pass string) error {
	r.c.Header("X-Robots-Tag", "noindex, nofollow, noarchive")
	report, err := d.cfg.Shares.Open(ctx, r.client.Address, r.c.Param("token"), pass)
	if errors.Is(err, shares.ErrLocked) {
		return d.render(ctx, r, "shared/password", &frame{})
	} else if err != nil {
		return err
	}
	page := &sharedPage{Report: report}
	if report.Stats != nil {
		page.addStats(r, report.Stats)
	} else if reach := report.Reach; reach.Clicked > 0 {
		page.Chart = drawReach(r.Locale, &reach, reachHours(&reach, time.Now()))
	}
	return d.fragment(r, "shared/report", "shared", page)
}

func (p *sharedPage) addStats(r *request, report *stats.Report) {
	p.Chart = drawChart(r.Locale, report, metrics[0])
	for _, by := range []struct{ dimension, list string }{{"country", "countries"}, {"device", "devices"}} {
		var rows []rank
		for _, share := range report.Breakdowns[by.dimension] {
			rows = append(rows, rank{Label: r.valueName(by.dimension, share.Value), Value: share.Clicks})
		}
		if len(rows) > 0 {
			p.Cards = append(p.Cards, []ranking{newRanking(by.list, r.Term("ranking", by.list), report.Clicks, rows)})
		}
	}
}

func (d *Dashboard) unlockReport(ctx context.Context, r *request) error {
	pass, err := d.cfg.Shares.Unlock(ctx, r.client.Address, r.c.Param("token"), r.values.Get("password"))
	if err != nil {
		return err
	}
	secure := strings.HasPrefix(session.Origin(r.c), "https:")
	r.c.SetCookie(sharePassCookie, pass, int(shares.PassLifetime.Seconds()), shares.Path+r.c.Param("token"), "", protocol.CookieSameSiteLaxMode, secure, true)
	if r.scripted() {
		return r.goTo("", "")
	}
	return d.showReport(ctx, r, pass)
}
