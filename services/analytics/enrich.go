package analytics

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math"
	"net/netip"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// The reasons for calling a request a bot's, besides those of package agent.
const (
	reasonHead     = "head_request"
	reasonPrefetch = "prefetch"
)

const secondsPerDay = 24 * 60 * 60

// An enricher works out the log rows of one Write. It remembers each distinct
// header, since a batch has far fewer of those than clicks.
type enricher struct {
	cfg       *Config
	mac       hash.Hash
	scratch   []byte
	agents    map[string]*knownAgent
	referrers map[string]knownReferrer
	places    map[geo.Place]geo.Place
}

type knownAgent struct {
	useragent.Agent
	text   string
	digest [sha256.Size]byte
}

type knownReferrer struct{ text, host string }

func (w *Writer) newEnricher() *enricher {
	return &enricher{
		cfg: &w.cfg, mac: hmac.New(sha256.New, w.visitorKey),
		agents: map[string]*knownAgent{}, referrers: map[string]knownReferrer{}, places: map[geo.Place]geo.Place{},
	}
}

func (e *enricher) arrival(c *click.Click, segment [16]byte, index int64) clickdb.Arrival {
	at := min(max(c.At, 1), clickdb.AllTime().To-1)
	day := dayOf(time.UnixMilli(at).In(e.cfg.VisitorZone))
	addr := c.IP.Unmap().WithZone("")
	ua, referrer, place := e.agent(c.UserAgent), e.referrer(c.Referrer), e.place(addr, c.Country)
	return clickdb.Arrival{Segment: segment, Index: index, Day: day, Row: clickdb.Row{
		GroupID: c.GroupID, LinkID: c.LinkID, At: at, Outcome: c.Outcome, Rule: ordinal(c.Rule), Variant: ordinal(c.Variant),
		BotReason: botReason(c, ua.Agent), Visitor: e.visitor(c.GroupID, day, addr, ua), IP: e.cfg.Addresses.apply(addr),
		UserAgent: ua.text, Browser: ua.Browser, OS: ua.OS, Device: ua.Device,
		Referrer: referrer.text, ReferrerHost: referrer.host,
		Country: place.Country, Region: place.Region, City: place.City,
	}}
}

// dayOf numbers t's date in t's own zone.
func dayOf(t time.Time) int64 {
	_, offset := t.Zone()
	return (t.Unix() + int64(offset)) / secondsPerDay
}

// ordinal treats a rule or variant that no link can have as none.
func ordinal(n int) int {
	if n < 0 || n > math.MaxInt16 {
		return 0
	}
	return n
}

func botReason(c *click.Click, a useragent.Agent) string {
	switch {
	case c.Head:
		return reasonHead
	case c.Prefetch:
		return reasonPrefetch
	case a.BotReason == "" && c.Outcome == click.Previewed:
		// The redirect node, which may run other rules, took it for a bot.
		return useragent.ReasonPreview
	}
	return a.BotReason
}

func (e *enricher) agent(header []byte) *knownAgent {
	known := e.agents[string(header)]
	if known == nil {
		raw := string(header)
		known = &knownAgent{e.cfg.Agents.Parse(header), cleanText(raw, clickdb.MaxUserAgent), sha256.Sum256(header)}
		e.agents[raw] = known
	}
	return known
}

func (e *enricher) referrer(header []byte) knownReferrer {
	known, ok := e.referrers[string(header)]
	if !ok {
		raw := string(header)
		known.text = cleanText(raw, clickdb.MaxReferrer)
		known.host = referrerHost(known.text)
		e.referrers[raw] = known
	}
	return known
}

// place believes a CDN about the country, and the database about the rest only
// where the two agree.
func (e *enricher) place(addr netip.Addr, countryHeader []byte) geo.Place {
	place := e.cfg.Geo.Lookup(addr)
	if country := geo.Country(countryHeader); country != "" && country != place.Country {
		return geo.Place{Country: country}
	}
	clean, ok := e.places[place]
	if !ok {
		clean = geo.Place{
			Country: place.Country, Region: cleanText(place.Region, clickdb.MaxPlace), City: cleanText(place.City, clickdb.MaxPlace),
		}
		e.places[place] = clean
	}
	return clean
}

// visitor hashes the group and the day with the person, so that the log cannot
// follow anyone from one to another. A device changes the low half of an IPv6
// address as it pleases, so that half is left out.
func (e *enricher) visitor(groupID, day int64, addr netip.Addr, ua *knownAgent) int64 {
	network := addr.As16()
	if addr.Is6() {
		clear(network[8:])
	}
	b := binary.BigEndian.AppendUint64(e.scratch[:0], uint64(groupID))
	b = binary.BigEndian.AppendUint64(b, uint64(day))
	b = append(append(b, network[:]...), ua.digest[:16]...)
	e.mac.Reset()
	e.mac.Write(b)
	e.scratch = e.mac.Sum(b[:0])
	return int64(binary.BigEndian.Uint64(e.scratch))
}
