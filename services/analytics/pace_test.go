package analytics

import (
	"testing"
	"time"
)

func TestTransactionsGrowWhileNobodyWaits(t *testing.T) {
	var p pace
	for i, step := range []struct {
		clicks int
		each   time.Duration
		waited bool
		want   int
	}{
		{10, time.Microsecond, false, 1000},
		{1000, time.Microsecond, false, 2000},
		{2000, time.Microsecond, false, 4000},
		{300, time.Microsecond, false, 4000}, // the rest of a delivery
		{8000, time.Microsecond, false, 10_000},
		{10_000, 100 * time.Microsecond, false, 5000}, // a slow disk
		{5000, time.Microsecond, true, 1250},
		{1250, time.Microsecond, true, 1000},
		{1000, time.Second, false, 1000},
	} {
		if p.note(step.clicks, time.Duration(step.clicks)*step.each, step.waited); p.size() != step.want {
			t.Fatalf("step %d: %d clicks, want %d", i, p.size(), step.want)
		}
	}
}
