package fault

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// Freshness is how long an edit or a deletion may take to reach every node.
const Freshness = time.Second

// Breach is a way of breaking a promise.
type Breach string

// The breaches, in the order of the promises that they break.
const (
	ReusedCode       Breach = "reused code"
	FalseNotFound    Breach = "false 404"
	FalseGone        Breach = "false 410"
	UnexpectedAnswer Breach = "unexpected answer"
	StaleRedirect    Breach = "stale redirect"
	LostClick        Breach = "lost click"
	DoubledClick     Breach = "doubled click"
	InventedClick    Breach = "invented click"
	WrongDestination Breach = "wrong destination"
)

// Violation is one breach and its evidence.
type Violation struct {
	Breach Breach
	Detail string
}

func (v Violation) String() string { return string(v.Breach) + ": " + v.Detail }

// Check returns every violation that the history proves. It gives the installation the benefit
// of each doubt: a request may have taken effect at any moment of its span.
func Check(h History) []Violation {
	c := checker{History: h, writes: map[string][]Write{}}
	c.Outages = slices.SortedFunc(slices.Values(h.Outages), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, w := range h.Writes {
		if w.Code != "" {
			c.writes[w.Code] = append(c.writes[w.Code], w)
		}
	}
	for _, code := range slices.Sorted(maps.Keys(c.writes)) {
		c.checkWrites(c.writes[code])
	}
	for _, v := range h.Visits {
		c.checkVisit(v, c.writes[v.Code])
	}
	c.checkLog()
	c.checkCounters()
	return c.found
}

type checker struct {
	History
	writes map[string][]Write // by code
	found  []Violation
}

func (c *checker) report(breach Breach, format string, args ...any) {
	c.found = append(c.found, Violation{breach, fmt.Sprintf(format, args...)})
}

func (c *checker) checkWrites(writes []Write) {
	created, exists := creation(writes)
	for _, w := range writes {
		switch {
		case w.Kind == Create && w.acknowledged() && w != created:
			c.report(ReusedCode, "%v and %v", created, w)
		case w.Kind == Edit && w.Status == http.StatusNotFound && exists && created.End < w.Start && !mayBeDeleted(writes, w.End):
			c.report(FalseNotFound, "%v after %v", w, created)
		}
	}
}

func (c *checker) checkVisit(v Visit, writes []Write) {
	switch v.Status {
	case 0, http.StatusServiceUnavailable:
	case http.StatusFound:
		c.checkRedirect(v, writes)
	case http.StatusNotFound:
		if created, exists := creation(writes); exists && created.End < v.Start {
			c.report(FalseNotFound, "%v after %v", v, created)
		}
	case http.StatusGone:
		if !mayBeDeleted(writes, v.End) {
			c.report(FalseGone, "%v of a link that nobody had deleted", v)
		}
	default:
		c.report(UnexpectedAnswer, "%v", v)
	}
}

func (c *checker) checkRedirect(v Visit, writes []Write) {
	i := slices.IndexFunc(writes, func(w Write) bool { return w.Kind != Delete && w.URL == v.Location })
	if i < 0 || writes[i].Start > v.End {
		c.report(WrongDestination, "%v, which nobody had asked of that code", v)
		return
	}
	source := writes[i]
	if source.refused() {
		c.report(WrongDestination, "%v shows the refused %v", v, source)
		return
	}
	if created, exists := creation(writes); exists && source.Kind == Create && !source.acknowledged() {
		c.report(ReusedCode, "%v shows %v, but the code went to %v", v, source, created)
		return
	}
	for _, later := range writes {
		if replaces(later, source) && c.inForce(later) < v.Start {
			c.report(StaleRedirect, "%v shows %v after %v", v, source, later)
			return
		}
	}
}

// replaces reports whether later is known to have come after source.
func replaces(later, source Write) bool {
	if !later.acknowledged() || later.Kind == Create {
		return false
	}
	return later.Kind == Delete || source.acknowledged() && source.End < later.Start
}

// inForce is when every node must know of a write: after a whole Freshness with no outage.
func (c *checker) inForce(w Write) time.Duration {
	from := w.End
	for _, outage := range c.Outages {
		if outage.Start < from+Freshness {
			from = max(from, outage.End)
		}
	}
	return from + Freshness
}

// creation returns the first acknowledged create.
func creation(writes []Write) (Write, bool) {
	for _, w := range writes {
		if w.Kind == Create && w.acknowledged() {
			return w, true
		}
	}
	return Write{}, false
}

// mayBeDeleted counts a delete that got 404, which is also the answer to a repeat of one that worked.
func mayBeDeleted(writes []Write, by time.Duration) bool {
	return slices.ContainsFunc(writes, func(w Write) bool { return w.Kind == Delete && w.Start < by })
}

// checkLog allows one row for a visit that got no answer, whose node may have died between
// recording and replying.
func (c *checker) checkLog() {
	rows := make([]int, len(c.Visits))
	for _, row := range c.Logged {
		if row.Visit < 0 || row.Visit >= len(c.Visits) || c.Visits[row.Visit].Code != row.Code {
			c.report(InventedClick, "the log of %s names the visit %d, which was not to that link", row.Code, row.Visit)
			continue
		}
		rows[row.Visit]++
	}
	drops := slices.Clone(c.Drops)
	for i, v := range c.Visits {
		switch {
		case rows[i] > 1:
			c.report(DoubledClick, "%v is logged %d times", v, rows[i])
		case rows[i] == 0 && v.Status == http.StatusFound:
			if d := slices.IndexFunc(drops, func(d Drop) bool { return d.mayHave(v) }); d >= 0 {
				drops[d].Count--
			} else {
				c.report(LostClick, "%v is not logged", v)
			}
		case rows[i] == 1 && v.Status != http.StatusFound && v.Status != 0:
			c.report(InventedClick, "%v is logged as a redirect", v)
		}
	}
}

func (c *checker) checkCounters() {
	rows := map[string]int{}
	for _, row := range c.Logged {
		rows[row.Code]++
	}
	for _, code := range slices.Sorted(maps.Keys(c.Clicks)) {
		if counted := c.Clicks[code]; counted < rows[code] {
			c.report(LostClick, "%s counts %d clicks and logs %d", code, counted, rows[code])
		} else if counted > rows[code] {
			c.report(DoubledClick, "%s counts %d clicks and logs %d", code, counted, rows[code])
		}
	}
}
