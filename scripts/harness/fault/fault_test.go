package fault

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var (
	faultCount = flag.Int("faults", 16, "how many faults TestPromisesHoldUnderFaults injects")
	seed       = flag.Uint64("seed", 1, "decides the faults and the clients' choices")
	onlyHarms  = flag.String("only", "", "inject only these kinds of fault, such as switchover,go-back")
)

const (
	// calm is the time between rounds. It is longer than Freshness, so that staleness shows.
	calm = 1500 * time.Millisecond
	// reconnection is how long after a MySQL server is back a node may still be cut off from it,
	// waiting for a request from before to time out.
	reconnection = 2 * time.Second
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestPromisesHoldUnderFaults(t *testing.T) {
	network := newNetwork(t)
	servers, pair := network.startServers()
	in := rig.Start(t, rig.Cluster, rig.On(servers), rig.CreatorsThrough(network.route), rig.Flags("--shards", "16", "--mysql-replicas", pair.ReplicaDSN+",-", "--trusted-proxies", "127.0.0.1"))
	c := newClients(t, in)
	n := nemesis{t: t, in: in, network: network, pair: pair, clients: c}

	t.Logf("-seed %d -faults %d", *seed, *faultCount)
	mail := newMailer(t, in)
	stop, stopMail := c.start(*seed, in.Consoles, in.Redirects), mail.start(*seed)
	rounds := plan(*seed, *faultCount)
	if *onlyHarms != "" {
		rounds = only(strings.Split(*onlyHarms, ","), rounds)
	}
	for _, r := range rounds {
		time.Sleep(calm)
		n.play(r)
	}
	stopMail()
	time.Sleep(reconnection + calm)
	stop()
	// The checker reads lists, which must not lag.
	network.cut("replica0")
	wantPromisesKept(t, c.finish())
	mail.finish()
	if !c.fromRuns.Load() {
		t.Error("no link of the send was served from a loaded run")
	}
}

// nemesis injects faults.
type nemesis struct {
	t       *testing.T
	in      *rig.Installation
	network *network
	pair    *rig.Pair
	clients *clients
}

// play injects a round's faults, holds them, and returns once everything is ready again.
func (n nemesis) play(r round) {
	span := Span{Start: n.clients.now()}
	var cures []func()
	for _, f := range r.faults {
		cures = append(cures, n.inject(f))
	}
	time.Sleep(r.hold)
	for _, cure := range cures {
		cure()
	}
	healed := n.clients.now()
	n.in.Start(n.t)
	span.End = n.clients.now()
	n.t.Logf("%v: %v", span, r.faults)
	if slices.ContainsFunc(r.faults, fault.hitsMySQL) {
		n.clients.recordOutage(Span{span.Start, healed + reconnection})
	}
}

func (n nemesis) inject(f fault) (cure func()) {
	switch f.harm {
	case cut:
		return n.network.cut(f.target)
	case mute:
		return n.network.mute(f.target)
	case delay:
		return n.network.delay(f.target)
	case switchover:
		n.switchPrimary()
		return func() {
			n.switchPrimary()
			n.pair.Resume(n.t)
		}
	case goBack:
		n.pair.Lag(n.t)
		time.Sleep(calm)
		failBack := n.pair.FailOver(n.t)
		return func() {
			failBack()
			n.pair.Resume(n.t)
		}
	}
	if i := slices.IndexFunc(n.in.Processes, func(p *rig.Process) bool { return p.Name == f.target }); i >= 0 {
		return n.harmProcess(f.harm, n.in.Processes[i])
	}
	return n.harmServer(f.harm, f.target)
}

// switchPrimary allows stale answers only around the switch itself.
func (n nemesis) switchPrimary() {
	start := n.clients.now()
	n.pair.Switch(n.t)
	n.clients.recordOutage(Span{start, n.clients.now() + reconnection})
}

// harmProcess leaves a process that has ended for play to start, once the servers are back.
func (n nemesis) harmProcess(h harm, p *rig.Process) (cure func()) {
	switch h {
	case freeze:
		p.Freeze(n.t)
		return func() { p.Thaw(n.t) }
	case kill:
		p.Kill()
	default:
		p.Stop(n.t)
	}
	return func() {}
}

func (n nemesis) harmServer(h harm, name string) (cure func()) {
	servers := n.in.Servers
	switch h {
	case freeze:
		servers.Freeze(n.t, name)
		return func() { servers.Thaw(n.t, name) }
	case kill:
		servers.Kill(n.t, name)
	default:
		servers.Stop(n.t, name)
	}
	return func() { servers.Revive(n.t) }
}
