package verdict

import (
	"cmp"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/click"
)

const (
	// Memory is how long a source's requests count against its later ones, in milliseconds.
	Memory = int64(time.Hour / time.Millisecond)
	// hindsight is how long they count against its earlier ones, which bounds the time
	// until a verdict is final.
	hindsight = int64(4 * time.Minute / time.Millisecond)
	// cloudSpan is short because colleagues may share a VPN, but do not all click at once.
	cloudSpan = int64(2 * time.Minute / time.Millisecond)

	trailLength = 40
)

// Crowd is a way in which opening the links of many recipients gives a source away.
// That alone never does: thousands of people share a carrier's address.
type Crowd uint8

// The ways. The numbers are stored.
const (
	NoCrowd Crowd = iota
	// OddCrowd is one address with a desktop browser that cannot be real. Phones are
	// spared, or a proxy that drops headers would give away a carrier's customers. So
	// is a browser that lacks only its language, which an office's proxy may remove.
	OddCrowd
	// FilterCrowd is desktops, or one phone, anywhere in the networks that filter mail.
	// Those are one source, since a filter changes its address and its agent at will.
	FilterCrowd
	// CloudCrowd is one address in a cloud from which only one desktop agent comes.
	CloudCrowd
)

// CrowdOf returns the way that applies to a request with some signs of its own.
func CrowdOf(signs Signals, traits click.Traits, from Hosting) Crowd {
	switch {
	case from == Filter:
		return FilterCrowd
	case signs.Has(StaleBrowser), signs.Has(MissingHeaders) && !traits.Has(click.HasFetchHints):
		return OddCrowd
	case from == Cloud:
		return CloudCrowd
	}
	return NoCrowd
}

// Sighting is a request in a Trail. Its JSON form is stored.
type Sighting struct {
	At        int64  `json:"t"`
	LinkID    int64  `json:"l"`
	Recipient int64  `json:"r"`
	Agent     uint32 `json:"a"` // a hash
	Crowd     Crowd  `json:"c"`
	Handheld  bool   `json:"h,omitempty"`
	Many      bool   `json:"m,omitempty"`
}

// Trail is the last few suspect requests of one source, oldest first.
type Trail []Sighting

// Add returns the longer trail, and the requests that s shows to have ManyRecipients.
// It may be among them.
func (t Trail) Add(s Sighting) (_ Trail, many []Sighting) {
	place, _ := slices.BinarySearchFunc(t, s.At+1, func(o Sighting, at int64) int { return cmp.Compare(o.At, at) })
	t = slices.Insert(t, place, s)
	if t.isCrowded(s) {
		for i := range t {
			if o := &t[i]; !o.Many && o.isLike(s) && max(s.At-o.At, o.At-s.At) <= hindsight {
				o.Many = true
				many = append(many, *o)
			}
		}
	}
	return t[max(0, len(t)-trailLength):], many
}

func (s Sighting) isLike(other Sighting) bool {
	return s.Crowd == other.Crowd && (s.Agent == other.Agent || s.Crowd == FilterCrowd && !s.Handheld && !other.Handheld)
}

func (t Trail) isCrowded(s Sighting) bool {
	span, enough := Memory, 8
	switch s.Crowd {
	case FilterCrowd:
		enough = 5
	case CloudCrowd:
		span, enough = cloudSpan, 10
	}
	var recipients []int64
	mixed := false
	for _, o := range t {
		switch {
		case !o.isLike(s):
			mixed = true
		case max(s.At-o.At, o.At-s.At) <= span && !slices.Contains(recipients, o.Recipient):
			recipients = append(recipients, o.Recipient)
		}
	}
	return len(recipients) >= enough && (s.Crowd == FilterCrowd || !s.Handheld) && (s.Crowd != CloudCrowd || !mixed)
}
