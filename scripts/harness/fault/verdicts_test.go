package fault

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const (
	// A mailing has rows enough to last through the rounds.
	rowsPerRound = 70
	mailingPause = 150 * time.Millisecond
	// verdictTime is longer than a suspect click waits to be judged.
	verdictTime = 14 * time.Second
	oldExplorer = "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0)"
)

type mailingRow struct{ Links []struct{ Code string } }

// mailer has scanners and people open the links of a campaign, a row at a time.
type mailer struct {
	Mailing
	*clients
	path, group string
	rows        []mailingRow
	visits      []Visit // where and when each of Opens was
	stopped     time.Time
}

func newMailer(c *clients, rounds int) *mailer {
	api, rows := c.in.API(c.t), rounds*rowsPerRound
	job := api.Upload("/api/v1/campaigns?link=offer=example.com/offer&link=stop=example.com/stop", "list.csv",
		[]byte("name\n"+strings.Repeat("Ann\n", rows)), map[string]string{"opt_out": "stop"}).Want(http.StatusAccepted)
	m := &mailer{Mailing: Mailing{Rows: rows}, clients: c, path: "/api/v1/campaigns/" + job.Text("id"), group: job.Text("group")}
	m.await(m.path)
	m.rows = rig.List[mailingRow](api, m.path+"/rows?limit=1000")
	return m
}

// await returns how many rows a campaign made.
func (m *mailer) await(path string) int {
	var job struct {
		State   string
		Created int
	}
	rig.Eventually(m.t, func() error {
		if m.in.API(m.t).Get(path).Want(http.StatusOK).Decode(&job); job.State == "running" {
			return fmt.Errorf("%s is still running", path)
		}
		return nil
	})
	if job.State != "done" {
		m.t.Fatalf("%s is %s", path, job.State)
	}
	return job.Created
}

func (m *mailer) start(seed uint64) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		random := rand.New(rand.NewPCG(seed, 18))
		for row := 0; row < m.Rows && ctx.Err() == nil; row++ {
			m.deliver(row, random)
			time.Sleep(mailingPause)
		}
	})
	m.t.Cleanup(cancel)
	return func() {
		cancel()
		running.Wait()
		m.stopped = time.Now()
	}
}

// deliver gives an office's appliance and its people one address and one agent, so that
// a burst also takes away first visits.
func (m *mailer) deliver(row int, random *rand.Rand) {
	office := rig.From(fmt.Sprint("73.9.9.", 1+random.IntN(3)))
	open := func(sender Sender, optOut bool, tweaks ...rig.Tweak) {
		o := Open{Sender: sender, Row: row, OptOut: optOut, Code: m.rows[row].Links[0].Code}
		if optOut {
			o.Code = m.rows[row].Links[1].Code
		}
		tweaks = append(tweaks, rig.Header("Referer", referrerPrefix+strconv.Itoa(len(m.Opens))))
		node, start := m.in.Node(random.IntN(len(m.in.Redirects))), m.now()
		if answer, err := node.TryOpen(o.Code, tweaks...); err == nil {
			o.Status = answer.Status
		}
		m.Opens, m.visits = append(m.Opens, o), append(m.visits, Visit{Span: Span{start, m.now()}, Node: node.Name})
	}
	switch random.IntN(4) {
	case 0:
		open(BurstScanner, false, office)
		open(BurstScanner, true, office)
	case 1:
		// From ever other addresses, or the number of its recipients would convict it anyway.
		open(StaleScanner, false, rig.From(fmt.Sprint("54.160.", row%256, ".1")), rig.UserAgent(oldExplorer))
		if random.IntN(2) == 0 {
			open(Person, false, office)
		}
	default:
		open(Person, random.IntN(5) == 0, office)
	}
}

// finish fails the test on any violation. The installation must be whole, and have stored all clicks.
func (m *mailer) finish() {
	for i, v := range m.visits {
		if slices.ContainsFunc(m.history.Drops, func(d Drop) bool { return d.mayHave(v) }) {
			m.Opens[i].Status = 0 // it may or may not be logged
		}
	}
	time.Sleep(time.Until(m.stopped.Add(verdictTime)))
	// A click that was long on its way has only just begun to wait.
	for began := time.Now(); ; time.Sleep(time.Second) {
		late := time.Since(began) > 2*verdictTime
		m.read()
		m.Figures[Figure{Name: "follow-up"}] = m.recount()[Figure{Name: "follow-up"}]
		if late || len(CheckMailing(m.Mailing)) == 0 {
			break
		}
	}
	followUp := m.in.API(m.t).Post(m.path+"/follow-ups", rig.JSON{"who": "not_clicked"}).Want(http.StatusAccepted)
	m.Figures[Figure{Name: "follow-up"}] = m.await("/api/v1/campaigns/" + followUp.Text("id"))
	wantNone(m.t, CheckMailing(m.Mailing))
	people, scanners := m.Figures[Figure{Name: "clicks"}], m.Figures[Figure{Name: "bot_clicks"}]
	if m.t.Logf("the mailing has %d clicks by people and %d by scanners", people, scanners); people == 0 || scanners == 0 {
		m.t.Error("that is too few to show a wrong verdict")
	}
}

// throughTomorrow makes a report's series reach the times that a clock which ran ahead has given.
func throughTomorrow() string { return "?to=" + time.Now().AddDate(0, 0, 2).Format(time.DateOnly) }

func (m *mailer) read() {
	api, group := m.in.API(m.t).Unchecked(), "/api/v1/groups/"+m.group
	m.Log, m.Figures = nil, map[Figure]int{}
	for _, r := range m.readLog(m.t, m.group) {
		r.Open = r.request()
		m.Log = append(m.Log, r.Judged)
	}
	for _, l := range rig.List[rig.Link](api, "/api/v1/links?limit=1000&group="+m.group) {
		m.Figures[Figure{"clicks", l.Code}], m.Figures[Figure{"bot_clicks", l.Code}] = int(l.Clicks), int(l.BotClicks)
	}
	type counts []struct{ Clicks int }
	var stats struct {
		Clicks, Visitors int
		Bots             int `json:"bot_clicks"`
		Series           counts
		Breakdowns       map[string]counts
	}
	api.Get(group + "/stats" + throughTomorrow()).Want(http.StatusOK).Decode(&stats)
	for name, parts := range map[string]counts{
		"clicks in the series": stats.Series, "clicks by device": stats.Breakdowns["device"], "scanners in the breakdown": stats.Breakdowns["bot_reason"],
	} {
		for _, part := range parts {
			m.Figures[Figure{Name: name}] += part.Clicks
		}
	}
	var reach struct {
		Clicked     int
		OptedOut    int `json:"opted_out"`
		ScannerOnly int `json:"scanner_only"`
	}
	api.Get(m.path + "/reach").Want(http.StatusOK).Decode(&reach)
	for name, n := range map[string]int{
		"clicks": stats.Clicks, "bot_clicks": stats.Bots, "visitors": stats.Visitors,
		"clicked": reach.Clicked, "opted_out": reach.OptedOut, "scanner_only": reach.ScannerOnly,
		"who clicked": len(rig.List[mailingRow](api, m.path+"/rows?limit=1000&clicked=true")),
	} {
		m.Figures[Figure{Name: name}] = n
	}
}

func TestTheCheckerFindsWrongVerdicts(t *testing.T) {
	lawful := func() Mailing {
		now := time.Now()
		return Mailing{
			Rows:  3,
			Opens: []Open{{Person, 0, false, "a", 302}, {BurstScanner, 1, false, "b", 302}, {BurstScanner, 1, true, "c", 302}, {StaleScanner, 2, false, "d", 0}},
			Log:   []Judged{{0, now, false, "ann"}, {1, now, true, "office"}, {2, now, true, "office"}},
			Figures: map[Figure]int{
				{"clicks", "a"}: 1, {"bot_clicks", "b"}: 1, {"bot_clicks", "c"}: 1, {"clicks", ""}: 1, {"bot_clicks", ""}: 2, {"visitors", ""}: 1,
				{"clicks in the series", ""}: 1, {"clicks by device", ""}: 1, {"scanners in the breakdown", ""}: 2,
				{"clicked", ""}: 1, {"who clicked", ""}: 1, {"scanner_only", ""}: 1, {"follow-up", ""}: 2,
			},
		}
	}
	wantCaught(t, CheckMailing, lawful, map[string]doctored[Mailing]{
		"a person as a bot":      {PersonLost, func(m *Mailing) { m.Log[0].Bot = true }},
		"half a burst":           {ScannerCounted, func(m *Mailing) { m.Log[1].Bot = false }},
		"a missing row":          {LostClick, func(m *Mailing) { m.Log = m.Log[1:] }},
		"a row twice":            {DoubledClick, func(m *Mailing) { m.Log = append(m.Log, m.Log[0]) }},
		"a visitor from nowhere": {FiguresDisagree, func(m *Mailing) { m.Figures[Figure{Name: "visitors"}]++ }},
	})
}
