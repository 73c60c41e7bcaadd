package fault

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// harm is something that is done to a process or a server.
type harm string

const (
	kill    harm = "kill"
	freeze  harm = "freeze"
	restart harm = "restart"
	cut     harm = "cut"
	mute    harm = "mute"
	delay   harm = "delay"
	// switchover promotes the replica, and later the old primary again.
	switchover harm = "switchover"
	// goBack sends new connections to a replica that is behind, for a while. The
	// checker accepts no lost write, so the server that has them all returns.
	goBack harm = "go-back"
)

type fault struct {
	harm   harm
	target string
}

func (f fault) String() string { return string(f.harm) + " " + f.target }

// hitsMySQL reports whether nodes may be cut off for as long as the fault holds.
func (f fault) hitsMySQL() bool { return strings.HasPrefix(f.target, "mysql") && f.harm != switchover }

// round is faults that hold at the same time.
type round struct {
	faults []fault
	hold   time.Duration
}

// catalogue lists every fault, by the part of the cluster that it hits.
func catalogue() [][]fault {
	part := func(harms []harm, targets ...string) (faults []fault) {
		for _, target := range targets {
			for _, h := range harms {
				faults = append(faults, fault{h, target})
			}
		}
		return faults
	}
	all := []harm{kill, freeze, restart, cut, mute, delay}
	unproxied := all[:3]
	return [][]fault{
		part(all, "creator0", "creator1"),
		part(unproxied, "redirect0", "redirect1"),
		part(unproxied, "analytics0", "analytics1"),
		part(unproxied, "console0", "console1"),
		part(append([]harm{switchover, goBack}, all...), "mysql0"), part(all, "mysql1"), part([]harm{cut, mute, delay}, "replica0"),
		part(all, "redis"), part(all, "kafka"),
	}
}

// plan draws n faults. The parts take turns, and each goes through all its faults before it
// repeats one, so that a short run hits every part and a long one tries everything.
func plan(seed uint64, n int) (rounds []round) {
	random := rand.New(rand.NewPCG(seed, 2))
	parts := catalogue()
	left := make([][]fault, len(parts))
	for n > 0 {
		var turn []fault
		for _, i := range random.Perm(len(parts)) {
			if len(left[i]) == 0 {
				left[i] = slices.Clone(parts[i])
			}
			k := random.IntN(len(left[i]))
			turn = append(turn, left[i][k])
			left[i] = slices.Delete(left[i], k, k+1)
		}
		for len(turn) > 0 && n > 0 {
			size := min(1+random.IntN(3), len(turn), n)
			rounds = append(rounds, round{turn[:size], drawHold(random)})
			turn, n = turn[size:], n-size
		}
	}
	return rounds
}

// only returns rounds with just the faults of some harms.
func only(harms []string, rounds []round) (kept []round) {
	for _, r := range rounds {
		r.faults = slices.DeleteFunc(slices.Clone(r.faults), func(f fault) bool { return !slices.Contains(harms, string(f.harm)) })
		if len(r.faults) > 0 {
			kept = append(kept, r)
		}
	}
	return kept
}

// drawHold is usually short, and now and then outlasts every timeout and Kafka's sessions.
func drawHold(random *rand.Rand) time.Duration {
	if random.IntN(8) == 0 {
		return 12 * time.Second
	}
	return time.Duration(500+random.IntN(3000)) * time.Millisecond
}

func TestPlanFollowsTheSeedAndTriesEveryFault(t *testing.T) {
	rounds := plan(7, 200)
	if !reflect.DeepEqual(rounds, plan(7, 200)) || reflect.DeepEqual(rounds, plan(8, 200)) {
		t.Error("the seed does not decide the plan")
	}
	var drawn []fault
	for _, r := range rounds {
		drawn = append(drawn, r.faults...)
	}
	if len(drawn) != 200 {
		t.Errorf("drew %d faults; want 200", len(drawn))
	}
	for _, f := range slices.Concat(catalogue()...) {
		if !slices.Contains(drawn, f) {
			t.Errorf("200 faults do not include %v", f)
		}
	}
}
