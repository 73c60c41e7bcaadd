package fault

import (
	"slices"
	"testing"
	"time"
)

func ms(start, end int) Span {
	return Span{time.Duration(start) * time.Millisecond, time.Duration(end) * time.Millisecond}
}

// lawful is the life of one link, with every liberty that the promises allow.
func lawful() History {
	h := History{
		Writes: []Write{
			{ms(100, 200), Create, "a", "first", 201},
			{ms(300, 400), Create, "a", "rival", 409},
			{ms(1000, 1100), Edit, "a", "second", 200},
			{ms(3000, 3100), Edit, "a", "doubtful", 503},
			{ms(4000, 4100), Edit, "a", "third", 200},
			{ms(10000, 10100), Delete, "a", "", 204},
		},
		Outages: []Span{ms(10500, 15000)},
		Drops:   []Drop{{ms(2700, 2800), "redirect0", 1}},
		Clicks:  map[string]int{},
	}
	h.visit(ms(150, 160), 404, "")        // while it is being created
	h.visit(ms(170, 180), 302, "first")   // before the acknowledgement
	h.visit(ms(2050, 2500), 302, "first") // begun within a second of the edit
	h.visit(ms(2600, 2700), 302, "second")
	h.visit(ms(2800, 2900), 503, "")
	h.visit(ms(7000, 7100), 302, "doubtful")                                            // a write that took effect late
	h.visit(ms(10050, 10060), 410, "")                                                  // while it is being deleted
	h.visit(ms(15900, 15950), 302, "third")                                             // from a node that was cut off
	h.visit(ms(8000, 8100), 0, "")                                                      // never reached the node
	h.log(h.visit(ms(8000, 8100), 0, ""))                                               // recorded, but the reply was lost
	h.Visits = append(h.Visits, Visit{ms(2750, 2760), "redirect0", "a", 302, "second"}) // dropped, and counted as that
	return h
}

// visit adds a visit, and logs it if it is a redirect.
func (h *History) visit(span Span, status int, location string) (id int) {
	h.Visits = append(h.Visits, Visit{span, "redirect0", "a", status, location})
	if status == 302 {
		h.log(len(h.Visits) - 1)
	}
	return len(h.Visits) - 1
}

func (h *History) log(visit int) {
	h.Logged = append(h.Logged, Logged{"a", visit})
	h.Clicks["a"]++
}

func TestCheckerAcceptsWhatThePromisesAllow(t *testing.T) {
	if found := Check(lawful()); len(found) > 0 {
		t.Errorf("found %v", found)
	}
}

func TestCheckerCatches(t *testing.T) {
	write := func(w Write) func(*History) {
		return func(h *History) { h.Writes = append(h.Writes, w) }
	}
	visit := func(span Span, status int, location string) func(*History) {
		return func(h *History) { h.visit(span, status, location) }
	}
	for name, c := range map[string]struct {
		spoil func(*History)
		want  Breach
	}{
		"a redirect missing from the log": {func(h *History) { h.Logged = h.Logged[1:]; h.Clicks["a"]-- }, LostClick},
		"more dropped than were counted":  {func(h *History) { h.Visits = append(h.Visits, h.Visits[len(h.Visits)-1]) }, LostClick},
		"a counter below the log":         {func(h *History) { h.Clicks["a"]-- }, LostClick},
		"a redirect logged twice":         {func(h *History) { h.log(h.Logged[0].Visit) }, DoubledClick},
		"a counter above the log":         {func(h *History) { h.Clicks["a"]++ }, DoubledClick},
		"a 503 logged as a redirect":      {func(h *History) { h.log(h.visit(ms(500, 600), 503, "")) }, InventedClick},
		"a row for no visit":              {func(h *History) { h.log(1000) }, InventedClick},

		"a 404 just after the acknowledgement": {visit(ms(201, 202), 404, ""), FalseNotFound},
		"a 404 during an outage":               {visit(ms(11000, 11001), 404, ""), FalseNotFound},
		"an edit that finds no link":           {write(Write{ms(500, 600), Edit, "a", "x", 404}), FalseNotFound},
		"a 410 before any deletion":            {visit(ms(500, 600), 410, ""), FalseGone},
		"a 500":                                {visit(ms(500, 600), 500, ""), UnexpectedAnswer},

		"the old destination after a second":     {visit(ms(2101, 2102), 302, "first"), StaleRedirect},
		"an edit forgotten during an outage":     {visit(ms(11000, 11001), 302, "second"), StaleRedirect},
		"a deleted link a second after recovery": {visit(ms(16001, 16002), 302, "third"), StaleRedirect},

		"a code given out twice":          {write(Write{ms(100, 200), Create, "a", "twin", 201}), ReusedCode},
		"a deleted code given out again":  {write(Write{ms(20000, 20100), Create, "a", "heir", 201}), ReusedCode},
		"a link overwritten with no word": {func(h *History) { h.Writes[1].Status = 0; h.visit(ms(500, 600), 302, "rival") }, ReusedCode},

		"a refused write that took effect": {visit(ms(500, 600), 302, "rival"), WrongDestination},
		"a changed destination":            {visit(ms(500, 600), 302, "First"), WrongDestination},
		"a destination from the future":    {visit(ms(500, 600), 302, "second"), WrongDestination},
	} {
		t.Run(name, func(t *testing.T) {
			h := lawful()
			c.spoil(&h)
			if found := Check(h); len(found) != 1 || found[0].Breach != c.want {
				t.Errorf("found %v; want one %s", found, c.want)
			}
		})
	}
}

// A lost and a doubled click leave the total as it should be.
func TestCheckerCatchesMistakesThatCancelOut(t *testing.T) {
	h := lawful()
	h.Logged[0] = h.Logged[1]
	var got []Breach
	for _, violation := range Check(h) {
		got = append(got, violation.Breach)
	}
	if want := []Breach{LostClick, DoubledClick}; !slices.Equal(got, want) {
		t.Errorf("found %v; want %v", got, want)
	}
}
