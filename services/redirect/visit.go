package redirect

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"time"
	"unsafe"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/twmb/murmur3"
	"golang.org/x/text/language"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const maxFormBytes = 16 << 10

// visit is one request. It lives on the handler's stack.
type visit struct {
	*Node
	c     *app.RequestContext
	view  *directory.View
	now   time.Time
	click click.Click
}

// answer replies for a link that exists, and records the click. Hertz sends the
// reply once the handler returns, so the record always comes first.
func (v *visit) answer(ctx context.Context, domain *link.Domain, e *entry) (err error) {
	v.describe(ctx, e)
	if e.options == nil && !v.c.Request.Header.IsPost() {
		v.send(http.StatusFound, e.url, click.Redirected)
	} else {
		err = v.decide(ctx, domain, e)
	}
	if v.click.Outcome != 0 {
		v.cfg.Spool.Record(&v.click)
	}
	return err
}

func (v *visit) describe(ctx context.Context, e *entry) {
	header := &v.c.Request.Header
	c := &v.click
	c.GroupID, c.LinkID, c.DomainID, c.Code = e.groupID, e.linkID, e.key.DomainID, e.key.Code
	c.Head, c.UserAgent = header.IsHead(), header.UserAgent()
	header.VisitAllCustomHeader(func(name, value []byte) {
		switch string(name) {
		case "Referer":
			c.Referrer = value
		case "Sec-Purpose", "Purpose", "X-Purpose", "X-Moz":
			c.Prefetch = c.Prefetch || speculative(value)
		case v.cfg.CountryHeader:
			if httpserver.FromTrustedProxy(ctx) {
				c.Country = value
			}
		}
	})
}

func speculative(purpose []byte) bool {
	purpose = bytes.ToLower(purpose)
	return bytes.Contains(purpose, []byte("prefetch")) || bytes.Contains(purpose, []byte("preview")) || bytes.Contains(purpose, []byte("prerender"))
}

// decide answers for a link with options, or a form that was posted.
func (v *visit) decide(ctx context.Context, domain *link.Domain, e *entry) error {
	l := e.options
	if l == nil {
		l = &link.Link{}
	}
	if state := l.State(v.click.At); state != link.StateActive {
		v.closed(domain, l, state)
		return nil
	}
	status := l.Status()
	if v.c.Request.Header.IsPost() {
		if unlocked, err := v.unlock(ctx, e, l); !unlocked {
			return err
		}
		status = http.StatusSeeOther
	}
	locked := l.PasswordHash != "" && status != http.StatusSeeOther
	automated := l.MaxClicks != 0 && (v.click.Head || v.click.Prefetch || v.cfg.Agents.Parse(v.click.UserAgent).BotReason != "")
	destination := v.destination(e, l)
	left, err := v.use(ctx, e, l, !locked && !automated && !v.view.Blocks(destination))
	switch {
	case err != nil:
	case !left:
		v.closed(domain, l, link.StateUsedUp)
	case locked:
		v.withhold(passwordPage, click.PasswordAsked)
	case automated:
		v.withhold(neutralPage, click.Previewed)
	default:
		v.send(status, destination, click.Redirected)
	}
	return err
}

// closed answers for a link that sends nobody to its destination.
func (v *visit) closed(domain *link.Domain, l *link.Link, state link.State) {
	outcome := click.Disabled
	switch state {
	case link.StateScheduled:
		v.click.Outcome = click.NotStarted
		v.notFound(domain)
		return
	case link.StateDeleted:
		outcome = click.Deleted
	case link.StateBlocked:
		outcome = click.Blocked
	case link.StateExpired:
		outcome = click.Expired
	case link.StateUsedUp:
		outcome = click.UsedUp
	}
	if l.FallbackURL == "" || outcome == click.Deleted || outcome == click.Blocked {
		v.withhold(gonePage, outcome)
		return
	}
	v.click.Rule, v.click.Variant = 0, 0
	v.send(http.StatusFound, l.FallbackURL, click.Fallback)
}

// unlock checks a posted password, and answers if it is wrong.
func (v *visit) unlock(ctx context.Context, e *entry, l *link.Link) (bool, error) {
	form, err := httpserver.ReadForm(v.c, maxFormBytes)
	if err != nil {
		return false, err
	}
	if l.PasswordHash == "" {
		// The password may have been removed since the form was shown.
		if !form.Has("password") {
			v.c.Header("Allow", "GET, HEAD")
			v.c.SetStatusCode(http.StatusMethodNotAllowed)
		}
		return form.Has("password"), nil
	}
	// Counted by link too, because a carrier puts thousands behind one address.
	who := ratelimit.Address(v.click.IP) + " " + strconv.FormatInt(e.linkID, 10)
	if err := v.cfg.Limiter.Allow(ctx, ratelimit.LinkPasswords, who); err != nil {
		v.click.Outcome = click.PasswordWrong
		return false, err
	}
	limited, cancel := context.WithTimeout(ctx, 2*loadTimeout)
	defer cancel()
	right, err := password.Verify(limited, l.PasswordHash, form.Get("password"))
	if right || err != nil {
		v.cfg.Limiter.Refund(ctx, ratelimit.LinkPasswords, who)
	} else {
		v.withhold(wrongPasswordPage, click.PasswordWrong)
	}
	return right, err
}

// use reports whether a link has a use left, and takes it if spend is set. Only
// the link's shard can tell, which is what makes the limit exact across nodes.
func (v *visit) use(ctx context.Context, e *entry, l *link.Link, spend bool) (left bool, err error) {
	if l.MaxClicks == 0 || e.usedUp.Load() {
		return l.MaxClicks == 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	ask := linkdb.HasUsesLeft
	if spend {
		ask = linkdb.Spend
	}
	shard := v.cfg.Store.Shard(e.stamp.Shard)
	places := v.spending[shard.Server.Index]
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	left, err = ask(ctx, shard, e.groupID, e.linkID)
	if err == nil && !left {
		e.usedUp.Store(true)
	}
	return left, err
}

// destination applies the rules, the variants and query forwarding.
func (v *visit) destination(e *entry, l *link.Link) string {
	url := e.url
	if rule := v.matchingRule(l.Rules); rule > 0 {
		url, v.click.Rule = l.Rules[rule-1].URL, l.Rules[rule-1].ID
	} else if len(l.Variants) > 0 {
		// With no cookie to go by, a visitor is an address and a user agent.
		address := v.click.IP.As16()
		visitor := murmur3.SeedSum64(murmur3.SeedSum64(uint64(e.linkID), address[:]), v.click.UserAgent)
		i := link.PickVariant(l.Variants, visitor)
		url, v.click.Variant = l.Variants[i].URL, l.Variants[i].ID
	}
	if query := v.c.Request.URI().QueryString(); l.ForwardQuery && len(query) > 0 {
		return string(link.AppendWithQuery(nil, url, query))
	}
	return url
}

// matchingRule counts from 1, and returns 0 if no rule matches.
func (v *visit) matchingRule(rules []link.Rule) int {
	if len(rules) == 0 {
		return 0
	}
	a := v.cfg.Agents.Parse(v.click.UserAgent)
	visitor := link.Visitor{Device: a.Device, OS: a.OS, App: a.App, Country: geo.Country(v.click.Country)}
	if visitor.Country == "" {
		visitor.Country = v.cfg.Geo.Lookup(v.click.IP).Country
	}
	visitor.Language = v.language()
	for i := range rules {
		if rules[i].When.Matches(visitor) {
			return i + 1
		}
	}
	return 0
}

// language returns the tag that the visitor prefers most, or "".
func (v *visit) language() string {
	const enough = 200 // bytes; browsers list their favourites first
	accepted := v.c.Request.Header.Peek("Accept-Language")
	if len(accepted) > enough {
		accepted = accepted[:max(bytes.LastIndexByte(accepted[:enough], ','), 0)]
	}
	tags, _, err := language.ParseAcceptLanguage(string(accepted))
	if err != nil || len(tags) == 0 {
		return ""
	}
	return tags[0].String()
}

// send redirects, unless an administrator has blocked the destination's host.
func (v *visit) send(status int, destination string, outcome click.Outcome) {
	if v.view.Blocks(destination) {
		v.withhold(gonePage, click.Blocked)
		return
	}
	v.click.Outcome = outcome
	v.redirect(status, destination)
}

func (v *visit) withhold(p page, outcome click.Outcome) {
	v.click.Outcome, v.click.Rule, v.click.Variant = outcome, 0, 0
	v.show(p)
}

var locationName, cacheControlName, noStore = []byte("Location"), []byte("Cache-Control"), []byte("no-store")

func (v *visit) redirect(status int, location string) {
	header := &v.c.Response.Header
	header.SetStatusCode(status)
	header.SetCanonical(locationName, unsafe.Slice(unsafe.StringData(location), len(location))) // copied, not changed
	// A cached redirect would hide both clicks and edits.
	header.SetCanonical(cacheControlName, noStore)
}
