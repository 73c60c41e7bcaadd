package fault

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	writersPerConsole = 2
	visitorsPerNode   = 4
	// The pauses keep the load well below what two cores can do, so that a late answer is the
	// doing of a fault.
	writePause = 50 * time.Millisecond
	visitPause = 25 * time.Millisecond

	// A crowd is enough creates at once for a console to bundle them, and in a few waves for
	// the creators to claim routes ahead.
	crowdSize, crowdWaves = 40, 10
	crowdPause            = 10 * time.Second

	referrerPrefix = "https://visit.test/"
)

// clients use an installation and record all that they see.
type clients struct {
	t      *testing.T
	in     *rig.Installation
	groups []string // the last is the crowd's
	// sendGroup holds the sender's links, and fromRuns says that a node has served some from a run.
	sendGroup string
	fromRuns  atomic.Bool

	began time.Time

	mu      sync.Mutex // guards the rest
	history History
	codes   []string // written to, most recent last
	serial  int
	// bots has the verdict on each redirect in the logs that have been read, by its id.
	bots map[string]bool
}

// newClients makes groups enough to reach both MySQL servers. Their codes are short, so that
// generated ones do collide.
func newClients(t *testing.T, in *rig.Installation) *clients {
	c := &clients{t: t, in: in, began: time.Now(), bots: map[string]bool{}}
	for _, strategy := range slices.Repeat([]string{"snowflake", "random", "hash", "counter"}, 3) {
		group := rig.JSON{"name": rig.Unique(strategy), "code_strategy": strategy, "code_length": 3}
		c.groups = append(c.groups, in.API(t).Post("/api/v1/groups", group).Want(http.StatusCreated).Text("id"))
	}
	c.groups, c.sendGroup = append(c.groups, in.API(t).NewGroup()), in.API(t).NewGroup()
	return c
}

func (c *clients) now() time.Duration { return time.Since(c.began) }

// client repeats a step, with a pause after each.
type client struct {
	pause time.Duration
	step  func(*rand.Rand)
}

// start sets writers on each console, visitors on each node and the others going, until stop is called.
func (c *clients) start(seed uint64, consoles, nodes []*rig.Process, others ...client) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	seeds := rand.New(rand.NewPCG(seed, 1))
	repeat := func(pause time.Duration, step func(*rand.Rand)) {
		random := rand.New(rand.NewPCG(seeds.Uint64(), 0))
		running.Go(func() {
			for ctx.Err() == nil {
				step(random)
				select {
				case <-ctx.Done():
				case <-time.After(pause):
				}
			}
		})
	}
	for _, console := range slices.Repeat(consoles, writersPerConsole) {
		w := &writer{clients: c, api: console.API(c.t).Unchecked(), nodes: nodes}
		repeat(writePause, w.step)
	}
	crowd := &writer{clients: c, api: consoles[0].API(c.t).Unchecked(), nodes: nodes}
	repeat(crowdPause, func(*rand.Rand) { crowd.rush(ctx) })
	for _, node := range slices.Repeat(nodes, visitorsPerNode) {
		repeat(visitPause, func(random *rand.Rand) { c.visit(node, c.pickCode(random)) })
	}
	send := &sender{writer: writer{clients: c, api: consoles[0].API(c.t).Unchecked(), nodes: nodes}}
	repeat(fixPause, func(random *rand.Rand) { send.step(random) })
	for _, node := range nodes {
		repeat(sendVisitPause, func(random *rand.Rand) { send.open(node, random) })
	}
	for _, other := range others {
		repeat(other.pause, other.step)
	}
	stop = func() {
		cancel()
		running.Wait()
	}
	c.t.Cleanup(func() {
		// Clients that wait for a frozen process would outlast a failed test.
		if c.t.Failed() {
			c.in.Kill()
		}
		stop()
	})
	return stop
}

// pickCode favours codes that were just written to, as stale and missing answers hide there.
func (c *clients) pickCode(random *rand.Rand) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	reach := []int{0, 5, 50, 50, 200, 200, 200, len(c.codes)}[random.IntN(8)]
	if reach = min(reach, len(c.codes)); reach == 0 {
		return fmt.Sprint("made-up-", random.Uint32())
	}
	return c.codes[len(c.codes)-1-random.IntN(reach)]
}

func (c *clients) visit(node *rig.Process, code string) Visit {
	c.mu.Lock()
	id := len(c.history.Visits)
	c.history.Visits = append(c.history.Visits, Visit{})
	c.mu.Unlock()

	v := Visit{Node: node.Name, Code: code, Span: Span{Start: c.now()}}
	if answer, err := node.TryOpen(code, rig.Header("Referer", referrerPrefix+strconv.Itoa(id))); err == nil {
		v.Status, v.Location = answer.Status, answer.Location()
	}
	v.End = c.now()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.history.Visits[id] = v
	return v
}

// newURL returns a destination that would not survive being decoded and rebuilt.
func (c *clients) newURL() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serial++
	return fmt.Sprintf("https://Example.com/%d/../c%%2b%%2B?a+b&to=x%%40y#Top", c.serial)
}

func (c *clients) record(w Write) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.history.Writes = append(c.history.Writes, w)
	if w.Code != "" {
		c.codes = append(c.codes, w.Code)
	}
}

func (c *clients) recordOutage(outage Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.history.Outages = append(c.history.Outages, outage)
}

func (c *clients) recordDrop(drop Drop) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.history.Drops = append(c.history.Drops, drop)
}

// writer changes only the links that it made, one request at a time.
type writer struct {
	*clients
	api   *rig.Client
	nodes []*rig.Process
	links []string // codes that it has not tried to delete
}

func (w *writer) step(random *rand.Rand) {
	node := w.nodes[random.IntN(len(w.nodes))]
	switch choice := random.IntN(10); {
	case choice < 2 || len(w.links) == 0:
		w.create(random, node, "")
	case choice < 4:
		// Writers race for the name of the moment, of which the node has just denied all knowledge.
		code := fmt.Sprint("name-", w.now()/(4*writePause))
		w.visit(node, code)
		w.create(random, node, code)
	case choice < 5:
		w.create(random, node, w.pickCode(random))
	case choice < 9:
		code, url := w.links[w.pickLink(random)], w.newURL()
		w.visit(node, code)
		w.send(Write{Kind: Edit, Code: code, URL: url}, http.MethodPatch, rig.LinkPath(code), rig.JSON{"url": url})
	default:
		i := w.pickLink(random)
		code := w.links[i]
		w.links = slices.Delete(w.links, i, i+1)
		w.send(Write{Kind: Delete, Code: code}, http.MethodDelete, rig.LinkPath(code), nil)
	}
}

func (w *writer) pickLink(random *rand.Rand) int {
	return len(w.links) - 1 - random.IntN(min(len(w.links), 30))
}

func (w *writer) create(random *rand.Rand, node *rig.Process, code string) {
	url := w.newURL()
	body := rig.JSON{"url": url, "group": w.groups[random.IntN(len(w.groups)-1)]}
	if code != "" {
		body["code"] = code
	}
	if created := w.send(Write{Kind: Create, Code: code, URL: url}, http.MethodPost, "/api/v1/links", body); created.acknowledged() {
		w.links = append(w.links, created.Code)
		w.visit(node, created.Code)
	}
}

// rush creates links in waves, and opens each the moment that it is acknowledged.
func (w *writer) rush(ctx context.Context) {
	for wave := 0; wave < crowdWaves && ctx.Err() == nil; wave++ {
		var running sync.WaitGroup
		for i := range crowdSize {
			running.Go(func() {
				url := w.newURL()
				body := rig.JSON{"url": url, "group": w.groups[len(w.groups)-1]}
				if created := w.send(Write{Kind: Create, URL: url}, http.MethodPost, "/api/v1/links", body); created.acknowledged() {
					w.visit(w.nodes[i%len(w.nodes)], created.Code)
				}
			})
		}
		running.Wait()
		time.Sleep(writePause)
	}
}

func (w *writer) send(write Write, method, path string, body any) Write {
	write.Start = w.now()
	answer, err := w.api.Try(method, path, body)
	write.End = w.now()
	if err == nil {
		write.Status = answer.Status
	}
	if write.Kind == Create && write.acknowledged() {
		var link rig.Link
		if err := json.Unmarshal(answer.Body, &link); err != nil {
			w.t.Errorf("%v: %v", answer, err)
		}
		write.Code = link.Code
	}
	w.record(write)
	return write
}

// finish completes the history of clients that have stopped, on an installation that is whole.
// It opens every link on every node, which shows whether the last word on each has lasted.
func (c *clients) finish() History {
	codes := slices.Compact(slices.Sorted(slices.Values(c.codes)))
	time.Sleep(Freshness)
	const width = 8
	together(c.t, width, func(t testing.TB, first int) {
		for i := first; i < len(codes); i += width {
			for _, node := range c.in.Redirects {
				rig.Eventually(t, func() error {
					if v := c.visit(node, codes[i]); v.Status == 0 || v.Status == http.StatusServiceUnavailable {
						return fmt.Errorf("the faults are over, yet %v", v)
					}
					return nil
				})
			}
		}
	})
	c.in.WaitForClicks(c.t)
	c.readClicks()
	return c.history
}

func (c *clients) readClicks() {
	groups := append(c.groups, c.sendGroup)
	c.history.Clicks = map[string]int{}
	together(c.t, 3, func(t testing.TB, first int) {
		for i := first; i < len(groups); i += 3 {
			log, list := c.readLog(t, groups[i]), "/api/v1/links?limit=1000&group="+groups[i]
			api := c.in.API(t).Unchecked()
			links := append(rig.List[rig.Link](api, list), rig.List[rig.Link](api, list+"&state=deleted")...)
			c.mu.Lock()
			for _, r := range log {
				c.history.Logged = append(c.history.Logged, Logged{Code: r.Code, Visit: r.request()})
			}
			for _, link := range links {
				c.history.Clicks[link.Code] = int(link.Clicks)
			}
			c.mu.Unlock()
		}
	})
}

type logRow struct {
	Judged
	ID, Code, Referrer string
}

// request returns the number that the request sent as its referrer, or -1.
func (r logRow) request() int {
	if id, err := strconv.Atoi(strings.TrimPrefix(r.Referrer, referrerPrefix)); err == nil {
		return id
	}
	return -1
}

// readLog returns the redirects in a group's log, and notes them for the check of the feed.
func (c *clients) readLog(t testing.TB, group string) []logRow {
	log := rig.List[logRow](c.in.API(t).Unchecked(), "/api/v1/groups/"+group+"/clicks?limit=1000&outcome=redirected")
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range log {
		c.bots[r.ID] = r.Bot
	}
	return log
}

// call makes a request of a console, by any number, and decodes a 2xx. It returns zero for no answer.
func (c *clients) call(console int, method, path string, body, into any, tweaks ...rig.Tweak) (status int) {
	answer, err := c.in.Consoles[console%len(c.in.Consoles)].API(c.t).Unchecked().Try(method, path, body, tweaks...)
	if err != nil {
		return 0
	}
	if into != nil && answer.Status/100 == 2 {
		if err := json.Unmarshal(answer.Body, into); err != nil {
			c.t.Errorf("%v: %v", answer, err)
		}
	}
	return answer.Status
}

// tally counts requests by kind and status, such as "visit 302". Status 0 is no answer.
func tally(h History) map[string]int {
	counts := map[string]int{}
	for _, w := range h.Writes {
		counts[fmt.Sprint(w.Kind, " ", w.Status)]++
	}
	for _, v := range h.Visits {
		counts[fmt.Sprint("visit ", v.Status)]++
	}
	return counts
}

// wantPromisesKept fails the test on any violation, and on a history too thin to show one.
func wantPromisesKept(t *testing.T, h History) {
	t.Helper()
	counts := tally(h)
	t.Logf("%d writes, %d visits, %d logged redirects: %v", len(h.Writes), len(h.Visits), len(h.Logged), counts)
	for _, answer := range []string{"create 201", "create 409", "edit 200", "delete 204", "visit 302", "visit 404", "visit 410"} {
		if counts[answer] == 0 {
			t.Errorf("the history has no %s", answer)
		}
	}
	wantNone(t, Check(h))
}
