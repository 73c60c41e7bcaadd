// Package fault holds what clients saw of a cluster under faults against Hopline's five promises,
// and what it says of campaigns, verdicts, conversions and events. Its tests make such a record
// and check it.
package fault

import (
	"fmt"
	"net/http"
	"time"
)

// History is all that one run observed. Times count from the start of the run, on one clock.
type History struct {
	Writes []Write
	// Visits are identified by their index, which each sends as its referrer.
	Visits []Visit
	// Outages are the times when redirect nodes were, or may still have been, cut off from a shard.
	Outages []Span
	// Drops are the clicks that nodes counted as dropped, having started on a full disk.
	Drops []Drop
	// Logged holds the redirects in the access log, and Clicks each link's counter, once the
	// faults are over.
	Logged []Logged
	Clicks map[string]int
}

// Span is a stretch of time. For a request, it starts before sending and ends after the answer.
type Span struct{ Start, End time.Duration }

func (s Span) String() string {
	return fmt.Sprintf("%.3f-%.3f s", s.Start.Seconds(), s.End.Seconds())
}

// Drop is how many clicks a node had no room for in some time.
type Drop struct {
	Span
	Node  string
	Count int
}

func (d Drop) mayHave(v Visit) bool {
	return d.Count > 0 && d.Node == v.Node && v.Start < d.End && d.Start < v.End
}

// Kind is what a Write asks for.
type Kind string

// The kinds of write.
const (
	Create Kind = "create"
	Edit   Kind = "edit"
	Delete Kind = "delete"
)

// Write is a request to the API. No two writes have the same URL, so a redirect shows which
// write it came from.
type Write struct {
	Span
	Kind   Kind
	Code   string // empty if a code was to be generated and none came back
	URL    string // empty for Delete
	Status int    // zero if there was no answer
}

func (w Write) String() string {
	return fmt.Sprintf("%s %s %s (%v, status %d)", w.Kind, w.Code, w.URL, w.Span, w.Status)
}

func (w Write) acknowledged() bool { return w.Status/100 == 2 }

// undecided reports whether an answer leaves open what the request has done, and invites a retry.
func undecided(status int) bool {
	return status == 0 || status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests
}

// refused writes must have no effect. One that is neither refused nor acknowledged may take
// effect at any later time, or never.
func (w Write) refused() bool { return w.Status/100 == 4 }

// Visit is a person opening a link.
type Visit struct {
	Span
	Node     string
	Code     string
	Status   int // zero if there was no answer
	Location string
}

func (v Visit) String() string {
	return fmt.Sprintf("visit to %s on %s (%v, status %d %s)", v.Code, v.Node, v.Span, v.Status, v.Location)
}

// Logged is a row of the access log.
type Logged struct {
	Code  string
	Visit int
}
