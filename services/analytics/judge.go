package analytics

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

const judgeEvery = 2 * time.Second

// RunJudge gives suspect clicks their verdicts as they fall due, until ctx ends. Any
// number of processes may run it. A server that is down holds up only its own shards.
func (w *Writer) RunJudge(ctx context.Context) error {
	var wg sync.WaitGroup
	for index := range w.cfg.Store.Shards() {
		wg.Go(func() {
			for failing := false; ctx.Err() == nil; wait.For(ctx, judgeEvery) {
				db := w.cfg.Store.Shard(index)
				err := w.judgeShard(ctx, db, db.Now())
				if err != nil && !failing && ctx.Err() == nil {
					w.cfg.Log.WarnContext(ctx, "suspect clicks will be judged later", "shard", index, "error", err)
				}
				failing = err != nil
			}
		})
	}
	wg.Wait()
	return nil
}

// Judge gives its verdict to every suspect click that is due at the time now.
func (w *Writer) Judge(ctx context.Context, now time.Time) error {
	var errs []error
	for _, db := range w.cfg.Store.Shards() {
		errs = append(errs, w.judgeShard(ctx, db, now))
	}
	return errors.Join(errs...)
}

func (w *Writer) judgeShard(ctx context.Context, db store.DB, now time.Time) error {
	ids, err := clickdb.GroupsToJudge(ctx, db, now)
	errs := []error{err}
	for _, id := range ids {
		errs = append(errs, w.judgeGroup(ctx, db, id, now))
	}
	return errors.Join(errs...)
}

func (w *Writer) judgeGroup(ctx context.Context, db store.DB, groupID int64, now time.Time) error {
	lookup, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found, err := w.homes.find(lookup, groupID)
	if err != nil {
		return err
	}
	for judged := 1; judged > 0; w.stored.Add(float64(judged)) {
		err := db.Tx(ctx, func(tx store.DB) (err error) {
			judged, err = clickdb.Judge(ctx, tx, clickdb.Scope{WorkspaceID: found.WorkspaceID, GroupID: groupID}, found.rules, now)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
