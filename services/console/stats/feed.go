package stats

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

const (
	// FeedBurst is the most clicks that one Next returns.
	FeedBurst = 100

	feedPage = 1000
	feedPoll = 400 * time.Millisecond
	feedIdle = 10 * time.Second
	// feedAge keeps a backlog that is being caught up with out of Next.
	feedAge = time.Minute
)

// Feed yields clicks as they are counted. It reads the shards' outboxes, so it sees
// those of every node. It is not safe for concurrent use.
type Feed struct {
	service *Service
	target  target
	cursor  eventdb.Cursor
	behind  bool
	release func()
}

// LiveClick is a click, and the place from which Resume goes on after it.
type LiveClick struct {
	EventClick
	Place string `json:"-"`
}

// Watch opens a Feed of the clicks that are counted from now on. The caller must
// close it, and should do so within minutes, because permission is checked
// only here.
func (s *Service) Watch(ctx context.Context, actor account.Actor, scope Scope) (*Feed, error) {
	return s.Resume(ctx, actor, scope, "")
}

// Resume is Watch from a place that an earlier Feed gave, unless that is empty.
func (s *Service) Resume(ctx context.Context, actor account.Actor, scope Scope, place string) (*Feed, error) {
	t, err := s.resolve(ctx, actor, scope)
	if err != nil {
		return nil, err
	}
	f := &Feed{service: s, target: t, behind: place != ""}
	heads, err := f.heads(ctx)
	if err != nil {
		return nil, err
	}
	if f.cursor = heads.Newest(); place != "" {
		var ok bool
		if f.cursor, ok = eventdb.ParseCursor(place); !ok {
			return nil, problem.Field("Last-Event-ID", "invalid_cursor:live", "must be the id of an event of this stream")
		}
		if err := heads.Check(f.cursor); err != nil {
			return nil, err
		}
	}
	if f.release, err = s.feeds.Take(actor.WorkspaceID); err != nil {
		return nil, err
	}
	return f, nil
}

// heads reads one shard for a group, and all for a workspace, which can gain any.
func (f *Feed) heads(ctx context.Context) (*eventdb.Heads, error) {
	s := f.service.store
	if f.target.GroupID == 0 {
		return eventdb.ReadHeads(ctx, s)
	}
	return eventdb.HeadsOf(ctx, s, []store.DB{s.Shard(f.target.shards[0].Index)})
}

// Close frees the feed's place.
func (f *Feed) Close() { f.release() }

// Place is where Resume would go on from now.
func (f *Feed) Place() string { return f.cursor.String() }

// Next is All for a person who watches. It leaves out a backlog, and what comes
// faster than anyone can read. The clicks are in the order of their times.
func (f *Feed) Next(ctx context.Context) (recent []Click, err error) {
	for len(recent) == 0 {
		all, err := f.All(ctx)
		if len(all) == 0 {
			return nil, err
		}
		if f.behind && len(all) >= FeedBurst {
			heads, err := f.heads(ctx)
			if err != nil {
				return nil, err
			}
			f.cursor, f.behind = heads.Newest(), false
		}
		for _, c := range all {
			if time.Since(c.At) < feedAge {
				recent = append(recent, c.Click)
			}
		}
	}
	slices.SortStableFunc(recent, func(a, b Click) int { return a.At.Compare(b.At) })
	return recent[max(0, len(recent)-FeedBurst):], nil
}

// All waits for clicks and returns the next ones. After ten quiet seconds it returns
// none, so that the caller can see whether anyone still listens.
func (f *Feed) All(ctx context.Context) ([]LiveClick, error) {
	for start := time.Now(); time.Since(start) < feedIdle; {
		if !f.behind && !wait.For(ctx, feedPoll) {
			return nil, ctx.Err()
		}
		clicks, err := f.poll(ctx)
		if err == nil && len(clicks) > 0 {
			err = account.Recheck(ctx)
		}
		if err != nil {
			return nil, err
		}
		if len(clicks) > 0 {
			return clicks, nil
		}
	}
	return nil, nil
}

func (f *Feed) poll(ctx context.Context) (live []LiveClick, err error) {
	s, t := f.service, f.target
	heads, err := f.heads(ctx)
	if err != nil {
		return nil, err
	}
	filter := eventdb.Filter{WorkspaceID: t.WorkspaceID, GroupID: t.GroupID, Types: []eventdb.Type{eventdb.LinkClicked}}
	events, next, err := heads.Read(ctx, f.cursor, filter, feedPage)
	if err != nil {
		return nil, err
	}
	audience := Audience{s.directory.Current(), t.seesRecipients}
	clicks, err := eventdb.Follow(ctx, s.store, events, func(db store.DB, some []eventdb.Pointer) ([]EventClick, error) { return audience.Clicks(ctx, db, some) })
	if err != nil {
		return nil, err
	}
	for i, c := range clicks {
		if f.cursor = f.cursor.After(events[i]); !c.Expired && (t.LinkID == 0 || c.linkID == t.LinkID) {
			live = append(live, LiveClick{c, f.Place()})
		}
	}
	f.cursor, f.behind = next, len(events) == feedPage
	return live, nil
}
