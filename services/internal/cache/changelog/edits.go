package changelog

import (
	"context"
	"sync/atomic"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	// totalFences is shared among the shards.
	totalFences = 1 << 18
	// replayedEdits is how far back a follower reads when it starts, so that
	// it can vouch for what other nodes put in Redis before then.
	replayedEdits = 10_000
)

// Stamp is a position in a shard's edit log. A copy of a link is stamped with a
// position that was known before its row was read, so it reflects every edit up
// to there.
type Stamp struct {
	Shard    int
	Epoch    int64
	Position int64
}

// edits is what a follower knows of one epoch of one edit log.
//
// It keeps no list of edits. Each subject hashes to a fence, which holds the
// position of the last edit of any subject that shares it. A shared fence can
// only make a good copy be read again, never let an old one through, and the
// memory is fixed.
type edits struct {
	epoch  int64
	floor  int64 // nothing is known of the edits up to here
	known  atomic.Int64
	fences []atomic.Int64
}

func (e *edits) fence(subject uint64) *atomic.Int64 {
	return &e.fences[(subject>>32)*uint64(len(e.fences))>>32]
}

// Stamp returns the stamp for a row of a shard that is about to be read.
func (f *Follower) Stamp(index int) Stamp {
	e := f.shards[index].edits.Load()
	// A server that has gone back in time lacks edits that the follower knows of.
	if e == nil || f.cfg.Store.Shard(index).Held() != nil {
		return Stamp{Shard: index}
	}
	return Stamp{Shard: index, Epoch: e.epoch, Position: e.known.Load()}
}

// Admits reports whether a copy of a link reflects every edit that the follower
// knows of, given the hashes of its key and its group. See Age for how recent
// that knowledge is.
func (f *Follower) Admits(stamp Stamp, keyHash, groupHash uint64) bool {
	_, ok := f.Renew(stamp, keyHash, groupHash)
	return ok
}

// Renew reports whether a copy reflects every known edit of some subjects. If it
// does, it is as good as one read now, and the stamp for that is returned.
func (f *Follower) Renew(stamp Stamp, subjects ...uint64) (Stamp, bool) {
	if stamp.Shard < 0 || stamp.Shard >= len(f.shards) {
		return stamp, false
	}
	e := f.shards[stamp.Shard].edits.Load()
	if e == nil || stamp.Epoch != e.epoch || stamp.Position < e.floor {
		return stamp, false
	}
	known := e.known.Load() // first, since it is raised after the fences
	for _, subject := range subjects {
		if stamp.Position < e.fence(subject).Load() {
			return stamp, false
		}
	}
	stamp.Position = max(stamp.Position, known)
	return stamp, true
}

func (f *Follower) followEdits(ctx context.Context, db store.DB, head linkdb.Head) error {
	s := f.shards[db.Index]
	e := s.edits.Load()
	startAt := func(floor int64) *edits {
		fresh := &edits{epoch: head.Epoch, floor: floor, fences: make([]atomic.Int64, totalFences/len(f.shards))}
		fresh.known.Store(floor)
		return fresh
	}
	// Starting again raises the floor or changes the epoch, which drops every
	// copy that the missed edits might cover.
	if e == nil || e.epoch != head.Epoch || head.Edits < e.known.Load() || head.Edits-e.known.Load() > replayedEdits {
		e = startAt(max(head.Edits-replayedEdits, 0))
	}
	if known := e.known.Load(); known < head.Edits {
		list, err := linkdb.Edits(ctx, db, known, head.Edits)
		if err != nil {
			return err
		}
		if int64(len(list)) != head.Edits-known {
			e, list = startAt(head.Edits), nil
		}
		for _, edit := range list {
			e.fence(edit.Subject).Store(edit.Position)
		}
		e.known.Store(head.Edits)
	}
	s.edits.Store(e)
	return nil
}
