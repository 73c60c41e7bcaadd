package maintenance

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

const (
	linkCounter = "link"
	// floorCounter is where a counter starts when it is first used.
	floorCounter  = "floor"
	replayCounter = "click_replay"

	// numbersPerMilli is more than any counter gives out in the long run.
	numbersPerMilli = 100
	// clockError allows for machines that disagree on the time, and for numbers
	// that were leased and not yet used.
	clockError = time.Minute
)

// noteLoss records that the data has gone back in time. Nobody knows which
// numbers were given out in the time that was lost, so every counter skips all
// that could have been. The skip grows with that time, so that restoring one
// backup again later also clears what the first restore went on to give out.
func noteLoss(ctx context.Context, tx store.DB, lost time.Duration) error {
	if _, err := tx.Insert(ctx, "counters", "name, taken", []any{floorCounter, 0, replayCounter, 0}, tx.KeepExisting("name")); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "UPDATE $.counters SET taken = taken + ?", lost.Milliseconds()*numbersPerMilli); err != nil {
		return err
	}
	// Both must differ from every value that a process or Kafka may remember.
	now := time.Now().UnixMilli()
	if _, err := tx.Exec(ctx, "UPDATE $.counters SET taken = ? WHERE name = ?", now, replayCounter); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, "UPDATE $.installation SET version = ? WHERE version < ?", now, now)
	return err
}

// LastLoss returns when the data was last restored or recovered, in Unix
// milliseconds, or zero. Clicks that were stored before then may be missing.
func LastLoss(ctx context.Context, s *store.Store) (at int64, err error) {
	err = s.Control().Get(ctx, &at, "SELECT COALESCE(MAX(taken), 0) FROM $.counters WHERE name = ?", replayCounter)
	return at, err
}
