package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// The sizes of a page.
const (
	DefaultPage = 50
	MaxPage     = 1000
)

// Query selects a workspace's conversions. An empty field filters nothing.
type Query struct {
	Link              link.Ref
	GroupID           int64
	Event, ExternalID string
	From, To          int64 // the range holds From but not To
	Cursor            string
	Limit             int
}

// Page is part of a list, latest first.
type Page struct {
	Items []conversion.Shown `json:"items"`
	// Next is the cursor of the following page, or empty on the last.
	Next string `json:"next_cursor"`
}

// List returns conversions that count. It reads the primaries, so one that has just
// been recorded is there.
func (l *Ledger) List(ctx context.Context, actor account.Actor, q Query) (page Page, err error) {
	view, err := l.enter(ctx, actor, account.Viewer)
	if err != nil {
		return page, err
	}
	filter, err := q.filter(actor)
	if err != nil {
		return page, err
	}
	var shards []store.DB
	if filter.Scope, shards, err = l.scope(ctx, view, actor, q); err != nil {
		return page, err
	}
	limit := cmp.Or(q.Limit, DefaultPage)
	parts, err := store.Gather(ctx, shards, func(ctx context.Context, db store.DB) ([]conversion.Conversion, error) {
		return conversiondb.List(ctx, l.store.Shard(db.Index), filter, limit+1)
	})
	if err != nil {
		return page, err
	}
	found := slices.Concat(parts...)
	slices.SortFunc(found, func(a, b conversion.Conversion) int { return cmp.Or(cmp.Compare(b.At, a.At), cmp.Compare(b.ID, a.ID)) })
	if len(found) > limit {
		found = found[:limit]
		page.Next = fmt.Sprint(found[limit-1].At, "-", found[limit-1].ID)
	}
	page.Items, err = l.show(ctx, view, actor, found)
	return page, err
}

func (q Query) filter(actor account.Actor) (f conversiondb.Filter, err error) {
	f.Span = clickdb.Span{From: q.From, To: cmp.Or(q.To, clickdb.AllTime().To)}
	f.Event, f.ExternalID = conversion.CleanEvent(q.Event), strings.TrimSpace(q.ExternalID)
	switch {
	case q.Limit < 0 || q.Limit > MaxPage:
		return f, problem.Field("limit", "invalid_option:page_size", "must be a whole number between 1 and {most}", MaxPage)
	case f.ExternalID != "" && !actor.SeesRecipients(): // a hit would tell what the answer hides
		return f, actor.RequireRecipients()
	case q.Cursor == "":
		return f, nil
	}
	at, id, _ := strings.Cut(q.Cursor, "-")
	if f.BeforeAt, err = strconv.ParseInt(at, 10, 64); err != nil || id == "" {
		return f, problem.Field("cursor", "invalid_cursor", "must be the next_cursor of an earlier page")
	}
	f.BeforeID = id
	return f, nil
}

func (l *Ledger) scope(ctx context.Context, view *directory.View, actor account.Actor, q Query) (scope clickdb.Scope, shards []store.DB, err error) {
	scope.WorkspaceID = actor.WorkspaceID
	var group link.Group
	switch {
	case q.Link.Code != "" && q.GroupID != 0:
		return scope, nil, problem.Field("group", "conflicting_options:link_or_group", "cannot be given with code")
	case q.Link.Code != "":
		var found link.Link
		found, group, err = view.Link(ctx, actor, q.Link)
		scope.LinkID = found.ID
	case q.GroupID != 0:
		group, err = view.GroupIn(ctx, actor.WorkspaceID, q.GroupID)
	default:
		shards, err = view.Shards(ctx, actor.WorkspaceID)
		return scope, shards, err
	}
	scope.GroupID = group.ID
	return scope, []store.DB{l.store.Shard(group.Shard)}, err
}

// show names the conversions' links, and hides what the actor may not see.
func (l *Ledger) show(ctx context.Context, view *directory.View, actor account.Actor, all []conversion.Conversion) ([]conversion.Shown, error) {
	wanted := map[int]map[int64]int64{}
	for _, c := range all {
		group, err := view.Group(ctx, c.GroupID)
		if err != nil {
			return nil, err
		}
		if wanted[group.Shard] == nil {
			wanted[group.Shard] = map[int64]int64{}
		}
		wanted[group.Shard][c.LinkID] = c.GroupID
	}
	links := map[int64]link.Link{}
	for shard, groupOf := range wanted {
		found, err := linkdb.InGroups(ctx, l.store.Shard(shard), groupOf)
		if err != nil {
			return nil, err
		}
		for _, one := range found {
			view.Name(&one)
			links[one.ID] = one
		}
	}
	shown := make([]conversion.Shown, len(all))
	for i, c := range all {
		shown[i] = c.Show(links[c.LinkID])
		switch {
		case c.Recipient.JobID == 0:
		case !actor.SeesRecipients():
			shown[i].Conceal()
		case actor.ConversionsOnly: // a leaked key must not lead to the buyers' own pages
			shown[i].HideLink()
		}
	}
	return shown, nil
}
