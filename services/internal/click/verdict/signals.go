// Package verdict tells mail scanners that pose as browsers from people, by what
// they do. Calling a person a scanner is the worse error, so a sign that people
// also show never decides alone.
//
// Evidence comes in three rounds: the request itself ([Browser.Signs]), the other
// requests for its recipient's links ([Message.Weigh]), and those of its source
// ([Trail.Add]).
package verdict

import "math/bits"

// Signals is a set of flags: what was noticed about a request, and what came of
// it. The numbers are stored.
type Signals uint32

// The flags of Signals.
const (
	// Network is a cloud's or a security vendor's autonomous system.
	Network Signals = 1 << iota
	// StaleBrowser is a version that people have long left behind.
	StaleBrowser
	// MissingHeaders is a request without what its browser always sends.
	MissingHeaders
	// ManyRecipients is one suspect source that opens the links of many.
	ManyRecipients
	// Burst is a recipient's links, opened faster than a person could.
	Burst
	// Trap is a request for a link that no person can see.
	Trap
	// NearTrap is another link of that recipient, opened at about the same time.
	NearTrap
	// HeadFirst is the fetch that follows a scanner's HEAD request.
	HeadFirst
	// Converted is a click that led to a conversion.
	Converted
	// Overruled is a click of a recipient whom an editor has vouched for.
	Overruled
	// TrustedNetwork is a click from a network that an editor has vouched for.
	TrustedNetwork

	// Convicted says that the user agent is a browser's, and the evidence a scanner's.
	// It has no name.
	Convicted Signals = 1 << 30
)

const (
	// own are the signs of one request. People show each of them, so it takes two.
	own = Network | StaleBrowser | MissingHeaders
	// weighed are the signs that Message.Weigh finds.
	weighed = Burst | NearTrap | HeadFirst
	pardons = Converted | Overruled | TrustedNetwork
)

// names are those of the flags in the API, in their order.
var names = [...]string{
	"network", "stale_browser", "missing_headers", "many_recipients", "burst", "trap", "near_trap", "head_first",
	"converted", "overruled", "trusted_network",
}

// Has reports whether s has any of flags.
func (s Signals) Has(flags Signals) bool { return s&flags != 0 }

// Suspect reports whether the request itself has a sign against it.
func (s Signals) Suspect() bool { return s.Has(own) }

// Convicts reports whether the evidence is enough to call a request a scanner's.
func (s Signals) Convicts() bool {
	return s.Has(Trap|ManyRecipients|weighed) || bits.OnesCount32(uint32(s&own)) > 1
}

// Pardoned reports whether something outweighs the evidence. Nothing does for a
// trap, so that one never counts as a click.
func (s Signals) Pardoned() bool { return s.Has(pardons) && !s.Has(Trap) }

// Names returns the short names of the signals. It is never nil.
func (s Signals) Names() []string {
	found := []string{}
	for i, name := range names {
		if s.Has(1 << i) {
			found = append(found, name)
		}
	}
	return found
}
