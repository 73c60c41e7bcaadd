package stats

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

const (
	// FeedBurst is the most clicks that one Next returns. A feed is for
	// watching, so when more arrive it gives the newest.
	FeedBurst = 100

	feedPoll = 400 * time.Millisecond
	feedIdle = 10 * time.Second
	// feedAge keeps a backlog that is being caught up with out of the feed.
	feedAge = time.Minute
)

// Feed yields clicks as they are stored. It reads the database, so it sees
// those of every node. It is not safe for concurrent use.
type Feed struct {
	service *Service
	target  target
	seen    map[int]int64 // the Seq reached, by shard
	release func()
}

// Watch opens a Feed of the clicks that are stored from now on. The caller must
// close it, and should do so within minutes, because permission is checked
// only here.
func (s *Service) Watch(ctx context.Context, actor account.Actor, scope Scope) (*Feed, error) {
	t, err := s.resolve(ctx, actor, scope)
	if err != nil {
		return nil, err
	}
	f := &Feed{service: s, target: t, seen: map[int]int64{}}
	if _, err := f.advance(ctx, 0); err != nil {
		return nil, err
	}
	if f.release, err = s.feeds.Take(actor.WorkspaceID); err != nil {
		return nil, err
	}
	return f, nil
}

// Close frees the feed's place.
func (f *Feed) Close() { f.release() }

// Next waits for clicks and returns them, oldest first. After ten quiet seconds
// it returns none, so that the caller can see whether anyone still listens.
func (f *Feed) Next(ctx context.Context) ([]Click, error) {
	for range feedIdle / feedPoll {
		if !wait.For(ctx, feedPoll) {
			return nil, ctx.Err()
		}
		rows, err := f.poll(ctx)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			if err := account.Recheck(ctx); err != nil {
				return nil, err
			}
			slices.Reverse(rows)
			return f.target.describe(ctx, rows, time.UTC)
		}
	}
	return nil, nil
}

func (f *Feed) poll(ctx context.Context) (rows []clickdb.Row, err error) {
	// A workspace can gain a shard, and a shard can move.
	t := &f.target
	if t.view = f.service.directory.Current(); t.GroupID != 0 {
		t.shards[0] = f.service.store.Shard(t.shards[0].Index)
	} else if t.shards, err = t.view.Shards(ctx, t.WorkspaceID); err != nil {
		return nil, err
	}
	return f.advance(ctx, FeedBurst)
}

// advance moves to the end of the log, and returns at most limit of the rows that
// it passed, newest first. A quiet shard costs one query.
func (f *Feed) advance(ctx context.Context, limit int) (rows []clickdb.Row, err error) {
	type progress struct {
		shard int
		seq   int64
		rows  []clickdb.Row
	}
	recent := clickdb.Span{From: time.Now().Add(-feedAge).UnixMilli(), To: clickdb.AllTime().To}
	shards, err := gather(ctx, f.target.shards, func(ctx context.Context, db store.DB) (progress, error) {
		head, err := clickdb.HeadOf(ctx, db, f.target.Scope)
		seen := f.seen[db.Index]
		if err != nil || head.Seq <= seen {
			return progress{shard: db.Index, seq: seen}, err
		}
		added := clickdb.Filter{Span: recent, AfterSeq: seen, ThroughSeq: head.Seq}
		rows, err := clickdb.Newest(ctx, db, f.target.Scope, added, int(min(int64(limit), head.Seq-seen)))
		return progress{db.Index, head.Seq, rows}, err
	})
	for _, p := range shards {
		rows, f.seen[p.shard] = append(rows, p.rows...), p.seq
	}
	return newest(rows, limit), err
}
