package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

const (
	// A process that has missed four reports has stopped.
	stoppedAfter = 20 * time.Second
	// An older report is of a stopped process, however wrong its clock.
	reportLifetime = 15 * time.Minute
)

// upgrade brings an installation that holds data to SchemaVersion. It changes
// nothing until all of it can be reached and the older writers have stopped.
func (s *Store) upgrade(ctx context.Context) error {
	if err := s.load(ctx); err != nil {
		return err
	}
	for _, shard := range s.Shards() {
		if _, err := s.verifyShard(ctx, shard); err != nil {
			return err
		}
		if err := refuseMoving(ctx, shard); err != nil {
			return err
		}
	}
	if err := s.waitForWriters(ctx); err != nil {
		return err
	}
	s.cfg.Log.Info("upgrading the stored data; this can be interrupted and started again", "version", SchemaVersion)
	if err := (Migration{Schemas: s.Schemas(), Version: SchemaVersion}).Run(ctx); err != nil {
		return err
	}
	s.cfg.Log.Info("upgraded the stored data", "version", SchemaVersion)
	return s.markReady(ctx)
}

// refuseMoving finds the triggers by which a move stops writes to a shard.
func refuseMoving(ctx context.Context, shard DB) error {
	if !shard.Server.mysql {
		return nil
	}
	var moving bool
	err := shard.Get(ctx, &moving, "SELECT COUNT(*) > 0 FROM information_schema.triggers WHERE trigger_schema = ? AND trigger_name LIKE 'being_moved%'", shard.Schema)
	if err != nil || !moving {
		return err
	}
	return fmt.Errorf("%s is being moved: finish 'hopline shard move' with the version that began it, and then upgrade", shard)
}

// waitForWriters returns once only redirect nodes run, since an older program's
// writes would erase fields that it does not know. A process that was killed
// leaves its report behind, and clocks differ, so the sign of life is that the
// report changes.
func (s *Store) waitForWriters(ctx context.Context) error {
	firstSeen := map[processReport]time.Time{}
	var announced time.Time
	for {
		reports, err := s.writerReports(ctx)
		if err != nil {
			return fmt.Errorf("looking for running processes: %w", err)
		}
		var running []string
		for _, report := range reports {
			if firstSeen[report].IsZero() {
				firstSeen[report] = time.Now()
			}
			if time.Since(firstSeen[report]) < stoppedAfter {
				running = append(running, report.Process)
			}
		}
		if len(running) == 0 {
			return nil
		}
		if time.Since(announced) > time.Minute {
			announced = time.Now()
			s.cfg.Log.Warn("waiting to upgrade the stored data: stop these creator, console and analytics processes", "processes", running)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %v to stop: %w", running, ctx.Err())
		case <-time.After(250 * time.Millisecond):
		}
	}
}

type processReport struct {
	Process string `db:"process"`
	At      int64  `db:"reported_at"`
	Report  string `db:"report"`
}

// writerReports returns the recent reports of all but redirect nodes.
func (s *Store) writerReports(ctx context.Context) (reports []processReport, err error) {
	err = s.control.Select(ctx, &reports, "SELECT process, reported_at, report FROM $.process_reports WHERE reported_at > ? ORDER BY process",
		time.Now().Add(-reportLifetime).UnixMilli())
	return slices.DeleteFunc(reports, func(r processReport) bool {
		var report struct{ Roles []string }
		return json.Unmarshal([]byte(r.Report), &report) == nil && slices.Equal(report.Roles, []string{"redirect"})
	}), err
}
