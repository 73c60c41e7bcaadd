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
	faultCount = flag.Int("faults", 26, "how many faults TestPromisesHoldUnderFaults injects")
	seed       = flag.Uint64("seed", 1, "decides the faults and the clients' choices")
	onlyHarms  = flag.String("only", "", "inject only these kinds of fault, such as switchover,go-back")
	moveClocks = flag.Bool("clocks", false, "also move the clocks of processes, which takes a build of its own")
)

// calm is the time between rounds.
const calm = 700 * time.Millisecond

func TestMain(m *testing.M) { rig.Main(m) }

func TestPromisesHoldUnderFaults(t *testing.T) {
	canMount := rig.CanMount(t)
	if !canMount {
		t.Log("no disk is filled, because this system does not let a user namespace mount a file system")
	}
	rounds := plan(*seed, *faultCount, func(f fault) bool {
		return (*onlyHarms == "" || slices.Contains(strings.Split(*onlyHarms, ","), string(f.harm))) &&
			(*moveClocks || !f.movesClock()) && (canMount || f.harm != fullDisk)
	})
	if len(rounds) == 0 {
		t.Fatalf("the flags leave no fault to inject: -only %q, -clocks=%v", *onlyHarms, *moveClocks)
	}
	t.Logf("-seed %d -faults %d", *seed, *faultCount)
	n := newNemesis(t, rounds)
	c := newClients(t, n.in)
	n.clients = c
	// The webhook is there before the first event.
	feed := newFollower(c)
	mail, shop, uploads := newMailer(c, len(rounds)), newShop(c), newUploader(c, *seed)

	stop, stopMail := c.start(*seed, n.in.Consoles, n.in.Redirects, append(shop.tills(), feed.client())...), mail.start(*seed)
	for _, r := range rounds {
		time.Sleep(calm)
		uploads.begin()
		n.play(r)
	}
	stopMail()
	time.Sleep(Freshness + calm)
	stop()
	played := c.now()

	// The checkers read lists, which must not lag.
	n.network.cut("replica0")
	history := c.finish()
	wantPromisesKept(t, history)
	sends, sales := uploads.finish(), shop.finish()
	mail.finish()
	events := feed.finish(history, sends, sales)
	uploads.openSome(sends)
	if !c.fromRuns.Load() {
		t.Error("no link of the send was served from a loaded run")
	}

	harms := map[harm]int{}
	for _, f := range faultsOf(rounds) {
		harms[f.harm]++
	}
	t.Logf("summary: seed %d, %d faults in %.0f s %v; %d writes, %d visits, %d campaigns of %d rows, %d mailing requests, "+
		"%d conversions, %d refunds, %d events, %d deliveries; checked in %.0f s",
		*seed, *faultCount, played.Seconds(), harms, len(history.Writes), len(history.Visits), len(sends.Campaigns), uploadRows, len(mail.Opens),
		len(sales.Listed), sales.refunds(), len(events.Events), len(events.Deliveries), (c.now() - played).Seconds())
}

// wantNone fails the test on any violation, and shows a few of each breach.
func wantNone(t *testing.T, found []Violation) {
	t.Helper()
	const examples = 5
	byBreach := map[Breach]int{}
	for _, violation := range found {
		if byBreach[violation.Breach]++; byBreach[violation.Breach] <= examples {
			t.Error(violation)
		}
	}
	if len(byBreach) > 0 {
		t.Errorf("violations: %v", byBreach)
	}
}

// doctored is a way to spoil a lawful record, and what a checker must then find.
type doctored[T any] struct {
	want  Breach
	spoil func(*T)
}

func wantCaught[T any](t *testing.T, check func(T) []Violation, lawful func() T, cases map[string]doctored[T]) {
	t.Helper()
	if found := check(lawful()); len(found) > 0 {
		t.Errorf("a lawful record has %v", found)
	}
	for name, c := range cases {
		record := lawful()
		c.spoil(&record)
		if found := check(record); !slices.ContainsFunc(found, func(v Violation) bool { return v.Breach == c.want }) {
			t.Errorf("%s: found %v; want a %s", name, found, c.want)
		}
	}
}
