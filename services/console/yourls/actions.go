package yourls

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// The release of YOURLS whose API this is, and that of its tables.
const (
	version   = "1.10.0"
	dbVersion = "506"
)

var filters = map[string]links.Order{
	"top": {Sort: links.ByClicks, Descending: true}, "bottom": {Sort: links.ByClicks}, "last": {Sort: links.ByDate, Descending: true},
	"rand": {Sort: links.ByChance}, "random": {Sort: links.ByChance},
}

var success = object{{"statusCode", "200"}, {"message", "success"}}

// call is an admitted request.
type call struct {
	*api.Call
	values map[string]string
	links  *links.Service
}

func (s server) answer(ctx context.Context, admitted *api.Call) error {
	r := requestOf(admitted.RequestContext)
	if err := r.check(); err != nil {
		return err
	}
	c := call{admitted, r.values, s.Links}
	switch c.values["action"] {
	case "shorturl":
		return c.shorten(ctx)
	case "expand":
		return c.expand(ctx)
	case "url-stats":
		return c.linkStats(ctx)
	case "version":
		return c.version()
	case "stats", "db-stats":
		release, err := s.Lists.Take(c.Actor.WorkspaceID)
		if err != nil {
			return err
		}
		defer release()
		return c.stats(ctx)
	}
	return problem.Field("action", "invalid_option:one_of", "must be one of {choices}", "shorturl, expand, url-stats, stats, db-stats, version")
}

// reply takes the answer in the format simple too, where the action has one.
func (c call) reply(simple string, answer object) error {
	if format, _ := requestOf(c.RequestContext).format(); format == "simple" && simple == "" {
		return problem.Field("format", "invalid_option:one_of", "must be one of {choices}", "xml, json, jsonp")
	}
	write(c.RequestContext, http.StatusOK, simple, answer)
	return nil
}

// domain returns the one that the call names, else the one that it was sent to, else the default.
func (c call) domain() string {
	if domain := c.links.Domain(c.Actor, string(c.Host())); domain != nil {
		return cmp.Or(c.values["domain"], domain.Host)
	}
	return c.values["domain"]
}

func dateOf(l link.Link) string { return time.UnixMilli(l.CreatedAt).UTC().Format(time.DateTime) }

func (c call) shorten(ctx context.Context) error {
	draft := link.Draft{Code: c.values["keyword"], Domain: c.domain(), Settings: link.Settings{URL: c.values["url"], Title: c.values["title"]}}
	draft.Reuse = draft.Code == ""
	l, err := c.links.Obtain(ctx, c.Actor, draft, links.Shape{})
	if err != nil {
		return err
	}
	return c.reply(l.ShortURL, object{
		{"status", "success"},
		{"code", ""},
		{"message", l.URL + " added to database"},
		{"statusCode", "200"},
		{"url", object{{"keyword", l.Code}, {"url", l.URL}, {"title", l.Title}, {"date", dateOf(l)}, {"ip", ""}}},
		{"title", l.Title},
		{"shorturl", l.ShortURL},
	})
}

// link returns the one that shorturl names, by its code or its whole URL.
func (c call) link(ctx context.Context) (link.Link, error) {
	ref := link.Ref{Domain: c.domain(), Code: strings.TrimSpace(c.values["shorturl"])}
	if short, err := url.Parse(ref.Code); err == nil && short.Host != "" {
		ref = link.Ref{Domain: short.Host, Code: strings.Trim(short.Path, "/")}
	}
	return c.links.Get(ctx, c.Actor, ref)
}

func (c call) expand(ctx context.Context) error {
	l, err := c.link(ctx)
	if err != nil {
		return err
	}
	return c.reply(l.URL, append(object{{"keyword", l.Code}, {"shorturl", l.ShortURL}, {"longurl", l.URL}, {"title", l.Title}}, success...))
}

func entryOf(l link.Link) object {
	return object{{"shorturl", l.ShortURL}, {"url", l.URL}, {"title", l.Title}, {"timestamp", dateOf(l)}, {"ip", ""}, {"clicks", l.Clicks}}
}

func (c call) linkStats(ctx context.Context) error {
	l, err := c.link(ctx)
	if err != nil {
		return err
	}
	return c.reply("", append(object{{"link", entryOf(l)}}, success...))
}

// stats answers db-stats too, which is its totals under that name.
func (c call) stats(ctx context.Context) error {
	if c.values["domain"] != "" {
		return api.Unsupported("domain", "these figures are of the whole workspace")
	}
	var answer object
	if c.values["action"] == "stats" {
		listed, err := c.list(ctx)
		if err != nil {
			return err
		}
		if len(listed) > 0 {
			answer = object{{"links", listed}}
		}
	}
	sum, err := c.links.Sum(ctx, c.Actor)
	if err != nil {
		return err
	}
	answer = append(answer, member{c.values["action"], object{{"total_links", sum.Links}, {"total_clicks", sum.Clicks}}})
	return c.reply("", append(answer, success...))
}

func (c call) list(ctx context.Context) (listed object, err error) {
	order, known := filters[cmp.Or(c.values["filter"], "top")]
	if !known {
		return nil, problem.Field("filter", "invalid_option:one_of", "must be one of {choices}", "top, bottom, last, rand")
	}
	limit, badLimit := c.number("limit", paging.MaxWindow)
	start, badStart := c.number("start", paging.MaxDepth-limit)
	if err := cmp.Or(badLimit, badStart); err != nil || limit == 0 {
		return nil, err
	}
	page, err := c.links.Numbered(ctx, c.Actor, links.NumberedQuery{Order: order, Window: paging.Window{Skip: start, Size: limit}})
	for i, l := range page.Items {
		listed = append(listed, member{"link_" + strconv.Itoa(i+1), entryOf(l)})
	}
	return listed, err
}

// number is zero if the parameter is absent.
func (c call) number(name string, most int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(c.values[name], "0"))
	if err != nil || n < 0 || n > most {
		return 0, problem.Field(name, "invalid_option:whole_number", "must be a whole number between {least} and {most}", 0, most)
	}
	return n, nil
}

func (c call) version() error {
	answer := object{{"version", version}}
	if c.values["db"] == "1" {
		answer = append(answer, member{"db_version", dbVersion})
	}
	return c.reply(version, answer)
}
