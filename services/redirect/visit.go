package redirect

import (
	"bytes"
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"time"
	"unsafe"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/twmb/murmur3"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// unrecorded is the outcome of a request that is no click.
const unrecorded click.Outcome = 0

// visit is one request. It lives on the handler's stack.
type visit struct {
	*Node
	c     *app.RequestContext
	view  *directory.View
	now   time.Time
	addr  netip.Addr // whole, unlike the one that is recorded
	form  url.Values // nil unless the request is a post, and has been read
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
	if v.click.Outcome != unrecorded {
		v.click.IP = v.addr
		v.cfg.Masker.Mask(&v.click)
		v.cfg.Spool.Record(&v.click)
	}
	return err
}

func (v *visit) describe(ctx context.Context, e *entry) {
	header := &v.c.Request.Header
	c := &v.click
	c.GroupID, c.LinkID, c.DomainID, c.Code = e.groupID, e.linkID, e.key.DomainID, e.key.Code
	c.Head, c.UserAgent = header.IsHead(), header.UserAgent()
	if c.Traits = click.TraitsOf(v.addr); httpserver.OverTLS(ctx) {
		c.Traits |= click.OverHTTPS
	}
	header.VisitAllCustomHeader(func(name, value []byte) {
		switch string(name) {
		case "Referer":
			c.Referrer = value
		case "Accept":
			c.Traits |= click.HasAccept
		case "Accept-Language":
			c.Traits |= click.HasLanguage
		case "Sec-Fetch-Mode", "Sec-Fetch-Site", "Sec-Fetch-Dest":
			c.Traits |= click.HasFetchHints
		case "X-Forwarded-Proto":
			if bytes.HasPrefix(value, []byte("https")) && httpserver.FromTrustedProxy(ctx) {
				c.Traits |= click.OverHTTPS
			}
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
	if err := v.readForm(); err != nil {
		return err
	}
	if v.form != nil {
		v.click.Referrer = v.referrer()
	}
	switch state := l.State(v.click.At); {
	case state != link.StateActive:
		v.closed(domain, l, state)
		return nil
	case v.form == nil:
		return v.admit(ctx, domain, e, l, l.Status(), l.PasswordHash != "")
	case l.PasswordHash != "" && (v.form.Has(passwordField) || !v.form.Has(proofField)):
		return v.admitByPassword(ctx, domain, e, l)
	case v.form.Has(proofField) || v.byHand(): // the password may have been removed since
		return v.admit(ctx, domain, e, l, http.StatusSeeOther, l.PasswordHash != "")
	}
	v.c.Header("Allow", "GET, HEAD")
	v.c.SetStatusCode(http.StatusMethodNotAllowed)
	return nil
}

func (v *visit) admitByPassword(ctx context.Context, domain *link.Domain, e *entry, l *link.Link) error {
	if unlocked, err := v.unlock(ctx, e, l); !unlocked {
		return err
	}
	if v.form.Get(visitField) == "" {
		return v.admit(ctx, domain, e, l, http.StatusSeeOther, false)
	}
	end, repeated := v.repeats.begin(ctx, v.postName(e))
	if repeated {
		v.sendWithID(http.StatusSeeOther, v.destination(e, l), l.ClickIDParam, unrecorded)
		return nil
	}
	defer func() { end(v.click.Outcome == click.Redirected) }()
	return v.admit(ctx, domain, e, l, http.StatusSeeOther, false)
}

// admit answers for an active link. A locked one gets its password page.
func (v *visit) admit(ctx context.Context, domain *link.Domain, e *entry, l *link.Link, status int, locked bool) error {
	if v.wantsCard(l) {
		return v.showCard(ctx, domain, e, l)
	}
	automated := l.MaxClicks != 0 && (v.click.Head || v.click.Prefetch || v.cfg.Agents.Parse(v.click.UserAgent).BotReason != "" || !v.byHand() && v.fromScanners(ctx, e))
	destination := v.destination(e, l)
	left, err := v.use(ctx, e, l, !locked && !automated && !v.view.Blocks(destination))
	switch {
	case err != nil:
	case !left:
		v.closed(domain, l, link.StateUsedUp)
	case locked:
		v.askPassword(passwordPage, click.PasswordAsked)
	case automated:
		v.note(click.Previewed)
		v.showForm(neutralPage, onwardField, "1", proofField, v.form.Get(proofField))
	default:
		v.sendWithID(status, destination, l.ClickIDParam, click.Redirected)
	}
	return err
}

// byHand reports whether somebody has typed a password or pressed a button. A proof is
// posted by a script, and some scanners run those.
func (v *visit) byHand() bool { return v.form.Has(passwordField) || v.form.Has(onwardField) }

// fromScanners reports whether the request is from a network where scanners run. The
// redirect cannot wait for a verdict, and a use that is spent stays spent.
func (v *visit) fromScanners(ctx context.Context, e *entry) bool {
	network := v.cfg.Geo.Network(v.addr)
	if verdict.HostingOf(network.Number, v.addr) == verdict.Ordinary {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	policy, _ := v.view.ScannerPolicy(ctx, e.groupID) // in an outage the default holds, which spends nothing
	return !policy.Off && !policy.Trusts(network.Name)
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
		address := v.addr.As16()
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
		visitor.Country = v.cfg.Geo.Country(v.addr)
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
	tags := link.AcceptedLanguages(string(v.c.Request.Header.Peek("Accept-Language")))
	if len(tags) == 0 {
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
	v.note(outcome)
	v.show(p)
}

// note records an outcome that took no rule or variant.
func (v *visit) note(outcome click.Outcome) {
	v.click.Outcome, v.click.Rule, v.click.Variant = outcome, 0, 0
}

var locationName, cacheControlName, noStore = []byte("Location"), []byte("Cache-Control"), []byte("no-store")

func (v *visit) redirect(status int, location string) {
	header := &v.c.Response.Header
	header.SetStatusCode(status)
	header.SetCanonical(locationName, unsafe.Slice(unsafe.StringData(location), len(location))) // copied, not changed
	// A cached redirect would hide both clicks and edits.
	header.SetCanonical(cacheControlName, noStore)
}
