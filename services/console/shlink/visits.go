package shlink

import (
	"cmp"
	"context"
	"net/http"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
)

func visitOf(click stats.Click) object {
	var location object
	if region, err := language.ParseRegion(click.Country); err == nil {
		location = object{
			"countryCode": click.Country, "countryName": display.English.Regions().Name(region), "regionName": click.Region, "cityName": click.City,
			"latitude": nil, "longitude": nil, "timezone": "", "isEmpty": false,
		}
	}
	return object{
		"date": dateOf(click.At.UnixMilli()), "referer": click.Referrer, "userAgent": click.UserAgent, "potentialBot": click.Bot,
		"visitedUrl": orNull(click.ShortURL), "redirectUrl": nil, "visitLocation": location,
	}
}

func visitQuery(c *api.Call) (stats.VisitQuery, error) {
	q := query{Call: c}
	asked := stats.VisitQuery{NoBots: q.flag("excludeBots"), Window: q.window(paging.All)}
	asked.From, asked.To = q.period()
	return asked, q.err
}

// replyVisits answers with a scope's visits. tag and domain restrict nothing if they are empty.
func (s server) replyVisits(ctx context.Context, c *api.Call, scope stats.Scope, tag, domain string) error {
	asked, err := visitQuery(c)
	if err != nil {
		return err
	}
	if asked.Tag = tag; domain != "" {
		var found link.Domain
		if found, err = s.Domains.Get(ctx, c.Actor, hostOf(domain)); err != nil {
			return err
		}
		asked.DomainID = found.ID
	}
	page, err := s.Stats.Visits(ctx, c.Actor, scope, asked)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, object{"visits": pageOf(asked.Window, page, visitOf)})
}

func (s server) linkVisits(ctx context.Context, c *api.Call) error {
	ref := refOf(c)
	if _, err := s.Links.Get(ctx, c.Actor, ref); err != nil { // statistics would find it in the recycle bin
		return err
	}
	return s.replyVisits(ctx, c, stats.Scope{Code: ref.Code, Domain: ref.Domain}, "", "")
}

func (s server) tagVisits(ctx context.Context, c *api.Call) error {
	tag, err := s.existingTag(ctx, c, c.Param("tag"))
	if err != nil {
		return err
	}
	return s.replyVisits(ctx, c, stats.Scope{}, tag, c.Query("domain"))
}

func (s server) domainVisits(ctx context.Context, c *api.Call) error {
	return s.replyVisits(ctx, c, stats.Scope{}, "", c.Param("domain"))
}

func (s server) allVisits(ctx context.Context, c *api.Call) error {
	return s.replyVisits(ctx, c, stats.Scope{}, "", c.Query("domain"))
}

func (s server) overview(ctx context.Context, c *api.Call) error {
	report, err := s.Stats.Report(ctx, c.Actor, stats.Scope{}, stats.Query{Limit: 1})
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, object{"visits": object{"nonOrphanVisits": summaryOf(report.Clicks, report.BotClicks), "orphanVisits": summaryOf(0, 0)}})
}

func (s server) deleteVisits(ctx context.Context, c *api.Call) error {
	_, err := s.Links.Get(ctx, c.Actor, refOf(c))
	return cmp.Or(err, c.Actor.Require(account.Editor), api.Unsupported("visits", "a click that has been counted cannot be deleted"))
}

// orphanVisits is always empty, since a request for no link is not recorded.
func orphanVisits(_ context.Context, c *api.Call) error {
	asked, err := visitQuery(c)
	if err = cmp.Or(c.Actor.Require(account.Viewer), err); err != nil {
		return err
	}
	return c.Reply(http.StatusOK, object{"visits": pageOf(asked.Window, paging.Counted[stats.Click]{}, visitOf)})
}

func deleteOrphanVisits(_ context.Context, c *api.Call) error {
	if err := c.Actor.Require(account.Editor); err != nil {
		return err
	}
	return c.Reply(http.StatusOK, object{"deletedVisits": 0})
}
