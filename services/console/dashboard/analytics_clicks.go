package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cloudwego/hertz/pkg/protocol/http1/resp"

	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/console/stream"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
)

const (
	liveRows = 8
	// feedLifetime ends a live feed, so that the browser reconnects and its
	// permission is checked again.
	feedLifetime = 5 * time.Minute
)

// shownClick is a row of the click log.
type shownClick struct {
	stats.Click
	Time, Place, Client, Source, Href string
	CanEdit                           bool
}

func (p *scopedPage) showClicks(clicks []stats.Click) []shownClick {
	r, shown := p.r, make([]shownClick, len(clicks))
	for i, c := range clicks {
		shown[i] = shownClick{
			Click: c, Time: r.Format("second", c.At.In(r.zone)), Source: c.Referrer, CanEdit: r.actor.Role >= account.Editor,
			Place:  joinKnown(c.City, r.Country(c.Country), c.Network),
			Client: joinKnown(r.valueName("browser", c.Browser), r.valueName("os", c.OS)),
		}
		if !c.Purged {
			shown[i].Href = p.Scoped("/-/analytics", "group", "", "code", c.Code, "domain", c.Domain)
		}
		if u, err := url.Parse(c.Referrer); err == nil {
			shown[i].Source = cmp.Or(u.Host, c.Referrer)
		}
	}
	return shown
}

func joinKnown(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

type clicksPage struct {
	scopedPage
	Clicks []shownClick
	Next   string
}

func (*clicksPage) Outcomes() (names []string) {
	for outcome := click.Redirected; outcome <= click.Blocked; outcome++ {
		names = append(names, outcome.String())
	}
	return names
}

func (r *request) logQuery(p period) stats.LogQuery {
	return stats.LogQuery{
		Period: p.Period, Bot: r.choice("bot"), Outcome: r.text("outcome"), Cursor: r.text("cursor"), Limit: pageSize,
		Where: dimension.Named(r.text),
	}
}

func (d *Dashboard) clicksPage(ctx context.Context, r *request) error {
	ctx = r.allowPartial(ctx)
	scoped, err := d.scopedPage(ctx, r)
	if err != nil {
		return err
	}
	log, err := d.cfg.Stats.Clicks(ctx, r.actor, scoped.scope, r.logQuery(scoped.Period))
	if err != nil {
		return err
	}
	return d.render(ctx, r, "analytics/clicks", &clicksPage{scoped, scoped.showClicks(log.Items), log.Next})
}

func (d *Dashboard) exportClicks(ctx context.Context, r *request) error {
	scoped, err := d.scopedPage(ctx, r)
	if err != nil {
		return err
	}
	file, err := d.cfg.Stats.ExportClicks(ctx, r.actor, scoped.scope, r.logQuery(scoped.Period))
	if err != nil {
		return err
	}
	return r.download("clicks-"+time.Now().In(r.zone).Format(time.DateOnly)+".csv", sheet.CSV.ContentType(), file)
}

// liveClicks sends server-sent events, each a JSON string of table rows.
func (d *Dashboard) liveClicks(ctx context.Context, r *request) error {
	ctx = r.allowPartial(ctx) // the page around the feed says what is missing
	scoped, err := d.scopedPage(ctx, r)
	if err != nil {
		return err
	}
	feed, err := d.cfg.Stats.Watch(ctx, r.actor, scoped.scope)
	if err != nil {
		return err
	}
	defer feed.Close()
	ctx, cancel := stream.Bound(ctx, feedLifetime)
	defer cancel()
	r.c.SetContentType("text/event-stream")
	r.c.Header("X-Accel-Buffering", "no")
	r.c.Response.HijackWriter(resp.NewChunkedBodyWriter(&r.c.Response, r.c.GetWriter()))
	// However the stream ends, the browser opens another, and hears of an error then.
	var clicks []stats.Click
	matches := scoped.where.Matcher()
	for err == nil && d.sendClicks(&scoped, clicks) == nil {
		clicks, err = feed.Next(ctx)
		clicks = slices.DeleteFunc(clicks, func(c stats.Click) bool { return !matches(&c.Values) })
	}
	return nil
}

func (d *Dashboard) sendClicks(p *scopedPage, oldestFirst []stats.Click) error {
	r, newest := p.r, p.showClicks(oldestFirst[max(len(oldestFirst)-liveRows, 0):])
	slices.Reverse(newest)
	var rows bytes.Buffer
	if err := d.templates.execute(&rows, r.Locale, "analytics/report", "click-rows", newest); err != nil {
		return err
	}
	data, err := json.Marshal(strings.TrimSpace(rows.String()))
	if err != nil {
		return err
	}
	if _, err := r.c.Write(fmt.Appendf(nil, "data: %s\n\n", data)); err != nil {
		return err
	}
	return r.c.Flush()
}
