// Package conversion describes what clicks lead to, such as orders and sign-ups, and
// the ids by which a shop names a click. Times are Unix milliseconds.
package conversion

import (
	"cmp"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
)

// DefaultEvent is the event of a conversion that names none.
const DefaultEvent = "purchase"

// Limits of a conversion. Lengths are in characters.
const (
	MaxEvent      = 64
	MaxExternalID = 128
	// MaxAhead allows for a shop's clock, and for local time that is given as UTC.
	MaxAhead = 24 * time.Hour
)

// Source is what a conversion is credited to.
type Source struct {
	GroupID, LinkID int64
	Variant         int // an id, or zero for none or unknown
	// Nonce and ClickedAt name the click. They are zero unless a click id was given.
	Nonce     uint64
	ClickedAt int64
}

// Conversion is one event at a shop.
type Conversion struct {
	// ID is a keyed hash of the workspace, Event and ExternalID, so a repeat has the
	// same one, even after an erasure has blanked ExternalID.
	ID          string
	WorkspaceID int64
	Source
	Recipient  link.Recipient
	Event      string
	ExternalID string
	Amount     money.Amount
	At         int64
	CreatedAt  int64
	// Deleted ones count nowhere. They are kept so that a late repeat does not undo a refund.
	Deleted bool
	// Refund and Uploaded are said of one that is being recorded, and are not stored.
	Refund Refund
	// Uploaded lets it give its amount to a stored one that has none.
	Uploaded bool
}

// Refund is what the source of a conversion knows of refunds. A source that knows of
// them may be older than a deletion, and so never undoes one.
type Refund uint8

// The values of Refund.
const (
	RefundUnknown Refund = iota
	NoRefund
	// PartRefund lowers a stored amount to the one that is left.
	PartRefund
)

// Clean checks what a caller gave, and puts it in its stored form. At is never left
// later than now.
func (c *Conversion) Clean(now int64) error {
	c.Event, c.ExternalID = CleanEvent(cmp.Or(strings.TrimSpace(c.Event), DefaultEvent)), strings.TrimSpace(c.ExternalID)
	switch {
	case c.ExternalID == "":
		return problem.Field("external_id", "missing_field:order", "is needed, so that a repeat counts once: give the order's own id")
	case c.At < 0 || c.At > now+MaxAhead.Milliseconds():
		return problem.Field("at", "invalid_time:conversion", "must be after 1970, and not in the future")
	}
	c.At, c.CreatedAt = min(cmp.Or(c.At, now), now), now
	return cmp.Or(link.CheckText("event", c.Event, MaxEvent), link.CheckText("external_id", c.ExternalID, MaxExternalID))
}

// CleanEvent returns an event's name as it is stored. Its case is dropped, or an
// order that a shop posts as "Purchase" would count again when it is uploaded.
func CleanEvent(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Result is a conversion as it is stored, which for a repeat is the first.
type Result struct {
	Conversion
	Repeat bool
}

// Totals sum up conversions.
type Totals struct {
	Conversions int64      `json:"conversions"`
	Revenue     money.Sums `json:"revenue"`
}

// Count adds one conversion.
func (t *Totals) Count(amount money.Amount) {
	t.Conversions++
	t.Revenue.Add(amount)
}

// Add adds other's conversions.
func (t *Totals) Add(other Totals) {
	t.Conversions += other.Conversions
	t.Revenue.Add(other.Revenue...)
}

// NotFound is the error for a conversion that does not exist, or that the caller may
// not know about.
func NotFound(id string) error {
	return problem.New(problem.NotFound, "conversion_not_found", "there is no conversion with the id {id:.40q}", id)
}
