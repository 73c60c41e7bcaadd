// Package verdict tells mail scanners that pose as browsers from people, by what
// they do. Calling a person a scanner is the worse error, so a sign that people
// also show never decides alone.
package verdict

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
	// ManyRecipients is one source that opens the links of many.
	ManyRecipients
	// Burst is a recipient's links, opened faster than a person could.
	Burst
	// Trap is a request for a link that no person can see.
	Trap
	// NearTrap is another link of that recipient, opened at about the same time.
	NearTrap
	// HeadFirst is the fetch that follows a HEAD request with no user agent.
	HeadFirst
	// Converted is a click that led to a conversion.
	Converted
	// Overruled is a click that an editor has called a person's.
	Overruled

	// ByBehaviour says that the user agent is a browser's, so that the other flags
	// alone decide whether the click is a bot's. It is set once they have said so.
	ByBehaviour
)

// names are those of the flags in the API, in their order.
var names = [...]string{
	"network", "stale_browser", "missing_headers", "many_recipients", "burst", "trap", "near_trap", "head_first", "converted", "overruled",
}

// Has reports whether s has any of flags.
func (s Signals) Has(flags Signals) bool { return s&flags != 0 }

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
