package maintenance

import (
	"context"
	"errors"

	"github.com/hopline/hopline/services/internal/store"
)

// aloneMoving runs move while no other process moves a shard or takes a backup.
func aloneMoving(ctx context.Context, s *store.Store, move func() error) error {
	refuse := func() error { return errors.New("another process is moving a shard") }
	return withLock(ctx, s, "move", refuse, func() error { return withShardsInPlace(ctx, s, move) })
}

// withShardsInPlace makes backups and moves take turns: a move drops the tables
// that a backup is about to read, and cannot pause writes under a backup's snapshot.
func withShardsInPlace(ctx context.Context, s *store.Store, work func() error) error {
	if !onMySQL(s.Control()) {
		return work()
	}
	announced := false
	wait := func() error {
		if !announced {
			announced = true
			s.Log().Info("waiting for a backup or a shard move to finish")
		}
		return ctx.Err()
	}
	return withLock(ctx, s, "copy", wait, func() error {
		if err := s.ReloadMap(ctx); err != nil {
			return err
		}
		return work()
	})
}

// withLock runs work under a lock that ends with this process. It calls busy for
// each second that another holds the lock, and gives up if that fails.
func withLock(ctx context.Context, s *store.Store, name string, busy, work func() error) error {
	lasting, name := context.WithoutCancel(ctx), s.Control().Schema+"."+name
	return snapshot(lasting, s.Control(), func(session store.DB) error {
		for {
			var held bool
			if err := session.Get(lasting, &held, "SELECT GET_LOCK(?, 1)", name); err != nil {
				return err
			}
			if held {
				return errors.Join(work(), session.Get(lasting, &held, "SELECT RELEASE_LOCK(?)", name))
			}
			if err := busy(); err != nil {
				return err
			}
		}
	})
}
