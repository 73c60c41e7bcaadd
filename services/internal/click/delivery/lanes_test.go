package delivery

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/spool"
)

// servers is a Sink whose lanes each take the clicks of one group. A ledger drops a
// click that comes after a later one, so any break in a lane's order shows as a loss.
type servers [3]ledger

func (s *servers) Split(_ context.Context, batches []click.Batch, _ func(int64) bool) (parts []click.Part) {
	for lane := range int64(len(s)) {
		var share []click.Batch
		for _, batch := range batches {
			for i, c := range batch.Clicks {
				if c.GroupID == lane {
					share = append(share, click.Batch{Segment: batch.Segment, First: batch.First + uint64(i), Clicks: []click.Click{c}})
				}
			}
		}
		if share != nil {
			parts = append(parts, click.Part{Lane: lane, Write: func(ctx context.Context) error { return s[lane].write(ctx, share) }})
		}
	}
	return parts
}

// bothWays runs a test on a shipper that writes to the servers itself, and on one
// that goes through Kafka. restart starts the writing end anew.
func bothWays(t *testing.T, test func(t *testing.T, s *Shipper, sink *servers, restart func())) {
	t.Parallel()
	t.Run("directly", func(t *testing.T) {
		t.Parallel()
		clicks, err := spool.Open(spool.Config{Dir: t.TempDir(), MaxBytes: 1 << 20}) // so that it takes several files
		must(t, err)
		t.Cleanup(func() { must(t, clicks.Close()) })
		sink := new(servers)
		s := newShipper(t, ShipperConfig{Spool: clicks, Sink: sink})
		stop := start(t, s.Run)
		test(t, s, sink, func() { stop(); stop = start(t, s.Run) })
		eventually(t, "an empty spool", func() bool { return clicks.Backlog() == 0 })
	})
	t.Run("through Kafka", func(t *testing.T) {
		topic, sink := newTopic(t, 2), new(servers)
		s, c := topic.shipper(), topic.consumer(sink, "")
		start(t, s.Run)
		stop := start(t, c.Run)
		test(t, s, sink, func() { stop(); stop = start(t, c.Run) })
		eventually(t, "the lag to clear", func() bool { return c.lag() == 0 && c.oldest.Load() == 0 })
		if gaps := testutil.ToFloat64(c.gaps); gaps != 0 {
			t.Errorf("%v gaps", gaps)
		}
	})
}

func recordFor(s *Shipper, clicks int, groups ...int64) {
	for range clicks {
		for _, group := range groups {
			s.spool.Record(&click.Click{At: 1, GroupID: group, UserAgent: browser})
		}
	}
}

func TestHealthyServersGoOnWhileOthersAreDownOrFrozen(t *testing.T) {
	bothWays(t, func(t *testing.T, s *Shipper, sink *servers, restart func()) {
		sink[0].down.Store(true)
		recordFor(s, 500, 0, 1, 2)
		sink[1].await(t, 500)
		restart()
		sink[2].frozen.Store(true)
		for round := 2; round <= 3; round++ {
			recordFor(s, 500, 0, 1, 2)
			sink[1].await(t, 500*round)
		}
		sink[2].frozen.Store(false)
		sink[2].await(t, 1500)
		sink[0].down.Store(false)
		recordFor(s, 1, 0, 1, 2)
		for lane := range sink {
			sink[lane].await(t, 1501)
		}
	})
}

func TestNoOrderOfOutagesLosesAClick(t *testing.T) {
	bothWays(t, func(t *testing.T, s *Shipper, sink *servers, _ func()) {
		random, sent := rand.New(rand.NewPCG(1, 2)), [len(sink)]int{}
		recordFor(s, 1, 0)
		sink[0].await(t, 1)
		sent[0]++
		for range 60 {
			sink[random.IntN(len(sink))].down.Store(random.IntN(2) == 0)
			group := random.IntN(len(sink))
			recordFor(s, 20, int64(group))
			sent[group] += 20
			time.Sleep(shipInterval / 2) // spreads the outages over many batches
		}
		for lane := range slices.All(sent[:]) {
			sink[lane].down.Store(false)
			sink[lane].await(t, sent[lane])
		}
	})
}
