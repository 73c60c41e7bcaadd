package linkdb

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Filter picks links. The zero Filter picks all that are not deleted.
type Filter struct {
	Text     string // part of the code, the title or the URL
	Tag      string
	DomainID int64
	State    link.State // as of Now; StateDeleted is the recycle bin
	Now      int64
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

// List returns a page of the links in some groups, from the replicas.
func List(ctx context.Context, s *store.Store, groups []link.Group, filter Filter, page Page) (best []link.Link, err error) {
	// Newer groups come first: once the page is full, its last link bounds what
	// the others have to read.
	for _, group := range slices.Backward(groups) {
		q := listing{db: s.Shard(group.Shard).Replica(), groupID: group.ID, filter: filter, page: page}
		if len(best) == page.Limit {
			q.floor = page.CursorOf(&best[len(best)-1])
		}
		links, err := q.run(ctx)
		if err != nil {
			return nil, err
		}
		best = append(best, links...)
		slices.SortFunc(best, func(a, b link.Link) int {
			return cmp.Or(cmp.Compare(page.CursorOf(&b).Value, page.CursorOf(&a).Value), cmp.Compare(b.ID, a.ID))
		})
		best = best[:min(len(best), page.Limit)]
	}
	return best, nil
}

// Scan returns at most limit of a group's links that pass the filter, in the
// order of their ids, starting after the given id. Going on from the last id
// reads the group once, however rare the matches are.
func Scan(ctx context.Context, shard store.DB, groupID int64, filter Filter, afterID int64, limit int) ([]link.Link, error) {
	var w where
	w.add("l.group_id = ? AND l.id > ?", groupID, afterID)
	w.filter(shard, filter, true)
	return queryLinks(ctx, shard, true, selectCounted+fromTable(shard)+w.String()+" ORDER BY l.id LIMIT ?", append(w.args, limit)...)
}

func fromTable(db store.DB) string {
	return " FROM $.links l" + db.UsePrimaryKey("links") + db.OrderedJoin() + "$.link_counts c" + onCounts
}

// listing reads one group's share of a page.
type listing struct {
	db      store.DB
	groupID int64
	filter  Filter
	page    Page
	floor   Cursor // links below it are of no use
}

// probeRows is how far a selective filter follows the list's index. Beyond it,
// reading the table in its own order and sorting the matches is quicker than a
// look-up for each row.
const probeRows = 2000

func (q listing) run(ctx context.Context) ([]link.Link, error) {
	f := q.filter
	selective := f.Text != "" || f.DomainID != 0 || (f.State != "" && f.State != link.StateActive)
	switch {
	case f.State == link.StateDeleted:
		return q.read(ctx, q.byDate())
	case f.Tag != "" && !q.page.ByClicks:
		return q.read(ctx, q.byTag())
	case !selective && f.Tag == "":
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
	if f.Tag != "" {
		return q.read(ctx, q.byTag())
	}
	return q.read(ctx, path{from: fromTable(q.db), group: "l.group_id", date: "l.created_at", id: "l.id"})
}

// path is a way through the tables, and the columns to restrict and order by.
type path struct {
	from, group, date, id string
	tagged                bool // it starts from link_tags, as t
}

func (q listing) byIndex() path {
	if !q.page.ByClicks {
		return q.byDate()
	}
	from := " FROM $.link_counts c" + q.db.UseIndex("link_counts_by_clicks") + q.db.OrderedJoin() + "$.links l" + q.db.UsePrimaryKey("links") + onCounts
	return path{from: from, group: "c.group_id", id: "c.link_id"}
}

func (q listing) byDate() path {
	from := " FROM $.links l" + q.db.UseIndex("links_by_date") + q.db.OrderedJoin() + "$.link_counts c" + onCounts
	return path{from: from, group: "l.group_id", date: "l.created_at", id: "l.id"}
}

func (q listing) byTag() path {
	from := " FROM $.link_tags t" + q.db.OrderedJoin() + "$.links l" + q.db.UsePrimaryKey("links") +
		" ON l.group_id = t.group_id AND l.id = t.link_id" + q.db.OrderedJoin() + "$.link_counts c" + onCounts
	return path{from: from, group: "t.group_id", date: "t.created_at", id: "t.link_id", tagged: true}
}

// within restricts a path to the page's range, and returns the column that
// the list is ordered by first.
func (q listing) within(p path) (w where, value string) {
	if value = p.date; q.page.ByClicks {
		value = "c.clicks"
	}
	w.add(p.group+" = ?", q.groupID)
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
	if p.tagged {
		w.add("t.tag = ?", q.filter.Tag)
	}
	w.filter(q.db, q.filter, !p.tagged)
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
