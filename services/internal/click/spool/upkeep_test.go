package spool

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
)

func TestAClickIsShippedOrSyncedWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, Config{Dir: t.TempDir(), MaxBytes: MinBytes})
		wantSyncs := func(after time.Duration, want float64, when string) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			if got := testutil.ToFloat64(s.metrics.syncs); got != want {
				t.Fatalf("%s there were %v syncs, want %v", when, got, want)
			}
		}
		for n := 0; n < 2000; n += 50 {
			record(s, n, n+50)
			wantSyncs(100*time.Millisecond, 0, "while shipping kept up")
			takeAll(t, s)
		}
		wantSyncs(time.Second, 0, "with everything shipped")
		if len(s.retired) > 0 {
			t.Errorf("%d files that are gone are still remembered", len(s.retired))
		}
		record(s, 2000, 2001)
		wantSyncs(time.Second, 1, "a second after a click that was not shipped")
		wantSyncs(time.Minute, 1, "with nothing new")
	})
}
