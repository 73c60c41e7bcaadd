package click

import "net/netip"

// Traits is a set of flags that say how a request came, and which of the headers
// that browsers send it had. The numbers are stored and sent to Kafka.
type Traits uint16

// The flags of Traits.
const (
	Noted         Traits = 1 << iota // the other flags were looked for, which the first release did not do
	HasAccept                        // Accept
	HasLanguage                      // Accept-Language
	HasFetchHints                    // Sec-Fetch-Mode, -Site or -Dest
	OverHTTPS                        // as far as the node can tell
	Local                            // from loopback or a private network
)

// Has reports whether t has any of flags.
func (t Traits) Has(flags Traits) bool { return t&flags != 0 }

// TraitsOf returns the traits that follow from a request's whole address.
func TraitsOf(addr netip.Addr) Traits {
	if addr = addr.Unmap(); addr.IsPrivate() || !addr.IsGlobalUnicast() {
		return Noted | Local
	}
	return Noted
}
