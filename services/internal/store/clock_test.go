package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestAProcessWhoseClockIsWrongGoesByItsServers(t *testing.T) {
	for _, skew := range []time.Duration{-5 * time.Hour, time.Hour} {
		cfg, theirs := storetest.MySQL(t), time.Now().Add(skew)
		// This variable stops the clock of a session.
		separator := map[bool]string{false: "?", true: "&"}[strings.Contains(cfg.MySQL[0], "?")]
		cfg.MySQL = []string{fmt.Sprint(cfg.MySQL[0], separator, "timestamp=", theirs.Unix())}
		db := watched(t, cfg).Shard(1)
		must(t, look(t, db))
		if now := db.Now(); now.Sub(theirs).Abs() > time.Minute {
			t.Errorf("the server has %v, and the process goes by %v", theirs, now)
		}
		if early := time.Until(db.SweepTime()); (early - min(skew, 0)).Abs() > time.Minute {
			t.Errorf("with a skew of %v, sweeps are %v ahead", skew, early)
		}
	}
}
