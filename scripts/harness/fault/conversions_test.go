package fault

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	orderPause      = 200 * time.Millisecond
	conversionsPath = "/api/v1/conversions"
)

// shop reports each order to both consoles at once, and refunds some.
type shop struct {
	Sales
	*clients
	links  []rig.Link
	placed atomic.Int64
}

// newShop has links on both MySQL servers.
func newShop(c *clients) *shop {
	s, api := &shop{clients: c}, c.in.API(c.t)
	for range 4 {
		s.links = append(s.links, api.CreateLink(rig.JSON{"url": c.newURL(), "group": api.NewGroup(), "click_id_param": "hl"}))
	}
	return s
}

// tills are several, since each waits for a console that is frozen.
func (s *shop) tills() []client { return slices.Repeat([]client{{orderPause, s.sell}}, 4) }

// sell names a click to one console, and to the other a link that may be on another server.
func (s *shop) sell(random *rand.Rand) {
	pick := func() string { return s.links[random.IntN(len(s.links))].Code }
	sources := []rig.JSON{{"code": pick()}, {"code": pick()}}
	if answer, err := s.in.Node(random.IntN(len(s.in.Redirects))).TryOpen(pick()); err == nil && answer.Status == http.StatusFound {
		_, id, _ := strings.Cut(answer.Location(), "hl=")
		sources[random.IntN(2)] = rig.JSON{"click_id": strings.TrimSuffix(id, "#Top")}
	}
	o := Order{Sale: Sale{fmt.Sprint("order-", s.placed.Add(1)), 1 + random.IntN(99_999)}}
	if id := s.post(&o, sources); id != "" && random.IntN(4) == 0 {
		o.Refunds = s.retry(random.IntN(2), http.MethodDelete, conversionsPath+"/"+id, nil, nil)
		s.post(&o, sources)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Orders = append(s.Orders, o)
}

// post returns the conversion's id, if an answer gave it.
func (s *shop) post(o *Order, sources []rig.JSON) (id string) {
	var running sync.WaitGroup
	var mu sync.Mutex // guards o and id
	for console, body := range sources {
		body["external_id"], body["amount"], body["currency"] = o.Order, fmt.Sprintf("%d.%02d", o.Amount/100, o.Amount%100), "CNY"
		running.Go(func() {
			var stored struct{ ID string }
			statuses := s.retry(console, http.MethodPost, conversionsPath, body, &stored)
			mu.Lock()
			defer mu.Unlock()
			o.Posts, id = append(o.Posts, statuses...), max(id, stored.ID)
		})
	}
	running.Wait()
	return id
}

// retry tries the consoles in turn, a few times, and returns every status.
func (s *shop) retry(console int, method, path string, body, into any) (statuses []int) {
	for try := range 3 {
		if statuses = append(statuses, s.call(console+try, method, path, body, into)); !undecided(statuses[try]) {
			break
		}
		time.Sleep(orderPause)
	}
	return statuses
}

// finish fails the test on any violation. The installation must be whole, and have stored all clicks.
func (s *shop) finish() Sales {
	type conversion struct {
		Order  string `json:"external_id"`
		Amount string
	}
	api := s.in.API(s.t).Unchecked()
	for _, c := range rig.List[conversion](api, conversionsPath+"?limit=1000") {
		s.Listed = append(s.Listed, Sale{c.Order, cents(c.Amount)})
	}
	var report struct {
		Conversions int
		Revenue     []conversion
	}
	api.Get("/api/v1/workspace/stats" + throughTomorrow()).Want(http.StatusOK).Decode(&report)
	s.Count = report.Conversions
	for _, sum := range report.Revenue {
		s.Revenue += cents(sum.Amount)
	}
	for _, l := range s.links {
		s.readLog(s.t, l.Group)
	}
	wantNone(s.t, CheckSales(s.Sales))
	if len(s.Listed) == 0 || s.refunds() == 0 {
		s.t.Errorf("%d conversions and %d refunds are too few to show a wrong one", len(s.Listed), s.refunds())
	}
	return s.Sales
}

func lawfulSales() Sales {
	return Sales{
		Orders: []Order{
			{Sale{"kept", 5990}, []int{503, 201, 200}, nil},
			{Sale{"refunded", 100}, []int{201, 200, 200}, []int{0, 404}},
			{Sale{"stored unseen", 7}, []int{0, 503}, nil},
			{Sale{"never stored", 8}, []int{0, 503}, nil},
			{Sale{"refund lost", 3}, []int{0, 200}, []int{503}},
		},
		Listed: []Sale{{"kept", 5990}, {"stored unseen", 7}, {"refund lost", 3}},
		Count:  3, Revenue: 6000,
	}
}

func TestTheCheckerFindsWrongConversions(t *testing.T) {
	list := func(sale Sale) func(*Sales) { return func(s *Sales) { s.Listed = append(s.Listed, sale) } }
	wantCaught(t, CheckSales, lawfulSales, map[string]doctored[Sales]{
		"an order that is gone":   {LostConversion, func(s *Sales) { s.Listed = s.Listed[1:] }},
		"nothing to refund":       {LostConversion, func(s *Sales) { s.Orders[1].Refunds = []int{404} }},
		"an order listed twice":   {DoubledConversion, list(Sale{"kept", 5990})},
		"a repeat taken for new":  {DoubledConversion, func(s *Sales) { s.Orders[0].Posts[2] = 201 }},
		"an order from nowhere":   {InventedConversion, list(Sale{"unknown", 1})},
		"a refund that came back": {UndoneRefund, list(Sale{"refunded", 100})},
		"another amount":          {WrongRevenue, func(s *Sales) { s.Listed[0].Amount++; s.Revenue++ }},
		"a report that is off":    {WrongRevenue, func(s *Sales) { s.Revenue-- }},
		"a 500":                   {UnexpectedAnswer, func(s *Sales) { s.Orders[0].Posts[0] = 500 }},
	})
}
