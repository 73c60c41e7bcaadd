package verdict

import (
	"math/bits"
	"slices"
)

// Spans of time, in milliseconds.
const (
	// Near is how far apart two requests can be and still be one visit of a scanner.
	Near = 10_000
	// Reach is the furthest that one request bears on another.
	Reach = 20_000

	instant = 1000
	moment  = 2500
)

// MaxRequests is the most that Weigh looks at. More are no one recipient's.
const MaxRequests = 150

// Message is the links that each recipient of a send was given, as sets of their places.
type Message struct{ Links, OptOut, Trap uint32 }

// IsNewsletter reports whether there are three or more visible links, with the opt-out.
// Only a scanner has a reason to open all of those.
func (m Message) IsNewsletter() bool {
	return m.OptOut != 0 && bits.OnesCount32(m.Links&^m.Trap) >= 3
}

// Request is one for a link of a Message.
type Request struct {
	At   int64
	Link uint32 // a set of one
	// Visitor stands for the address and the Agent together.
	Visitor int64
	Agent   string
	// Bot is a request that does not pose as a person's, and Head is one kind of those.
	Bot, Head bool
	Handheld  bool
	Program   bool // see IsProgram
	Signals   Signals
}

// IsProbe reports whether r is a HEAD request that a scanner's fetch may follow.
func (r *Request) IsProbe() bool { return r.Head && (r.Agent == "" || r.Signals.Has(Network)) }

func (r *Request) within(span int64, other *Request) bool {
	return max(r.At-other.At, other.At-r.At) <= span
}

// heeds reports whether other is evidence against r. A chat app fetches every link
// for its cards just as a person is about to tap one.
func (r *Request) heeds(other *Request) bool {
	return !other.Bot || r.Signals.Suspect() && other.Signals.Suspect()
}

// isLike reports whether the two may well be from one sender. A person who clicks
// while their gateway is at work is not.
func (r *Request) isLike(other *Request) bool {
	if r.Signals.Suspect() || other.Signals.Suspect() {
		return r.Signals.Suspect() == other.Signals.Suspect()
	}
	return !other.Bot && r.Agent == other.Agent
}

// Weigh sets anew, in the requests of one recipient, the signals that come of their
// timing. Their order does not matter.
func (m Message) Weigh(requests []Request) {
	if len(requests) > MaxRequests {
		return
	}
	for i := range requests {
		r := &requests[i]
		if r.Signals &^= weighed; r.Bot {
			continue
		}
		if m.isNearTrap(r, requests) {
			r.Signals |= NearTrap
		}
		if m.isBurst(r, requests) {
			r.Signals |= Burst
		}
		if followsProbe(r, requests) {
			r.Signals |= HeadFirst
		}
	}
}

// isOnly reports whether nobody else fetched r's link at about its time. If a scanner
// was at work then, whatever address and agent it used, r must be its fetch of that link.
func isOnly(r *Request, requests []Request) bool {
	return !slices.ContainsFunc(requests, func(o Request) bool {
		return o.Link == r.Link && o.Visitor != r.Visitor && !o.Head && r.within(Near, &o)
	})
}

func (m Message) isNearTrap(r *Request, requests []Request) bool {
	return r.Link != m.Trap && slices.ContainsFunc(requests, func(o Request) bool {
		return o.Link == m.Trap && r.within(Near, &o) && r.heeds(&o) && (r.isLike(&o) || isOnly(r, requests))
	})
}

// A run is the links that were opened within some span of time.
type run struct {
	links uint32
	// moved says that they were opened from more than one address.
	moved bool
}

// widest returns the run with the most visible links among those that hold r.
func (m Message) widest(r *Request, requests []Request, span int64, belongs func(*Request) bool) (best run) {
	for i := range requests {
		start := requests[i].At
		if start > r.At || start < r.At-span {
			continue
		}
		var this run
		for j := range requests {
			if o := &requests[j]; o.At >= start && o.At <= start+span && belongs(o) {
				this.links, this.moved = this.links|o.Link&^m.Trap, this.moved || o.Visitor != r.Visitor
			}
		}
		if bits.OnesCount32(this.links) > bits.OnesCount32(best.links) {
			best = this
		}
	}
	return best
}

// isBurst leaves room for a reader who opens a few links in tabs, or who looks at the
// offer and then opts out. It leaves less to a request that is suspect already.
func (m Message) isBurst(r *Request, requests []Request) bool {
	visible := m.Links &^ m.Trap
	quick := m.widest(r, requests, moment, r.isLike)
	opened, atOnce := bits.OnesCount32(quick.links), bits.OnesCount32(m.widest(r, requests, instant, r.isLike).links)
	optedOut, suspect := quick.links&m.OptOut != 0, r.Signals.Suspect()
	switch {
	case bits.OnesCount32(visible) < 2:
		return false
	case r.Program:
		return m.IsNewsletter() && quick.links == visible
	case opened >= 3 && (quick.links == visible || optedOut || suspect || quick.moved || atOnce >= 3):
		return true
	case opened == 2 && quick.links == visible && (optedOut || suspect || quick.moved || atOnce == 2):
		return true
	case opened == 2 && suspect && (optedOut || atOnce == 2):
		return true
	case suspect && m.IsNewsletter() && m.widest(r, requests, Near, r.isLike).links == visible:
		return true
	}
	// Each link may be fetched under another address and agent.
	mixed := m.widest(r, requests, moment, r.heeds)
	return mixed.links == visible && mixed.moved && isOnly(r, requests)
}

// followsProbe takes only the first fetch after a probe, and its repeats. A gateway
// also probes at the moment when a person clicks, so a fetch with no sign of its own
// must come seconds later, from a desktop, and after a probe that is surely a gateway's:
// one with no agent, from a scanner's network or from within the sender's own.
func followsProbe(r *Request, requests []Request) bool {
	suspect := r.Signals.Suspect()
	return slices.ContainsFunc(requests, func(probe Request) bool {
		after := r.At - probe.At
		if !probe.IsProbe() || probe.Link != r.Link || after < 0 || after > Reach {
			return false
		}
		gateway := probe.Agent == "" && (probe.Signals.Has(Network) || probe.Program && r.Program)
		if !suspect && (r.Handheld || after < instant || after > Near || !gateway) {
			return false
		}
		return !slices.ContainsFunc(requests, func(o Request) bool {
			if o.Link != r.Link || o.Head || o.At < probe.At || o.At > probe.At+Reach || o.Agent == r.Agent && r.isLike(&o) && r.within(moment, &o) {
				return false
			}
			if suspect {
				return o.Signals.Suspect() && o.At < r.At
			}
			return o.Signals.Suspect() || o.At < r.At
		})
	})
}
