package fault

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// reconnection is how long after a MySQL server is back a node may still be cut off from it,
// waiting for a request from before to time out.
const reconnection = 2 * time.Second

// nemesis injects faults.
type nemesis struct {
	t       *testing.T
	in      *rig.Installation
	clients *clients
	network *network
	pair    *rig.Pair
	servers map[string]*rig.Servers // by the name of each server
	disks   disks
	clocks  clocks

	reviving sync.Mutex
}

// cure ends a fault.
type cure func(testing.TB)

// newNemesis starts a cluster on servers of its own, with the disks and clocks that the rounds need.
func newNemesis(t *testing.T, rounds []round) *nemesis {
	n, faults := &nemesis{t: t, network: newNetwork(t), disks: disks{}}, faultsOf(rounds)
	servers := n.startServers(slices.Contains(faults, fault{fullDisk, "mysql1"}))
	n.in = rig.Start(t, rig.Cluster, rig.On(servers), rig.CreatorsThrough(n.network.route), rig.Stopped(), rig.Flags(
		"--shards", "16", "--mysql-replicas", n.pair.ReplicaDSN+",-", "--trusted-proxies", "127.0.0.1", "--webhook-networks", "127.0.0.1"))
	for _, p := range n.in.Processes {
		if slices.Contains(faults, fault{fullDisk, p.Name}) {
			n.disks.give(t, p)
		}
	}
	if slices.ContainsFunc(faults, fault.movesClock) {
		n.clocks = newClocks(t, n.in)
	}
	n.in.Start(t)
	if n.clocks != "" {
		n.clocks.wantEffect(t, n.in)
	}
	return n
}

// startServers returns servers whose addresses are those of their proxies. Only mysql0 has a
// replica and a binary log, on which MariaDB would wait a whole minute for room.
func (n *nemesis) startServers(smallDisk bool) *rig.Servers {
	broker := rig.FreeAddr(n.t)
	args := [][]string{{"mysql0", "redis", "kafka", "--kafka-via", broker, "--binlog"}, {"mysql0", "--binlog"}, {"mysql1"}}
	if smallDisk {
		args[2] = append(args[2], "--mysqld", n.disks.mysqld(n.t, "mysql1"))
	}
	started := make([]*rig.Servers, len(args))
	together(n.t, len(args), func(t testing.TB, i int) { started[i] = rig.StartServers(t, args[i]...) })
	servers, replica, second := started[0], started[1], started[2]
	n.servers = map[string]*rig.Servers{"mysql0": servers, "redis": servers, "kafka": servers, "mysql1": second}

	n.network.listen("kafka", broker, servers.Kafka)
	n.pair = rig.Replicate(n.t, servers.Addr(n.t, "mysql0"), replica.Addr(n.t, "mysql0"))
	n.pair.ReplicaDSN = n.network.through("replica0", n.pair.ReplicaDSN)
	servers.Kafka, servers.Redis = broker, n.network.through("redis", servers.Redis)
	servers.MySQL = []string{n.network.through("mysql0", n.pair.DSN), n.network.through("mysql1", second.MySQL[0])}
	return servers
}

// play injects a round's faults at once, holds them, and returns when everything is ready again.
// After an outage of MySQL that is when a stale answer would again show.
func (n *nemesis) play(r round) {
	span, cures := Span{Start: n.clients.now()}, make([]cure, len(r.faults))
	together(n.t, len(cures), func(t testing.TB, i int) { cures[i] = n.inject(t, r.faults[i], r) })
	time.Sleep(r.hold)
	held := n.clients.now()
	end := func(ofMachine bool) {
		together(n.t, len(cures), func(t testing.TB, i int) {
			if r.faults[i].hitsMachine() == ofMachine {
				cures[i](t)
			}
		})
	}
	end(false)
	healed := n.clients.now()
	n.in.Start(n.t)
	end(true)
	span.End = n.clients.now()
	n.t.Logf("%v, cured %.1f-%.1f s: %v", span, held.Seconds(), healed.Seconds(), r)
	if slices.ContainsFunc(r.faults, fault.hitsMySQL) {
		n.clients.recordOutage(Span{span.Start, healed + reconnection})
		time.Sleep(healed + reconnection + Freshness - span.End)
	}
}

func (n *nemesis) inject(t testing.TB, f fault, r round) cure {
	switch f.harm {
	case cut:
		return n.network.cut(f.target)
	case mute:
		return n.network.mute(t, f.target)
	case delay:
		return n.network.delay(t, f.target)
	case clockAhead:
		return n.clocks.jump(t, f.target, r.jump)
	case clockBehind:
		return n.clocks.jump(t, f.target, -r.jump)
	case switchover:
		n.switchPrimary(t)
		return func(t testing.TB) {
			n.switchPrimary(t)
			n.pair.Resume(t)
		}
	case goBack:
		n.pair.Lag(t)
		time.Sleep(Freshness)
		failBack := n.pair.FailOver(t)
		return func(t testing.TB) {
			failBack()
			n.pair.Resume(t)
		}
	}
	if servers := n.servers[f.target]; servers != nil {
		return n.harmServer(t, f, r, servers)
	}
	i := slices.IndexFunc(n.in.Processes, func(p *rig.Process) bool { return p.Name == f.target })
	return n.harmProcess(t, f, r, n.in.Processes[i])
}

// switchPrimary allows stale answers only around the switch itself.
func (n *nemesis) switchPrimary(t testing.TB) {
	start := n.clients.now()
	n.pair.Switch(t)
	n.clients.recordOutage(Span{start, n.clients.now() + reconnection})
}

// harmProcess leaves a process that has ended for play to start, once the servers are back.
func (n *nemesis) harmProcess(t testing.TB, f fault, r round, p *rig.Process) cure {
	switch f.harm {
	case fullDisk:
		return n.fillDisk(t, p, r)
	case freeze:
		p.Freeze(t)
		return p.Thaw
	case kill:
		p.Kill()
		return func(testing.TB) {}
	}
	// A process may wait for a silent server before it ends, and would hold that fault meanwhile.
	return meanwhile(t, p.Stop)
}

// fillDisk lets only a node that starts on the full disk drop clicks, as many as it counts.
// One that runs has reserved room for far more than a round's.
func (n *nemesis) fillDisk(t testing.TB, p *rig.Process, r round) cure {
	start, free := n.clients.now(), n.disks.fill(t, p.Name, r.hold)
	restarts := slices.Contains(r.faults, fault{kill, p.Name}) || slices.Contains(r.faults, fault{restart, p.Name})
	if !restarts || !slices.Contains(n.in.Redirects, p) {
		return free
	}
	return func(t testing.TB) {
		time.Sleep(calm)
		free(t)
		time.Sleep(calm)
		count := int(p.Metric(t, "hopline_spool_dropped_total", "reason=disk"))
		t.Logf("%s started on a full disk, and dropped %d clicks", p.Name, count)
		n.clients.recordDrop(Drop{Span{start, n.clients.now()}, p.Name, count})
	}
}

func (n *nemesis) harmServer(t testing.TB, f fault, r round, servers *rig.Servers) cure {
	revive := func(t testing.TB) {
		n.reviving.Lock()
		defer n.reviving.Unlock()
		servers.Revive(t)
	}
	switch f.harm {
	case fullDisk:
		free := n.disks.fill(t, f.target, r.hold)
		return func(t testing.TB) {
			free(t)
			revive(t) // InnoDB gives up when some of its files cannot grow
		}
	case freeze:
		servers.Freeze(t, f.target)
		return func(t testing.TB) { servers.Thaw(t, f.target) }
	case kill:
		servers.Kill(t, f.target)
	default:
		servers.Stop(t, f.target)
	}
	return revive
}

// aside is the test as another goroutine sees it: a fatal error ends only that goroutine.
type aside struct {
	testing.TB
	ended bool
}

func (a *aside) Fatal(args ...any) { a.Fatalf("%s", fmt.Sprint(args...)) }

func (a *aside) Fatalf(format string, args ...any) {
	a.Helper()
	a.Errorf(format, args...)
	a.ended = true
	runtime.Goexit()
}

// meanwhile begins a job, and returns what waits for it and passes on a fatal error.
func meanwhile(t testing.TB, job func(testing.TB)) (await func(testing.TB)) {
	var running sync.WaitGroup
	own := &aside{TB: t}
	running.Go(func() { job(own) })
	t.Cleanup(running.Wait)
	return func(t testing.TB) {
		if running.Wait(); own.ended {
			t.Fatal("a step has failed")
		}
	}
}

// together runs n jobs at once, and then ends the test if any had a fatal error.
func together(t testing.TB, n int, job func(t testing.TB, i int)) {
	t.Helper()
	var running sync.WaitGroup
	asides := make([]aside, n)
	for i := range asides {
		asides[i].TB = t
		running.Go(func() { job(&asides[i], i) })
	}
	running.Wait()
	if slices.ContainsFunc(asides, func(a aside) bool { return a.ended }) {
		t.Fatal("a step has failed")
	}
}
