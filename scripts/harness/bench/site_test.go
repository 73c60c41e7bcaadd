package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// site is an installation with links, which keeps count of the clicks that it owes.
type site struct {
	*rig.Installation
	b     *testing.B
	group string
	links []rig.Link
	// Every answered request is a click, and those still in flight when wrk stops may be.
	answered, sent int
}

// newSite starts one process of each role with default settings, and creates links.
func newSite(b *testing.B, mode rig.Mode, servers *rig.Servers, links int) *site {
	in := rig.Start(b, mode, rig.On(servers), rig.Copies(1))
	s := &site{Installation: in, b: b, group: in.API(b).NewGroup()}
	s.links = makeLinks(b, in.API(b), s.group, links)
	s.node().Wrapper = onServerCore
	s.node().Args = append(s.node().Args, "--rate-limits", "on")
	s.node().Restart(b)
	return s
}

func (s *site) node() *rig.Process { return s.Redirects[0] }

// quiet leaves the server's core to the redirect node. Clicks wait in Kafka
// until checkClicks.
func (s *site) quiet() {
	for _, p := range slices.Concat(s.Creators, s.Analytics, s.Consoles) {
		p.Stop(s.b)
	}
}

func (s *site) open(p *rig.Process, t traffic, length int) sample {
	before := cpuTime(s.b, p.PID())
	result := serverOf(p).open(s.b, t, length)
	s.answered, s.sent = s.answered+result.answered, s.sent+result.sent
	// The turn lasts until its clicks have left the spool.
	rig.Eventually(s.b, func() error {
		time.Sleep(200 * time.Millisecond)
		if backlog := p.Metric(s.b, "hopline_spool_backlog_bytes"); backlog > 0 {
			return fmt.Errorf("%.0f bytes are in the spool", backlog)
		}
		return nil
	})
	result.cpu = cpuTime(s.b, p.PID()) - before
	return result
}

func (s *site) contend(name string, t traffic) *contender {
	return &contender{name: name, turn: func() sample { return s.open(s.node(), t, *seconds) }}
}

// warm opens every link once.
func (s *site) warm() {
	rig.Concurrently(s.b, len(s.links), 64, func(i int) error { return s.node().CheckRedirect(s.links[i].Code, s.links[i].URL) })
	s.answered, s.sent = s.answered+len(s.links), s.sent+len(s.links)
}

// clicks includes bots', since a recipient's two links may be opened in a burst.
func (s *site) clicks() int {
	var stats struct {
		Clicks    int
		BotClicks int `json:"bot_clicks"`
	}
	s.API(s.b).Get("/api/v1/groups/" + s.group + "/stats").Want(200).Decode(&stats)
	return stats.Clicks + stats.BotClicks
}

func (s *site) checkClicks() {
	if s.Mode == rig.Cluster {
		moveToCores(s.b, "0,1", s.Servers.PID(s.b, "mysql0"))
		moveToCores(s.b, "0,1", s.Servers.PID(s.b, "mysql1"))
	}
	s.Start(s.b)
	for stored, last := s.clicks(), time.Now(); stored < s.answered && time.Since(last) < rig.Patience; time.Sleep(time.Second) {
		if now := s.clicks(); now > stored {
			stored, last = now, time.Now()
		}
	}
	s.WaitForClicks(s.b)
	if stored := s.clicks(); stored < s.answered || stored > s.sent {
		s.b.Fatalf("%d clicks are stored, for %d answers to %d requests", stored, s.answered, s.sent)
	}
	fmt.Printf("- Every answer was right, and all %d clicks were stored.\n", s.answered)
}

// serversOnLoadCore starts MySQL, Redis and Kafka. Its function moves them off
// the server's core, once the links have been made. The buffer pools hold all the links.
func serversOnLoadCore(b *testing.B) (*rig.Servers, func()) {
	servers := rig.StartServers(b, "--memory", "3G")
	return servers, func() {
		for _, name := range []string{"mysql0", "mysql1", "redis", "kafka"} {
			moveToCores(b, "1", servers.PID(b, name))
		}
	}
}
