package analytics

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// reasonPrefetch is a reason for calling a request a bot's, besides those of package useragent.
const reasonPrefetch = "prefetch"

// An enricher works out the log rows of one Write. It remembers each distinct
// header, since a batch has far fewer of those than clicks.
type enricher struct {
	cfg       *Config
	masker    click.Masker
	agents    map[string]*knownAgent
	referrers map[string]knownReferrer
	places    map[geo.Place]geo.Place
}

type knownAgent struct {
	useragent.Agent
	text    string
	digest  uint64
	browser verdict.Browser
}

type knownReferrer struct{ text, host string }

func (w *Writer) newEnricher() *enricher {
	return &enricher{
		cfg:    &w.cfg,
		masker: click.Masker{Mode: w.cfg.Addresses, Key: [32]byte(w.cfg.Store.Installation.Key(click.PseudonymKey)), Geo: w.cfg.Geo},
		agents: map[string]*knownAgent{}, referrers: map[string]knownReferrer{}, places: map[geo.Place]geo.Place{},
	}
}

// arrival describes a click, as far as that needs no workspace. Until
// assignWorkspace has run, its Visitor is the same on every day.
func (e *enricher) arrival(recorded *click.Click, segment [16]byte, index int64) clickdb.Arrival {
	// Its node may have kept more of the address than this process allows.
	c := new(*recorded)
	e.masker.Mask(c)
	ua, referrer, place := e.agent(c.UserAgent), e.referrer(c.Referrer), e.place(c)
	a := clickdb.Arrival{Segment: segment, Index: index, Row: clickdb.Row{
		GroupID: c.GroupID, LinkID: c.LinkID, At: min(max(c.At, 1), clickdb.AllTime().To-1),
		Outcome: c.Outcome, Rule: ordinal(c.Rule), Variant: ordinal(c.Variant),
		Visitor: int64(c.Pseudonym ^ ua.digest), IP: c.IP, UserAgent: ua.text, Referrer: referrer.text,
		Traits: c.Traits, Nonce: int64(c.Nonce),
		Values: dimension.Values{
			Country: place.Country, Region: place.Region, City: place.City, Network: place.Network.Name, ReferrerHost: referrer.host,
			Device: ua.Device, Browser: ua.Browser, OS: ua.OS, BotReason: botReason(c, ua.Agent),
		},
	}}
	noteSigns(&a, c, ua, place.Network.Number)
	return a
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
		return click.ReasonHead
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
		raw, digest := string(header), sha256.Sum256(header)
		agent := e.cfg.Agents.Parse(header)
		known = &knownAgent{agent, cleanText(raw, clickdb.MaxUserAgent), binary.BigEndian.Uint64(digest[:]), verdict.BrowserOf(raw, agent)}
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
// where the two agree. What a node could not locate is looked up here, by what is
// left of the address.
func (e *enricher) place(c *click.Click) geo.Place {
	place := e.cfg.Geo.Complete(c.Place, c.IP)
	if country := geo.Country(c.Country); country != "" && country != place.Country {
		place = geo.Place{Country: country, Network: place.Network}
	}
	clean, ok := e.places[place]
	if !ok {
		clean = geo.Place{
			Country: geo.Country([]byte(place.Country)), Region: cleanText(place.Region, clickdb.MaxPlace), City: cleanText(place.City, clickdb.MaxPlace),
		}
		clean.Network = geo.Network{Number: place.Network.Number, Name: cleanText(place.Network.Name, clickdb.MaxPlace)}
		e.places[place] = clean
	}
	return clean
}
