package clickdb

import (
	"net/netip"
	"strconv"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/tally"
)

// The longest values that the log holds, in bytes.
const (
	MaxUserAgent = 1024
	MaxReferrer  = 1024
	MaxPlace     = 96
)

// Row is one request in the access log. Its text is valid UTF-8 without
// control characters, and within the limits above.
type Row struct {
	GroupID int64
	At      int64 // Unix milliseconds
	// Seq numbers a group's rows from 1, in commit order. Append sets it.
	Seq    int64
	LinkID int64

	Outcome       click.Outcome
	BotReason     string // empty for a person
	Rule, Variant int

	// Visitor tells one person from another within a day, and changes daily.
	Visitor int64
	// Firsts says where this was the visitor's first click of that day. Append
	// sets it.
	Firsts Firsts

	IP                    netip.Addr
	UserAgent             string
	Referrer              string
	ReferrerHost          string
	Country, Region, City string
	Browser, OS, Device   string
}

// Firsts is a set of flags.
type Firsts uint8

// The flags of Firsts. The numbers are stored.
const (
	FirstOnLink  Firsts = 1
	FirstInGroup Firsts = 2
)

// IsClick reports whether the row is a person sent to the destination.
func (r *Row) IsClick() bool { return r.Outcome == click.Redirected && r.BotReason == "" }

// IsBotClick reports whether the row counts among the bots' clicks.
func (r *Row) IsBotClick() bool {
	return r.Outcome == click.Previewed || r.Outcome == click.Redirected && r.BotReason != ""
}

func (r *Row) counts() bool { return r.Outcome == click.Redirected || r.Outcome == click.Previewed }

// addTo counts the row in b, as a visitor if it has the flag first.
func (r *Row) addTo(b *tally.Builder, first Firsts) {
	var c tally.Count
	switch {
	case r.IsBotClick():
		c.Bots = 1
	case !r.IsClick():
		return
	case r.Firsts&first != 0:
		c = tally.Count{Clicks: 1, Visitors: 1}
	default:
		c.Clicks = 1
	}
	b.AddTime(tally.BucketOf(r.At), c)
	b.Add(tally.Country, r.Country, c)
	b.AddPlace(tally.Region, r.Country, r.Region, c)
	b.AddPlace(tally.City, r.Country, r.City, c)
	b.Add(tally.Referrer, r.ReferrerHost, c)
	b.Add(tally.Browser, r.Browser, c)
	b.Add(tally.OS, r.OS, c)
	b.Add(tally.Device, r.Device, c)
	b.Add(tally.BotReason, r.BotReason, c)
	if r.Rule > 0 {
		b.Add(tally.Rule, strconv.Itoa(r.Rule), c)
	}
	if r.Variant > 0 {
		b.Add(tally.Variant, strconv.Itoa(r.Variant), c)
	}
}

// leaves sorts rows into the buckets of one tree.
type leaves map[tally.Bucket]*tally.Builder

func (l leaves) add(r *Row, first Firsts) {
	if !r.counts() {
		return
	}
	bucket := tally.BucketOf(r.At)
	if l[bucket] == nil {
		l[bucket] = new(tally.Builder)
	}
	r.addTo(l[bucket], first)
}
