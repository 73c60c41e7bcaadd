package shlink

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	linksPerPage      = 10
	leastCodeLength   = 4
	usualPrefixLength = 7 // of what follows a prefix
)

var orders = map[string]links.Order{
	"dateCreated": {Sort: links.ByDate}, "shortCode": {Sort: links.ByCode}, "longUrl": {Sort: links.ByURL},
	"title": {Sort: links.ByTitle}, "visits": {Sort: links.ByAllClicks}, "nonBotVisits": {Sort: links.ByClicks},
}

// authorityOf returns the host and port of a URL of ours, which is how Shlink names a domain.
func authorityOf(url string) string { return strings.SplitN(url+"//", "/", 4)[2] }

func summaryOf(people, bots int64) object {
	return object{"total": people + bots, "nonBots": people, "bots": bots}
}

func (s server) linkOf(c *api.Call, l link.Link) object {
	var domain *string
	if l.Domain != s.Links.Domain(c.Actor, "").Host {
		domain = new(authorityOf(l.ShortURL))
	}
	return object{
		"shortCode": l.Code, "shortUrl": l.ShortURL, "longUrl": l.URL, "dateCreated": dateOf(l.CreatedAt), "domain": domain,
		"title": orNull(l.Title), "tags": append([]string{}, l.Tags...), "crawlable": false, "forwardQuery": l.ForwardQuery,
		"hasRedirectRules": len(l.Rules) > 0, "visitsSummary": summaryOf(l.Clicks, l.BotClicks),
		"meta": object{"validSince": dateOf(l.StartsAt), "validUntil": dateOf(l.ExpiresAt), "maxVisits": orNull(l.MaxClicks)},
	}
}

func (s server) replyLink(c *api.Call, l link.Link, err error) error {
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, s.linkOf(c, l))
}

// editJSON is the body of an edit, and a part of that of a create.
type editJSON struct {
	LongURL      field[string]   `json:"longUrl"`
	Title        field[string]   `json:"title"`
	Tags         field[[]string] `json:"tags"`
	ValidSince   field[string]   `json:"validSince"`
	ValidUntil   field[string]   `json:"validUntil"`
	MaxVisits    field[number]   `json:"maxVisits"`
	ForwardQuery field[*bool]    `json:"forwardQuery"`
	Domain       string          `json:"domain"`

	// These pass only as Shlink's defaults, which clients send unasked.
	Crawlable      bool              `json:"crawlable"`
	ValidateURL    bool              `json:"validateUrl"`
	DeviceLongURLs map[string]string `json:"deviceLongUrls"`
}

func (j *editJSON) patch() (link.Patch, error) {
	var p link.Patch
	switch limit := j.MaxVisits.Value.value; {
	case j.Crawlable:
		return p, api.Unsupported("crawlable", "robots.txt is the same for all links")
	case j.ValidateURL:
		return p, api.Unsupported("validateUrl", "destinations are never fetched")
	case cmp.Or(slices.Collect(maps.Values(j.DeviceLongURLs))...) != "":
		return p, api.Unsupported("deviceLongUrls", "use redirect rules")
	case limit != nil && *limit < 1:
		return p, problem.Field("maxVisits", "invalid_option:up_to", "must be between 1 and {most}", link.MaxCount)
	case limit != nil:
		p.MaxClicks = *limit
	}
	p.URL, p.Title, p.Tags = j.LongURL.Value, j.Title.Value, j.Tags.Value
	p.ForwardQuery = j.ForwardQuery.Value == nil || *j.ForwardQuery.Value
	for name, given := range map[string]bool{
		"url": j.LongURL.Given, "title": j.Title.Given, "tags": j.Tags.Given, "starts_at": j.ValidSince.Given,
		"expires_at": j.ValidUntil.Given, "max_clicks": j.MaxVisits.Given, "forward_query": j.ForwardQuery.Given,
	} {
		if given {
			p.Fields = append(p.Fields, name)
		}
	}
	slices.Sort(p.Fields)
	var badStart, badEnd error
	p.StartsAt, badStart = api.ParseTime("validSince", orNull(inRFC3339(j.ValidSince.Value)))
	p.ExpiresAt, badEnd = api.ParseTime("validUntil", orNull(inRFC3339(j.ValidUntil.Value)))
	return p, cmp.Or(badStart, badEnd)
}

func (s server) create(ctx context.Context, c *api.Call) error {
	var body struct {
		editJSON
		CustomSlug      string `json:"customSlug"`
		PathPrefix      string `json:"pathPrefix"`
		ShortCodeLength number `json:"shortCodeLength"`
		FindIfExists    bool   `json:"findIfExists"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	patch, err := body.patch()
	if err != nil {
		return err
	}
	draft := link.Draft{Domain: hostOf(body.Domain), Settings: patch.Settings, Reuse: body.FindIfExists}
	shape := links.Shape{Prefix: body.PathPrefix}
	switch length := body.ShortCodeLength.value; {
	case body.CustomSlug != "":
		draft.Code, shape = body.PathPrefix+body.CustomSlug, links.Shape{}
		c.Set(slugKey, draft.Code)
	case length != nil && (*length < leastCodeLength || *length > link.MaxGeneratedLength):
		return problem.Field("shortCodeLength", "invalid_option:whole_number", "must be a whole number between {least} and {most}", leastCodeLength, link.MaxGeneratedLength)
	case length != nil:
		shape.Length = int(*length)
	case body.PathPrefix != "":
		shape.Length = usualPrefixLength
	}
	l, err := s.Links.Obtain(ctx, c.Actor, draft, shape)
	return s.replyLink(c, l, err)
}

func (s server) shorten(ctx context.Context, c *api.Call) error {
	q := query{Call: c}
	format := q.oneOf("format", "json", "txt")
	if q.err != nil {
		return q.err
	}
	result, err := s.Links.Create(ctx, c.Actor, link.Draft{Settings: link.Settings{URL: c.Query("longUrl"), ForwardQuery: true}}, "")
	if err != nil || format == "json" {
		return s.replyLink(c, result.Link, err)
	}
	c.String(http.StatusOK, "%s", result.Link.ShortURL)
	return nil
}

func (s server) get(ctx context.Context, c *api.Call) error {
	l, err := s.Links.Get(ctx, c.Actor, refOf(c))
	return s.replyLink(c, l, err)
}

func (s server) update(ctx context.Context, c *api.Call) error {
	var body editJSON
	if err := c.Decode(&body); err != nil {
		return err
	}
	patch, err := body.patch()
	if err != nil {
		return err
	}
	if len(patch.Fields) == 0 {
		patch = link.Patch{}
	}
	// Shlink's editor sends the domain back as it is. Naming any other is refused.
	if body.Domain != "" && s.Links.Domain(c.Actor, hostOf(body.Domain)) != s.Links.Domain(c.Actor, refOf(c).Domain) {
		patch.Fields = append(patch.Fields, "domain")
	}
	l, err := s.Links.Update(ctx, c.Actor, refOf(c), patch)
	return s.replyLink(c, l, err)
}

func (s server) remove(ctx context.Context, c *api.Call) error {
	_, err := s.Links.Change(ctx, c.Actor, refOf(c), link.Delete, 0)
	c.SetStatusCode(http.StatusNoContent)
	return err
}

func (s server) list(ctx context.Context, c *api.Call) error {
	q := query{Call: c}
	asked := links.NumberedQuery{
		Text: c.Query("searchTerm"), Domain: c.Query("domain"), Window: q.window(linksPerPage),
		With:      links.TagSet{Names: q.list("tags"), All: q.oneOf("tagsMode", "any", "all") == "all"},
		Without:   links.TagSet{Names: q.list("excludeTags"), All: q.oneOf("excludeTagsMode", "any", "all") == "all"},
		NoExpired: q.flag("excludePastValidUntil"), NoneUsedUp: q.flag("excludeMaxVisitsReached"),
	}
	asked.From, asked.To = q.period()
	by, descending := q.order(slices.Sorted(maps.Keys(orders))...)
	asked.Order = links.Order{Sort: orders[by].Sort, Descending: descending || by == ""}
	if err := cmp.Or(c.Actor.Require(account.Viewer), q.err); err != nil {
		return err
	}
	if asked.Domain == defaultDomain {
		asked.Domain = s.Links.Domain(c.Actor, "").Host
	}
	page, err := s.Links.Numbered(ctx, c.Actor, asked)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, object{"shortUrls": pageOf(asked.Window, page, func(l link.Link) object { return s.linkOf(c, l) })})
}
