package fault

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// The breaches of the feed and of a webhook.
const (
	LostEvent    Breach = "lost event"
	DoubledEvent Breach = "doubled event"
	WrongEvent   Breach = "wrong event"
	LostDelivery Breach = "lost delivery"
	BadDelivery  Breach = "bad delivery"
)

// Feed is what a reader with a cursor and a webhook got, and what the events must agree with.
type Feed struct {
	Events []Event
	// Refusals are the answers to the reader that were neither a page nor an invitation to retry.
	Refusals   []int
	Deliveries []Delivery

	Writes []Write
	// Bots has the verdict on each redirect in the access log, by its id.
	Bots  map[string]bool
	Sends Sends
	Sales Sales
}

// Event has those fields of every type of event that are checked.
type Event struct {
	ID, Type string
	Data     EventData
}

// EventData is the data of an Event.
type EventData struct {
	ID, Group, Code, URL, Outcome string
	Bot                           bool
	Version                       int
	Order                         string `json:"external_id"`
	Amount                        string
}

// Delivery is a request to the webhook's receiver.
type Delivery struct {
	Events           []string // their ids
	Signed, Accepted bool
}

// CheckFeed returns the violations of this: the reader gets one event for each thing that
// happened and no other, and the webhook gets each of those at least once, signed and in order.
func CheckFeed(f Feed) []Violation {
	var c checker
	for _, status := range f.Refusals {
		c.report(UnexpectedAnswer, "the feed answered %d", status)
	}
	places, byType := map[string]int{}, map[string][]Event{}
	for i, e := range f.Events {
		if _, again := places[e.ID]; again {
			c.report(DoubledEvent, "the feed repeats %+v", e)
			continue
		}
		subject, _, _ := strings.Cut(e.Type, ".")
		if e.Type == "link.clicked" {
			subject = "click"
		}
		places[e.ID], byType[subject] = i, append(byType[subject], e)
	}
	c.checkClickEvents(byType["click"], f.Bots)
	c.checkLinkEvents(byType["link"], slices.Concat(f.Writes, f.Sends.writes()))
	c.checkConversionEvents(byType["conversion"], f.Sales)
	finished := map[string]int{}
	for _, e := range byType["campaign"] {
		finished[e.Data.ID]++
	}
	for _, campaign := range f.Sends.Campaigns {
		c.wantOneEvent(finished[campaign.ID], "the end of "+campaign.File)
	}
	c.checkDeliveries(f, places)
	return c.found
}

func (c *checker) wantOneEvent(got int, of any) {
	if got == 0 {
		c.report(LostEvent, "there is none for %v", of)
	} else if got > 1 {
		c.report(DoubledEvent, "there are %d for %v", got, of)
	}
}

// writes returns the creates that campaigns have made.
func (s Sends) writes() (all []Write) {
	for _, campaign := range s.Campaigns {
		for _, codes := range campaign.Codes {
			for _, code := range codes {
				all = append(all, Write{Kind: Create, Code: code, URL: campaign.Links[code], Status: http.StatusCreated})
			}
		}
	}
	return all
}

// checkClickEvents replays the verdicts, as a reader who keeps figures would.
func (c *checker) checkClickEvents(events []Event, logged map[string]bool) {
	clicked, bots := map[string]int{}, map[string]bool{}
	for _, e := range events {
		_, isLogged := logged[e.Data.ID]
		switch {
		case e.Data.Outcome != "redirected":
			continue
		case !isLogged:
			c.report(WrongEvent, "%+v is not in the log", e)
		case e.Type == "link.clicked":
			clicked[e.Data.ID]++
		}
		bots[e.Data.ID] = e.Data.Bot
	}
	for _, id := range slices.Sorted(maps.Keys(logged)) {
		if c.wantOneEvent(clicked[id], "the click "+id); clicked[id] > 0 && bots[id] != logged[id] {
			c.report(WrongEvent, "the events of the click %s end with bot: %v, unlike the log", id, bots[id])
		}
	}
}

// checkLinkEvents knows a create or an edit by its URL, and a deletion by its code.
func (c *checker) checkLinkEvents(events []Event, writes []Write) {
	type change struct {
		kind Kind
		what string
	}
	changeOf := func(kind Kind, code, url string) change {
		if kind == Delete {
			return change{kind, code}
		}
		return change{kind, url}
	}
	asked, made := map[change]Write{}, map[string]bool{}
	for _, w := range writes {
		asked[changeOf(w.Kind, w.Code, w.URL)] = w
		made[w.Code] = made[w.Code] || w.Kind == Create && w.acknowledged()
	}
	kinds := map[string]Kind{"link.created": Create, "link.updated": Edit, "link.deleted": Delete}
	seen, versions := map[change]int{}, map[string]int{}
	for _, e := range events {
		key := changeOf(kinds[e.Type], e.Data.Code, e.Data.URL)
		// A deletion's 404 may be the answer to a repeat. Links that no write names are other clients'.
		if w, known := asked[key]; known && (w.refused() && w.Kind != Delete || w.Code != "" && w.Code != e.Data.Code) || !known && made[e.Data.Code] {
			c.report(WrongEvent, "%+v is of no write that may have taken effect", e)
		}
		if e.Data.Version != versions[e.Data.Code]+1 {
			c.report(LostEvent, "%+v follows version %d", e, versions[e.Data.Code])
		}
		seen[key]++
		versions[e.Data.Code] = e.Data.Version
	}
	for _, w := range writes {
		if got := seen[changeOf(w.Kind, w.Code, w.URL)]; w.acknowledged() || got > 0 {
			c.wantOneEvent(got, w)
		}
	}
}

func (c *checker) checkConversionEvents(events []Event, s Sales) {
	created, deleted, standing := map[string]int{}, map[string]int{}, map[string]int{}
	for _, e := range events {
		if order := e.Data.Order; e.Type == "conversion.created" {
			created[order]++
			standing[order] = cents(e.Data.Amount)
		} else {
			deleted[order]++
			delete(standing, order)
		}
	}
	for _, o := range s.Orders {
		if o.acknowledged() || created[o.Order] > 0 {
			c.wantOneEvent(created[o.Order], o.Order)
		}
		if o.refunded() || deleted[o.Order] > 0 {
			c.wantOneEvent(deleted[o.Order], "the refund of "+o.Order)
		}
	}
	listed := map[string]int{}
	for _, sale := range s.Listed {
		listed[sale.Order] = sale.Amount
	}
	if !maps.Equal(standing, listed) {
		c.report(WrongEvent, "the events leave %d orders, which are not the %d listed with their amounts", len(standing), len(listed))
	}
}

// checkDeliveries is given each event's place in the feed. The order holds within a group.
func (c *checker) checkDeliveries(f Feed, places map[string]int) {
	accepted, reached := map[string]bool{}, map[string]int{}
	for i, d := range f.Deliveries {
		if !d.Signed {
			c.report(BadDelivery, "request %d has no right signature", i)
		}
		for _, id := range d.Events {
			if !d.Accepted || accepted[id] {
				continue
			}
			accepted[id] = true
			place, known := places[id]
			if !known {
				c.report(LostEvent, "the webhook got %s, and the reader did not", id)
				continue
			}
			e := f.Events[place]
			if place < reached[e.Data.Group] {
				c.report(BadDelivery, "%+v came after a later event of its group", e)
			}
			reached[e.Data.Group] = place
		}
	}
	for _, e := range f.Events {
		if !accepted[e.ID] {
			c.report(LostDelivery, "the receiver never accepted %+v", e)
		}
	}
}
