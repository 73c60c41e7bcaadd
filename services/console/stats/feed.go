package stats

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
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
	service   *Service
	target    target
	workspace int64           // non-zero if the scope is a whole workspace, which can gain groups
	seen      map[int64]int64 // the Seq reached, by group
	release   func()
}

// Watch opens a Feed of the clicks that are stored from now on. The caller must
// close it, and should do so within minutes, because permission is checked
// only here.
func (s *Service) Watch(ctx context.Context, actor account.Actor, scope Scope) (*Feed, error) {
	t, err := s.resolve(ctx, actor, scope)
	if err != nil {
		return nil, err
	}
	sources, err := s.sources(ctx, t.groups)
	if err != nil {
		return nil, err
	}
	f := &Feed{service: s, target: t, seen: seqs(sources)}
	if scope.Code == "" && scope.GroupID == 0 {
		f.workspace = actor.WorkspaceID
	}
	if f.release, err = s.feeds.Take(actor.WorkspaceID); err != nil {
		return nil, err
	}
	return f, nil
}

func seqs(sources []source) map[int64]int64 {
	seqs := make(map[int64]int64, len(sources))
	for _, src := range sources {
		seqs[src.GroupID] = src.Seq
	}
	return seqs
}

// Close frees the feed's place.
func (f *Feed) Close() { f.release() }

// Next waits for clicks and returns them, oldest first. After ten quiet seconds
// it returns none, so that the caller can see whether anyone still listens.
func (f *Feed) Next(ctx context.Context) ([]Click, error) {
	for range feedIdle / feedPoll {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(feedPoll):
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
			return f.service.describe(ctx, f.target, rows, time.UTC)
		}
	}
	return nil, nil
}

func (f *Feed) poll(ctx context.Context) (rows []clickdb.Row, err error) {
	if f.target.view = f.service.directory.Current(); f.workspace != 0 {
		if f.target.groups, err = f.target.view.Groups(ctx, f.workspace); err != nil {
			return nil, err
		}
	}
	sources, err := f.service.sources(ctx, f.target.groups)
	if err != nil {
		return nil, err
	}
	filter := clickdb.Filter{Span: clickdb.AllTime(), LinkID: f.target.linkID()}
	filter.From = time.Now().Add(-feedAge).UnixMilli()
	for _, src := range sources {
		if filter.AfterSeq, filter.ThroughSeq = f.seen[src.GroupID], src.Seq; filter.ThroughSeq <= filter.AfterSeq {
			continue
		}
		found, err := clickdb.Newest(ctx, src.db, src.GroupID, filter, int(min(FeedBurst, filter.ThroughSeq-filter.AfterSeq)))
		if err != nil {
			return nil, err
		}
		rows, f.seen[src.GroupID] = newest(append(rows, found...), FeedBurst), src.Seq
	}
	return rows, nil
}
