package linkdb

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Scope is one group, or all the groups of a workspace.
type Scope struct {
	WorkspaceID int64
	GroupID     int64 // zero for the whole workspace
	// Shards are those that hold its links.
	Shards []store.DB
}

// GroupScope returns the Scope of a group, which reads from the replica.
func GroupScope(s *store.Store, g link.Group) Scope {
	return Scope{WorkspaceID: g.WorkspaceID, GroupID: g.ID, Shards: []store.DB{s.Shard(g.Shard).Replica()}}
}

// restrict limits a table to the scope.
func (s Scope) restrict(w *where, alias string) {
	if s.GroupID != 0 {
		w.add(alias+".group_id = ?", s.GroupID)
		return
	}
	w.add(alias+".workspace_id = ?", s.WorkspaceID)
}

// index picks between the index that starts with the group, and its twin that
// starts with the workspace.
func (s Scope) index(db store.DB, ofGroup, ofWorkspace string) string {
	if s.GroupID != 0 {
		return ofGroup
	}
	return db.UseIndex(ofWorkspace)
}

// Cursor is a place in a list: a link's date or clicks, then its id.
type Cursor struct{ Value, ID int64 }

// Page asks for part of a list, which runs from the newest link, or the most
// clicked, downwards.
type Page struct {
	ByClicks bool
	After    Cursor // zero for the first page
	Limit    int
}

// CursorOf returns the place of l in the list.
func (p Page) CursorOf(l *link.Link) Cursor {
	if p.ByClicks {
		return Cursor{l.Clicks, l.ID}
	}
	return Cursor{l.CreatedAt, l.ID}
}

// List returns a page of the links in a scope. It reads the shards as
// store.Gather does.
func List(ctx context.Context, scope Scope, filter Filter, page Page) ([]link.Link, error) {
	parts, err := store.Gather(ctx, scope.Shards, func(ctx context.Context, shard store.DB) ([]link.Link, error) {
		return listing{db: shard, scope: scope, filter: filter, page: page}.confirmed(ctx)
	})
	links := slices.Concat(parts...)
	slices.SortFunc(links, func(a, b link.Link) int {
		return cmp.Or(cmp.Compare(page.CursorOf(&b).Value, page.CursorOf(&a).Value), cmp.Compare(b.ID, a.ID))
	})
	return links[:min(len(links), page.Limit)], err
}

// Walk reads on through a scope's links in one shard, oldest first, and returns
// at most limit that pass the filter. next is the place to go on from, or zero
// at the end; before that there may be no links.
func Walk(ctx context.Context, shard store.DB, scope Scope, filter Filter, after Cursor, limit int) (links []link.Link, next Cursor, err error) {
	var w where
	scope.restrict(&w, "l")
	if after != (Cursor{}) {
		condition, args := shard.Compare("l.created_at", "l.id", ">", after.Value, after.ID)
		w.add(condition, args...)
	}
	w.filter(shard, filter, true)
	from := listing{db: shard, scope: scope}.byDate().from
	links, err = queryLinks(ctx, shard, true, selectCounted+from+w.String()+" ORDER BY l.created_at, l.id LIMIT ?", append(w.args, limit)...)
	if len(links) == limit {
		next = Page{}.CursorOf(&links[limit-1])
	}
	return filter.confirm(links), next, err
}

// Scan returns at most limit of a group's links that pass the filter, in the
// order of their ids, starting after the given id. The filter has no Hosts.
func Scan(ctx context.Context, shard store.DB, groupID int64, filter Filter, afterID int64, limit int) ([]link.Link, error) {
	var w where
	w.add("l.group_id = ? AND l.id > ?", groupID, afterID)
	w.filter(shard, filter, true)
	return queryLinks(ctx, shard, true, selectCounted+fromTable(shard)+w.String()+" ORDER BY l.id LIMIT ?", append(w.args, limit)...)
}

func fromTable(db store.DB) string {
	return " FROM $.links l" + db.UsePrimaryKey("links") + joinCounts(db)
}

// listing reads one shard's share of a page.
type listing struct {
	db     store.DB
	scope  Scope
	filter Filter
	page   Page
	floor  Cursor // where a probe stops
}

// confirmed reads on while Filter.confirm leaves the page short.
func (q listing) confirmed(ctx context.Context) (kept []link.Link, err error) {
	for want := q.page.Limit; len(kept) < want; q.page.Limit = max(want, probeRows) {
		links, err := q.run(ctx)
		if err != nil {
			return nil, err
		}
		if len(links) < q.page.Limit {
			return append(kept, q.filter.confirm(links)...), nil
		}
		q.page.After = q.page.CursorOf(&links[len(links)-1])
		kept = append(kept, q.filter.confirm(links)...)
	}
	return kept, nil
}

// probeRows is how far a selective filter follows the list's index. Beyond it,
// reading the links in their own order and sorting the matches is quicker than
// a look-up for each row.
const probeRows = 2000

func (q listing) run(ctx context.Context) ([]link.Link, error) {
	f := q.filter
	selective := f.Text != "" || f.DomainID != 0 || f.Tag != "" || (f.State != "" && f.State != link.StateActive)
	switch {
	case f.Tag != "" && !q.page.ByClicks:
		return q.read(ctx, q.byTag())
	case f.State == link.StateDeleted:
		return q.read(ctx, q.byDate())
	case !selective, q.scope.GroupID == 0 && !q.page.ByClicks:
		return q.read(ctx, q.byIndex())
	}
	near := q
	var err error
	if near.floor, err = q.probeEnd(ctx); err != nil {
		return nil, err
	}
	if near.floor == (Cursor{}) {
		return q.read(ctx, q.byIndex())
	}
	if links, err := near.read(ctx, q.byIndex()); err != nil || len(links) == q.page.Limit {
		return links, err
	}
	switch {
	case f.Tag != "":
		return q.read(ctx, q.byTag())
	case q.scope.GroupID == 0: // the table's own order mixes workspaces
		return q.read(ctx, q.byDate())
	}
	return q.read(ctx, path{from: fromTable(q.db), first: "l", date: "l.created_at", id: "l.id"})
}

// path is a way through the tables: the alias of the first, and the columns to
// order by.
type path struct{ from, first, date, id string }

func (q listing) byIndex() path {
	if !q.page.ByClicks {
		return q.byDate()
	}
	index := q.scope.index(q.db, q.db.UseIndex("link_counts_by_clicks"), "link_counts_by_workspace")
	from := " FROM $.link_counts c" + index + q.db.OrderedJoin() + "$.links l" + q.db.UsePrimaryKey("links") + onCounts
	return path{from: from, first: "c", id: "c.link_id"}
}

func (q listing) byDate() path {
	from := " FROM $.links l" + q.scope.index(q.db, q.db.UseIndex("links_by_date"), "links_by_workspace") + joinCounts(q.db)
	return path{from: from, first: "l", date: "l.created_at", id: "l.id"}
}

func (q listing) byTag() path {
	return path{from: q.scope.fromTags(q.db) + joinLinks(q.db, "t"), first: "t", date: "t.created_at", id: "t.link_id"}
}

// within restricts a path to the page's range, and returns the column that
// the list is ordered by first.
func (q listing) within(p path) (w where, value string) {
	if value = p.date; q.page.ByClicks {
		value = "c.clicks"
	}
	q.scope.restrict(&w, p.first)
	if after := q.page.After; after != (Cursor{}) {
		condition, args := q.db.Compare(value, p.id, "<", after.Value, after.ID)
		w.add(condition, args...)
	}
	if q.floor != (Cursor{}) {
		condition, args := q.db.Compare(value, p.id, ">", q.floor.Value, q.floor.ID)
		w.add(condition, args...)
	}
	return w, value
}

func (q listing) read(ctx context.Context, p path) ([]link.Link, error) {
	w, value := q.within(p)
	if p.first == "t" {
		w.add("t.life = ? AND t.tag = ?", int64(q.filter.life()), q.filter.Tag)
	}
	w.filter(q.db, q.filter, p.first != "t")
	order := " ORDER BY " + value + " DESC, " + p.id + " DESC LIMIT ?"
	return queryLinks(ctx, q.db, true, selectCounted+p.from+w.String()+order, append(w.args, q.page.Limit)...)
}

// probeEnd returns the place probeRows down the index, or zero if the range
// ends sooner.
func (q listing) probeEnd(ctx context.Context) (end Cursor, err error) {
	p := q.byIndex()
	w, value := q.within(p)
	table, _, _ := strings.Cut(p.from, q.db.OrderedJoin())
	if !q.page.ByClicks {
		w.add("l.life = 0")
	}
	err = q.db.Get(ctx, &end, "SELECT "+value+" AS value, "+p.id+" AS id"+table+w.String()+
		" ORDER BY "+value+" DESC, "+p.id+" DESC LIMIT 1 OFFSET ?", append(w.args, probeRows)...)
	if store.IsMissing(err) {
		return Cursor{}, nil
	}
	return end, err
}
