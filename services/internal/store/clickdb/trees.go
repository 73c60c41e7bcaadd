package clickdb

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
)

const (
	// BusyClicks is the number of clicks from which a link has a tree. Below
	// it, reading the link's rows is about as quick as reading a tree.
	BusyClicks = 1000
	// refusalSample gives a tree to a link that has few clicks and very many
	// other requests, which no counter shows. It is prime so that a steady
	// pattern of traffic cannot avoid it.
	refusalSample = 997
	// maxTreeStartRows bounds the rows that a short transaction reads to start trees.
	maxTreeStartRows = 1500
)

// linkState is what a writer knows about a link.
type linkState struct {
	id      int64
	counted int64 // clicks that had rows, by people and bots
	last    int64 // the time of a person's last click
	tree    int64 // zero if it has none
	newest  tally.Bucket

	recipient recipient
	place     uint32 // in message, as a set of one
	message   verdict.Message
	requests  int64 // in this transaction
	probed    bool  // it may have had a HEAD request

	gain    gain
	sampled bool         // see refusalSample
	added   buckets      // to add to its tree
	expired tally.Leaves // to add to a tree that it starts
}

// loadLinkStates leaves out the links that do not exist.
func loadLinkStates(ctx context.Context, db store.DB, groupID int64, ids []int64) (map[int64]*linkState, error) {
	return queryLinkStates(ctx, db, groupID, ids, true)
}

// linkStates is loadLinkStates for the locked group. It spares a send, whose links have
// no trees, a second look-up for each.
func (a *appender) linkStates(ctx context.Context, ids []int64) (map[int64]*linkState, error) {
	return queryLinkStates(ctx, a.tx, a.head.GroupID, ids, a.head.Trees > 0)
}

func queryLinkStates(ctx context.Context, db store.DB, groupID int64, ids []int64, withTrees bool) (map[int64]*linkState, error) {
	l, bots, place := linkState{newest: -1}, int64(0), int64(0)
	fields := []any{&l.id, &l.counted, &l.last, &bots, &l.recipient.job, &l.recipient.row, &place}
	columns := "c.link_id, c.clicks + c.bot_clicks - c.imported_clicks - c.imported_bot_clicks, c.last_click, c.bot_clicks, c.job_id, c.job_row, c.job_link"
	from := " FROM $.link_counts c" + db.UsePrimaryKey("link_counts")
	if withTrees {
		fields, columns = append(fields, &l.tree, (*int64)(&l.newest)), columns+", COALESCE(t.tree, 0), COALESCE(t.newest, -1)"
		from += " LEFT JOIN $.click_trees t ON t.group_id = c.group_id AND t.link_id = c.link_id"
	}
	links, states := make(map[int64]*linkState, len(ids)), make([]linkState, 0, len(ids))
	return links, eachIn(ctx, db, "SELECT "+columns+from+" WHERE c.group_id = ? AND c.link_id IN ", []any{groupID}, ids, func(rows *sqlx.Rows) error {
		err := rows.Scan(fields...)
		if l.probed, l.place = bots > 0, 1<<place; l.recipient.job == 0 {
			l.recipient.row = l.id
		}
		states = append(states, l)
		links[l.id] = &states[len(states)-1]
		return err
	})
}

// sumUp returns what the group's tree gains, and notes what those of its links do. It runs
// no statement, and reads neither the rows' Seq nor the links' gain.
func (a *appender) sumUp() tally.Leaves {
	own := buckets{}
	for _, r := range a.rows {
		own.add(&r.Row, FirstInGroup)
		if l := a.links[r.LinkID]; l.tree != 0 && r.counts() {
			if l.added == nil {
				l.added = buckets{}
			}
			l.added.add(&r.Row, FirstOnLink)
		}
	}
	for _, r := range a.removed {
		own.remove(r, FirstInGroup)
		if l := a.links[r.LinkID]; l.added != nil {
			l.added.remove(r, FirstOnLink)
		}
	}
	return own.leaves()
}

// addToTrees takes the result of sumUp.
func (a *appender) addToTrees(ctx context.Context, leaves tally.Leaves) error {
	for _, r := range a.rows {
		if !r.counts() && r.Seq%refusalSample == 0 {
			a.links[r.LinkID].sampled = true
		}
	}
	var due []*linkState
	for _, l := range a.links {
		if l.counted += l.gain.clicks + l.gain.bots; l.tree == 0 && (l.sampled || l.counted >= BusyClicks) {
			due = append(due, l)
		}
	}
	if err := startTrees(ctx, a.tx, a.head, due, max(maxTreeStartRows, len(a.rows))); err != nil {
		return err
	}
	for bucket, leaf := range leaves {
		a.workspace.gained.Add(bucket, leaf)
	}
	return grow(ctx, a.tx, a.head, leaves, a.links)
}

// startTrees numbers a tree for each link, busiest first, and reads its clicks so
// far. Those that would take it past mostRows wait for their next click.
func startTrees(ctx context.Context, tx store.DB, head *Head, links []*linkState, mostRows int) error {
	slices.SortFunc(links, func(x, y *linkState) int { return cmp.Compare(y.counted, x.counted) })
	var rows int64
	for i, l := range links {
		if rows += l.counted; i > 0 && rows > int64(mostRows) {
			return nil
		}
		head.Trees++
		l.tree, l.added = head.Trees, buckets{}
		if err := l.gather(ctx, tx, head); err != nil {
			return err
		}
	}
	return nil
}

// gather reads the link's log, and takes over the leaves of its expired rows.
func (l *linkState) gather(ctx context.Context, tx store.DB, head *Head) (err error) {
	link := Scope{GroupID: head.GroupID, LinkID: l.id}
	if err := eachCounted(ctx, tx, link, AllTime(), func(r *Row) { l.added.add(r, FirstOnLink) }); err != nil || head.ExpiredBefore == 0 {
		return err
	}
	if l.expired, err = keptLeaves(ctx, tx, link, AllTime()); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "DELETE FROM $.click_leaves WHERE group_id = ? AND link_id = ?", head.GroupID, l.id)
	return err
}

// grow adds own to the tree of head's group or workspace, and to each link's
// tree what it has gained.
func grow(ctx context.Context, tx store.DB, head *Head, own tally.Leaves, links map[int64]*linkState) error {
	growths := map[int64]*tally.Growth{0: tally.Grow(head.Newest, own)}
	head.Newest = growths[0].Newest()
	var moved []any
	for _, l := range links {
		if l.added == nil {
			continue
		}
		leaves := l.added.leaves()
		for bucket, leaf := range l.expired {
			leaves.Add(bucket, leaf)
		}
		g := tally.Grow(l.newest, leaves)
		if growths[l.tree] = g; g.Newest() != l.newest || l.newest < 0 {
			moved = append(moved, head.GroupID, l.id, l.tree, int64(g.Newest()))
		}
	}
	if err := growTrees(ctx, tx, head.scope(), growths); err != nil {
		return err
	}
	_, err := tx.Insert(ctx, "click_trees", "group_id, link_id, tree, newest", moved,
		tx.Upsert("group_id, link_id", "newest = "+tx.Inserted("newest")))
	return err
}

// growTrees carries out growths, which are keyed by the number of their tree.
func growTrees(ctx context.Context, tx store.DB, scope Scope, growths map[int64]*tally.Growth) error {
	for range tally.Levels {
		if err := growLevel(ctx, tx, scope, growths); err != nil {
			return err
		}
	}
	return nil
}

func growLevel(ctx context.Context, tx store.DB, scope Scope, growths map[int64]*tally.Growth) error {
	var needed []int64
	for tree, g := range growths {
		needed = appendKeys(needed, tree, g.Needs())
	}
	stored, err := loadTallies(ctx, tx, scope, needed)
	if err != nil {
		return err
	}
	changed := map[int64]tally.Tally{}
	for tree, g := range growths {
		g.Step(func(n tally.Node) tally.Tally { return stored[nodeKey(tree, n)] },
			func(n tally.Node, t tally.Tally) { changed[nodeKey(tree, n)] = t })
	}
	column, id := scope.owner()
	values := make([]any, 0, 3*len(changed))
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		values = append(values, id, key, []byte(changed[key]))
	}
	_, err = tx.Insert(ctx, scope.talliesTable(), column+", node, tally", values, tx.Upsert(column+", node", "tally = "+tx.Inserted("tally")))
	return err
}

func nodeKey(tree int64, n tally.Node) int64 { return tree<<32 | int64(n) }

func appendKeys(keys []int64, tree int64, nodes []tally.Node) []int64 {
	for _, n := range nodes {
		keys = append(keys, nodeKey(tree, n))
	}
	return keys
}

func loadTallies(ctx context.Context, db store.DB, scope Scope, keys []int64) (map[int64]tally.Tally, error) {
	column, id := scope.owner()
	tallies := map[int64]tally.Tally{}
	return tallies, eachIn(ctx, db, "SELECT node, tally FROM $."+scope.talliesTable()+" WHERE "+column+" = ? AND node IN ",
		[]any{id}, keys, scanTally(func(key int64, t tally.Tally) { tallies[key] = t }))
}

// scanTally reads rows of a number and a tally.
func scanTally(take func(key int64, t tally.Tally)) func(*sqlx.Rows) error {
	return func(rows *sqlx.Rows) error {
		var key int64
		var stored []byte
		if err := rows.Scan(&key, &stored); err != nil {
			return err
		}
		t, err := tally.Parse(stored)
		take(key, t)
		return err
	}
}
