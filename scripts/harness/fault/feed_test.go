package fault

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	feedPage, feedPause = 1000, 250 * time.Millisecond
	// The receiver refuses one request in refusalPause.
	refusalPause = 7 * time.Second
	// deliveryPatience is longer than a dead console's lease and a retry together.
	deliveryPatience = 20 * time.Second
)

// follower reads the feed by a cursor, from any console, and receives a webhook.
type follower struct {
	Feed
	*clients
	cursor string

	receiving        sync.Mutex // guards the rest, and Deliveries
	key              []byte
	accepted         map[string]bool
	heard, refusedAt time.Time
}

func newFollower(c *clients) *follower {
	f := &follower{clients: c, accepted: map[string]bool{}}
	receiver := httptest.NewServer(http.HandlerFunc(f.receive))
	c.t.Cleanup(receiver.Close)
	secret := c.in.API(c.t).Post("/api/v1/webhooks", rig.JSON{"url": receiver.URL}).Want(http.StatusCreated).Text("secret")
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	must(c.t, err)
	f.receiving.Lock()
	defer f.receiving.Unlock()
	f.key = key
	return f
}

func (f *follower) client() client {
	return client{feedPause, func(random *rand.Rand) { f.catchUp(random.IntN(len(f.in.Consoles))) }}
}

// catchUp reports whether it has reached the end of the feed.
func (f *follower) catchUp(console int) bool {
	for {
		var page rig.Page[Event]
		if status := f.call(console, http.MethodGet, fmt.Sprint("/api/v1/events?limit=", feedPage, "&cursor=", f.cursor), nil, &page); status != http.StatusOK {
			if !undecided(status) {
				f.Refusals = append(f.Refusals, status)
			}
			return false
		}
		if f.Events, f.cursor = append(f.Events, page.Items...), page.NextCursor; len(page.Items) < feedPage {
			return true
		}
	}
}

// receive works out the signature itself, from the Standard Webhooks specification.
func (f *follower) receive(w http.ResponseWriter, r *http.Request) {
	var batch struct{ Events []struct{ ID string } }
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &batch) != nil { // its console was killed
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	f.receiving.Lock()
	defer f.receiving.Unlock()
	mac := hmac.New(sha256.New, f.key)
	fmt.Fprintf(mac, "%s.%s.%s", r.Header.Get("Webhook-Id"), r.Header.Get("Webhook-Timestamp"), body)
	d := Delivery{
		Signed:   r.Header.Get("Webhook-Signature") == "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)),
		Accepted: time.Since(f.refusedAt) < refusalPause,
	}
	for _, e := range batch.Events {
		d.Events, f.accepted[e.ID] = append(d.Events, e.ID), f.accepted[e.ID] || d.Accepted
	}
	if f.Deliveries, f.heard = append(f.Deliveries, d), time.Now(); !d.Accepted {
		f.refusedAt = f.heard
		w.WriteHeader(http.StatusBadGateway)
	}
}

// finish fails the test on any violation. All else must have finished, so that no more happens.
func (f *follower) finish(h History, sends Sends, sales Sales) Feed {
	rig.Eventually(f.t, func() error {
		if !f.catchUp(0) && len(f.Refusals) == 0 {
			return errors.New("the faults are over, yet the feed cannot be read")
		}
		return nil
	})
	for began := time.Now(); f.awaitsDeliveries(began); {
		time.Sleep(feedPause)
	}
	f.receiving.Lock()
	defer f.receiving.Unlock()
	f.Writes, f.Bots, f.Sends, f.Sales = h.Writes, f.bots, sends, sales
	wantNone(f.t, CheckFeed(f.Feed))
	return f.Feed
}

// awaitsDeliveries gives up once the webhook has been silent for long.
func (f *follower) awaitsDeliveries(since time.Time) bool {
	f.receiving.Lock()
	defer f.receiving.Unlock()
	return min(time.Since(since), time.Since(f.heard)) < deliveryPatience && time.Since(since) < 3*rig.Patience &&
		slices.ContainsFunc(f.Events, func(e Event) bool { return !f.accepted[e.ID] })
}

func TestTheCheckerFindsWrongEvents(t *testing.T) {
	lawful := func() Feed {
		f := Feed{
			Writes: []Write{
				{Kind: Create, Code: "a", URL: "first", Status: 201}, {Kind: Create, Code: "a", URL: "rival", Status: 409},
				{Kind: Edit, Code: "a", URL: "doubtful", Status: 503}, {Kind: Edit, Code: "a", URL: "in vain"}, {Kind: Delete, Code: "a", Status: 204},
			},
			Bots: map[string]bool{"c1": true}, Sends: lawfulSends(), Sales: lawfulSales(),
			Events: []Event{
				{Type: "link.created", Data: EventData{Code: "a", URL: "first", Version: 1}},
				{Type: "link.updated", Data: EventData{Code: "a", URL: "doubtful", Version: 2}},
				{Type: "link.deleted", Data: EventData{Code: "a", Version: 3}},
				{Type: "link.clicked", Data: EventData{ID: "c1", Outcome: "redirected"}},
				{Type: "click.reclassified", Data: EventData{ID: "c1", Outcome: "redirected", Bot: true}},
				{Type: "link.clicked", Data: EventData{ID: "c2", Outcome: "deleted"}},
				{Type: "link.created", Data: EventData{Code: "x", URL: "ann", Version: 1}},
				{Type: "link.created", Data: EventData{Code: "y", URL: "bob", Version: 1}},
				{Type: "campaign.finished", Data: EventData{ID: "7"}},
				{Type: "conversion.created", Data: EventData{Order: "kept", Amount: "59.90"}},
				{Type: "conversion.created", Data: EventData{Order: "refunded", Amount: "1.00"}},
				{Type: "conversion.deleted", Data: EventData{Order: "refunded", Amount: "1.00"}},
				{Type: "conversion.created", Data: EventData{Order: "stored unseen", Amount: "0.07"}},
				{Type: "conversion.created", Data: EventData{Order: "refund lost", Amount: "0.03"}},
			},
		}
		var ids []string
		for i := range f.Events {
			f.Events[i].ID, ids = fmt.Sprint("e", i), append(ids, fmt.Sprint("e", i))
		}
		f.Deliveries = []Delivery{{ids[:2], true, false}, {ids[:2], true, true}, {slices.Clone(ids[1:]), true, true}}
		return f
	}
	// An event that nobody gets shows only against what happened.
	drop := func(i int) doctored[Feed] {
		return doctored[Feed]{LostEvent, func(f *Feed) { f.Events, f.Deliveries = slices.Delete(f.Events, i, i+1), nil }}
	}
	wantCaught(t, CheckFeed, lawful, map[string]doctored[Feed]{
		"no edit between versions": drop(1), "no deletion": drop(2), "no click": drop(3), "no link of a row": drop(6),
		"no end of a campaign": drop(8), "no order": drop(9), "no refund": drop(11),

		"an event for the webhook alone": {LostEvent, func(f *Feed) { f.Events = slices.Delete(f.Events, 5, 6) }},
		"a page read twice":              {DoubledEvent, func(f *Feed) { f.Events = append(f.Events, f.Events[0]) }},
		"two events for a click":         {DoubledEvent, func(f *Feed) { f.Events[5].Data = f.Events[3].Data }},
		"a click that is not logged":     {WrongEvent, func(f *Feed) { f.Events[5].Data.Outcome = "redirected" }},
		"a verdict left uncorrected":     {WrongEvent, func(f *Feed) { f.Events[4].Data.Bot = false }},
		"a refused write":                {WrongEvent, func(f *Feed) { f.Events[0].Data.URL = "rival" }},
		"another amount":                 {WrongEvent, func(f *Feed) { f.Events[9].Data.Amount = "59.91" }},
		"an expired cursor":              {UnexpectedAnswer, func(f *Feed) { f.Refusals = []int{409} }},
		"a refused batch passed over":    {LostDelivery, func(f *Feed) { f.Deliveries[1].Accepted = false }},
		"a wrong signature":              {BadDelivery, func(f *Feed) { f.Deliveries[0].Signed = false }},
		"a batch out of order":           {BadDelivery, func(f *Feed) { slices.Reverse(f.Deliveries[2].Events) }},
	})
}
