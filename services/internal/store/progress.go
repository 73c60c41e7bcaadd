package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// reportEvery is the time between two lines on an upgrade in the log.
const reportEvery = 2 * time.Second

// UpgradeStatus says how far a migration of stored data has come. Its zero value is ready for use.
type UpgradeStatus struct {
	mu          sync.Mutex // guards the fields
	step, steps int        // from 1; zero while no migration runs
	doing       string
	done, rows  int64 // of a backfill, in all schemas
}

// String is empty unless a migration runs.
func (u *UpgradeStatus) String() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.step == 0 {
		return ""
	}
	text := fmt.Sprintf("step %d of %d, %s", u.step, u.steps, u.doing)
	if u.rows > 0 {
		text += fmt.Sprintf(", %d%% of %d rows", 100*min(u.done, u.rows)/u.rows, u.rows)
	}
	return text
}

// report logs the status, until stop is called.
func (u *UpgradeStatus) report(log *slog.Logger, files []stepFile) (stop func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.steps = 0
	for _, file := range files {
		u.steps += len(file.steps)
	}
	began, ticker, stopped := time.Now(), time.NewTicker(reportEvery), make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				log.Info("upgrading the stored data", "at", u.String(), "elapsed", time.Since(began).Round(time.Second))
			}
		}
	}()
	return func() {
		stopped <- struct{}{}
		u.mu.Lock()
		defer u.mu.Unlock()
		u.step = 0
	}
}

func (u *UpgradeStatus) begin(s step) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.step, u.doing, u.done, u.rows = u.step+1, s.String(), 0, 0
}

func (u *UpgradeStatus) advance(rows int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.done += int64(rows)
}

// measure counts the rows of a backfill, and those that an earlier run has
// filled. A schema that has finished the step counts for neither.
func (u *UpgradeStatus) measure(ctx context.Context, schemas []DB, version int, s step, table string) error {
	return eachSchema(schemas, func(db DB) error {
		at, err := db.progress(ctx, version, "")
		if err != nil || at.FinishedStep >= s.id {
			return err
		}
		var rows, left int64
		db.untimed = true
		err = db.Tx(ctx, func(tx DB) error {
			err := tx.Get(ctx, &rows, "SELECT COUNT(*) FROM $."+table)
			if left = rows; err != nil || at.SliceEnd == nil {
				return err
			}
			rest, err := tx.restAfter(ctx, table, at.SliceEnd)
			if err != nil {
				return err
			}
			condition, args := rest.Where("")
			return tx.Get(ctx, &left, "SELECT COUNT(*) FROM $."+table+" WHERE "+condition, args...)
		})
		u.mu.Lock()
		defer u.mu.Unlock()
		u.rows, u.done = u.rows+rows, u.done+rows-left
		return err
	})
}
