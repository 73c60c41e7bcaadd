package fault

import (
	"fmt"
	"math"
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
	// fullDisk leaves no room where a process or a server keeps its data.
	fullDisk harm = "full-disk"
	// clockAhead and clockBehind set the clock of one process, and later set it right.
	clockAhead  harm = "clock-ahead"
	clockBehind harm = "clock-behind"
)

type fault struct {
	harm   harm
	target string
}

func (f fault) String() string { return string(f.harm) + " " + f.target }

// hitsMySQL reports whether nodes may be cut off for as long as the fault holds.
func (f fault) hitsMySQL() bool { return strings.HasPrefix(f.target, "mysql") && f.harm != switchover }

func (f fault) movesClock() bool { return f.harm == clockAhead || f.harm == clockBehind }

// hitsMachine reports whether the fault lasts through a restart of its process in the same round.
func (f fault) hitsMachine() bool { return f.movesClock() || f.harm == fullDisk && !f.hitsMySQL() }

// round is faults that hold at the same time.
type round struct {
	faults []fault
	hold   time.Duration
	jump   time.Duration // of its clocks
}

func (r round) String() string {
	if slices.ContainsFunc(r.faults, fault.movesClock) {
		return fmt.Sprint(r.faults, " for ", r.hold, ", clocks by ", r.jump)
	}
	return fmt.Sprint(r.faults, " for ", r.hold)
}

func faultsOf(rounds []round) (all []fault) {
	for _, r := range rounds {
		all = append(all, r.faults...)
	}
	return all
}

// catalogue lists every fault, by the part of the cluster that it hits. A round hits a part only once.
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
	unproxied, jumps := all[:3], []harm{clockAhead, clockBehind}
	return [][]fault{
		part(all, "creator0"), part(all, "creator1"),
		part(unproxied, "redirect0"), part(unproxied, "redirect1"),
		part(unproxied, "console0"), part(unproxied, "console1"),
		part(unproxied, "analytics0", "analytics1"),
		// What is listed twice comes twice as often.
		part(append([]harm{switchover, switchover, goBack}, all...), "mysql0"), part(append([]harm{fullDisk, fullDisk}, all...), "mysql1"),
		part([]harm{cut, mute, delay}, "replica0"), part(all, "redis"), part(all, "kafka"),
		part([]harm{fullDisk}, "redirect0", "redirect1", "console0", "analytics0", "creator0"),
		part(jumps, "creator0", "creator1", "console0", "console1"), part(jumps, "redirect0", "redirect1", "analytics0", "analytics1"),
	}
}

// plan draws n of the wanted faults. The parts take turns, and each goes through all its faults
// before it repeats one, so that a short run hits every part and a long one tries everything.
func plan(seed uint64, n int, wanted func(fault) bool) (rounds []round) {
	random := rand.New(rand.NewPCG(seed, 2))
	var parts [][]fault
	for _, part := range catalogue() {
		if part = slices.DeleteFunc(part, func(f fault) bool { return !wanted(f) }); len(part) > 0 {
			parts = append(parts, part)
		}
	}
	left := make([][]fault, len(parts))
	for n > 0 && len(parts) > 0 {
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
			size := 3 + random.IntN(4)
			if size > len(turn)-3 {
				size = len(turn)
			}
			size = min(size, n)
			rounds = append(rounds, round{turn[:size], drawHold(random), drawJump(random)})
			turn, n = turn[size:], n-size
		}
	}
	return rounds
}

// drawJump is from a second to eight hours, with each order of magnitude as likely.
func drawJump(random *rand.Rand) time.Duration {
	return time.Duration(math.Pow((8*time.Hour).Seconds(), random.Float64())) * time.Second
}

// drawHold is usually short, and now and then outlasts every timeout and Kafka's sessions.
func drawHold(random *rand.Rand) time.Duration {
	if random.IntN(8) == 0 {
		return 12 * time.Second
	}
	return time.Duration(500+random.IntN(3000)) * time.Millisecond
}

func TestPlanFollowsTheSeedAndTriesEveryFault(t *testing.T) {
	all := func(fault) bool { return true }
	rounds := plan(7, 200, all)
	if !reflect.DeepEqual(rounds, plan(7, 200, all)) || reflect.DeepEqual(rounds, plan(8, 200, all)) {
		t.Error("the seed does not decide the plan")
	}
	drawn := faultsOf(rounds)
	if len(drawn) != 200 {
		t.Errorf("drew %d faults; want 200", len(drawn))
	}
	for _, f := range slices.Concat(catalogue()...) {
		if !slices.Contains(drawn, f) {
			t.Errorf("200 faults do not include %v", f)
		}
	}
}
