package redirect

import (
	"sync/atomic"
	"time"
)

// windowHalf is half of the sliding window. A request counts in full during the
// half in which it came, and fades away during the next.
const windowHalf = 30 * time.Second

// moment is a place in the window: which half, and how far through it.
type moment struct {
	half     uint64
	progress float64
}

func momentOf(sinceStart time.Duration) moment {
	return moment{uint64(sinceStart / windowHalf), float64(sinceStart%windowHalf) / float64(windowHalf)}
}

// heat counts one key's recent requests in a word: 16 bits for the half that it
// was last touched in, 24 for the half before and 24 for that half. Racing
// updates may lose a count, which is of no consequence.
type heat struct{ word atomic.Uint64 }

const countMask = 1<<24 - 1

func (h *heat) counts(half uint64) (previous, current uint64) {
	word := h.word.Load()
	switch uint16(half) - uint16(word>>48) {
	case 0:
		return word >> 24 & countMask, word & countMask
	case 1:
		return word & countMask, 0
	}
	return 0, 0
}

func (h *heat) add(half, n uint64) {
	previous, current := h.counts(half)
	h.word.Store(half<<48 | previous<<24 | min(current+n, countMask))
}

// idleFor returns how many halves have begun since the last request.
func (h *heat) idleFor(half uint64) int { return int(int16(uint16(half) - uint16(h.word.Load()>>48))) }

func (h *heat) at(m moment) float64 {
	previous, current := h.counts(m.half)
	return float64(current) + float64(previous)*(1-m.progress)
}

// sketch estimates the heat of keys that are not in the cache, in fixed memory.
// Each key has two counters that others share, and the cooler one is believed.
type sketch [1 << 18]heat

// touch counts a request and returns the key's heat.
func (s *sketch) touch(hash uint64, m moment) float64 {
	a, b := &s[hash>>12%uint64(len(s))], &s[hash>>36%uint64(len(s))]
	// Raising only the cooler one keeps a scan from warming the whole sketch.
	if a.at(m) > b.at(m) {
		a, b = b, a
	}
	if a.add(m.half, 1); b.at(m) < a.at(m) {
		b.add(m.half, 1)
	}
	return a.at(m)
}
