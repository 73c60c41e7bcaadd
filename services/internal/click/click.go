// Package click describes what a redirect node records about each request for
// a link.
package click

import (
	"net/netip"

	"github.com/hopline/hopline/services/internal/click/geo"
)

// Outcome is what the visitor was given. The numbers are stored and sent to
// Kafka, so they never change.
type Outcome uint8

// The outcomes. Only Redirected and Previewed count in any total.
const (
	Redirected    Outcome = 1  // sent to the destination
	Fallback      Outcome = 2  // sent to the link's fallback URL
	Disabled      Outcome = 3  // 410
	Expired       Outcome = 4  // 410
	UsedUp        Outcome = 5  // 410
	Deleted       Outcome = 6  // 410
	NotStarted    Outcome = 7  // 404
	PasswordAsked Outcome = 8  // shown the password form
	PasswordWrong Outcome = 9  // gave a wrong password, or too many
	Previewed     Outcome = 10 // a bot shown the neutral page; counts as a bot click
	Blocked       Outcome = 11 // 410: an administrator blocked the link or its host
)

var outcomeNames = [...]string{
	Redirected: "redirected", Fallback: "fallback", Disabled: "disabled", Expired: "expired",
	UsedUp: "used_up", Deleted: "deleted", NotStarted: "not_started", PasswordAsked: "password_asked",
	PasswordWrong: "password_wrong", Previewed: "previewed", Blocked: "blocked",
}

// String returns the outcome's name in the API.
func (o Outcome) String() string {
	if o == 0 || int(o) >= len(outcomeNames) {
		return "unknown"
	}
	return outcomeNames[o]
}

// ParseOutcome is the inverse of String.
func ParseOutcome(name string) (Outcome, bool) {
	for o := Redirected; int(o) < len(outcomeNames); o++ {
		if outcomeNames[o] == name {
			return o, true
		}
	}
	return 0, false
}

// ReasonHead is the bot reason of a HEAD request.
const ReasonHead = "head_request"

// Click is one request for a link. Its byte slices are raw header values:
// they may hold anything, and may alias a buffer that the owner reuses.
type Click struct {
	At       int64 // Unix milliseconds
	GroupID  int64
	LinkID   int64
	DomainID int64
	Code     string
	Outcome  Outcome
	// Rule and Variant count from 1; zero means that none was taken.
	Rule, Variant int

	Head      bool // the method was HEAD
	Prefetch  bool // a header said that no person asked for the page
	IP        netip.Addr
	UserAgent []byte
	Referrer  []byte
	Country   []byte // from a trusted CDN's header, if there is one
	Traits    Traits
	Nonce     uint64 // of the click id that was added to the destination, or zero

	// A Masker sets these, and cuts IP. The first release recorded whole addresses
	// and neither of them.
	Pseudonym uint64    // stands for the whole address within the group; never zero
	Place     geo.Place // of the whole address
}

// Batch is a run of clicks from one spool segment. The identity of Clicks[i]
// is (Segment, First+i), and indexes start at zero in every segment.
type Batch struct {
	Segment [16]byte
	First   uint64
	Clicks  []Click
	// Unnamed says that the batch names no installation, as those of the first
	// release do not, so it may be that of another on the same topic.
	Unnamed bool
}
