package verdict

import (
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/link"
)

// Policy is what a workspace has chosen.
type Policy struct {
	// Off leaves bots to be told by their user agent alone.
	Off bool
	// Networks names those whose clicks are people's whatever they look like.
	Networks []string
}

// Rules are all of a workspace's choices that bear on counting its clicks.
type Rules struct {
	// Zone is that of the day within which a visitor counts once.
	Zone *time.Location
	Policy
}

// PolicyOf returns a workspace's.
func PolicyOf(w link.Workspace) Policy {
	return Policy{Off: w.ScannersOff, Networks: strings.FieldsFunc(w.TrustedNetworks, func(r rune) bool { return r == '\n' })}
}

// Trusts reports whether an editor has vouched for the network with this name.
func (p Policy) Trusts(network string) bool { return slices.Contains(p.Networks, network) }
