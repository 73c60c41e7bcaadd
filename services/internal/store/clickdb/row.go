package clickdb

import (
	"net/netip"
	"strconv"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/click/verdict"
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
	Shard       int // where it was read
	WorkspaceID int64
	GroupID     int64
	At          int64 // Unix milliseconds
	// Seq rises in commit order within the workspace's rows of a shard. Append
	// sets it.
	Seq    int64
	LinkID int64

	Outcome       click.Outcome
	Rule, Variant int // ids, or zero

	// Visitor tells one person from another within a day, and changes daily.
	Visitor int64
	// Firsts says where this was the visitor's first click of that day. Append
	// sets it.
	Firsts Firsts

	IP        netip.Addr
	UserAgent string
	Referrer  string
	Traits    click.Traits
	Nonce     int64 // of its click id, or zero
	Signals   verdict.Signals
	dimension.Values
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

// count returns what a row that counts adds. It is a visitor if it has the flag first.
func (r *Row) count(first Firsts) tally.Count {
	switch {
	case r.IsBotClick():
		return tally.Count{Bots: 1}
	case r.Firsts&first != 0:
		return tally.Count{Clicks: 1, Visitors: 1}
	}
	return tally.Count{Clicks: 1}
}

// addTo adds a row that counts to b.
func (r *Row) addTo(b *tally.Builder, first Firsts) { r.addAs(b, r.count(first)) }

func (r *Row) addAs(b *tally.Builder, c tally.Count) {
	b.AddTime(tally.BucketOf(r.At), c)
	r.Count(b, c)
	r.addChoicesTo(b, c)
}

func (r *Row) addChoicesTo(b *tally.Builder, c tally.Count) {
	if r.Rule > 0 {
		b.Add(tally.Rule, strconv.Itoa(r.Rule), c)
	}
	if r.Variant > 0 {
		b.Add(tally.Variant, strconv.Itoa(r.Variant), c)
	}
}

// buckets sorts rows into the leaves of one tree.
type buckets map[tally.Bucket]*tally.Builder

func (b buckets) add(r *Row, first Firsts) {
	if r.counts() {
		r.addTo(b.of(r), first)
	}
}

func (b buckets) remove(r *Row, first Firsts) {
	if r.counts() {
		r.addAs(b.of(r), r.count(first).Negated())
	}
}

func (b buckets) of(r *Row) *tally.Builder {
	bucket := tally.BucketOf(r.At)
	if b[bucket] == nil {
		b[bucket] = new(tally.Builder)
	}
	return b[bucket]
}

func (b buckets) leaves() tally.Leaves {
	leaves := make(tally.Leaves, len(b))
	for bucket, builder := range b {
		leaves[bucket] = builder.Tally()
	}
	return leaves
}
