package clickdb

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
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
	tree    int64 // zero if it has none
	newest  tally.Bucket

	gain    gain
	sampled bool   // see refusalSample
	leaves  leaves // to add to its tree
}

// loadLinkStates leaves out the links that do not exist.
func loadLinkStates(ctx context.Context, db store.DB, groupID int64, ids []int64) (map[int64]*linkState, error) {
	const query = `SELECT c.link_id, c.clicks + c.bot_clicks - c.imported_clicks - c.imported_bot_clicks,
		COALESCE(t.tree, 0), COALESCE(t.newest, -1)
		FROM $.link_counts c LEFT JOIN $.click_trees t ON t.group_id = c.group_id AND t.link_id = c.link_id
		WHERE c.group_id = ? AND c.link_id IN `
	links := make(map[int64]*linkState, len(ids))
	return links, eachIn(ctx, db, query, []any{groupID}, ids, func(rows *sqlx.Rows) error {
		l := new(linkState)
		err := rows.Scan(&l.id, &l.counted, &l.tree, (*int64)(&l.newest))
		links[l.id] = l
		return err
	})
}

func (a *appender) addToTrees(ctx context.Context) error {
	own := leaves{}
	for _, r := range a.rows {
		own.add(&r.Row, FirstInGroup)
		l := a.links[r.LinkID]
		switch {
		case !r.counts():
			l.sampled = l.sampled || r.Seq%refusalSample == 0
		case l.tree != 0:
			if l.leaves == nil {
				l.leaves = leaves{}
			}
			l.leaves.add(&r.Row, FirstOnLink)
		}
	}
	var due []*linkState
	for _, l := range a.links {
		if l.counted += l.gain.clicks + l.gain.bots; l.tree == 0 && (l.sampled || l.counted >= BusyClicks) {
			due = append(due, l)
		}
	}
	if _, err := startTrees(ctx, a.tx, &a.head, due, max(maxTreeStartRows, len(a.rows))); err != nil {
		return err
	}
	return grow(ctx, a.tx, &a.head, own, a.links)
}

// startTrees numbers a tree for each link, busiest first, and reads its leaves from
// the log. It returns how many links it left for another transaction.
func startTrees(ctx context.Context, tx store.DB, head *Head, links []*linkState, mostRows int) (left int, err error) {
	slices.SortFunc(links, func(x, y *linkState) int { return cmp.Compare(y.counted, x.counted) })
	var rows int64
	for i, l := range links {
		if rows += l.counted; i > 0 && rows > int64(mostRows) {
			return len(links) - i, nil
		}
		head.Trees++
		l.tree, l.leaves = head.Trees, leaves{}
		err := eachCounted(ctx, tx, head.GroupID, l.id, AllTime(), func(r *Row) { l.leaves.add(r, FirstOnLink) })
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// grow adds own to the group's tree, and each link's leaves to the link's.
func grow(ctx context.Context, tx store.DB, head *Head, own leaves, links map[int64]*linkState) error {
	growths := map[int64]*tally.Growth{0: tally.Grow(head.Newest, own)}
	head.Newest = growths[0].Newest()
	var moved []any
	for _, l := range links {
		if l.leaves == nil {
			continue
		}
		g := tally.Grow(l.newest, l.leaves)
		if growths[l.tree] = g; g.Newest() != l.newest || l.newest < 0 {
			moved = append(moved, head.GroupID, l.id, l.tree, int64(g.Newest()))
		}
	}
	for range tally.Levels {
		if err := growLevel(ctx, tx, head.GroupID, growths); err != nil {
			return err
		}
	}
	_, err := tx.Insert(ctx, "click_trees", "group_id, link_id, tree, newest", moved,
		tx.Upsert("group_id, link_id", "newest = "+tx.Inserted("newest")))
	return err
}

func growLevel(ctx context.Context, tx store.DB, groupID int64, growths map[int64]*tally.Growth) error {
	var needed []int64
	for tree, g := range growths {
		needed = appendKeys(needed, tree, g.Needs())
	}
	stored, err := loadTallies(ctx, tx, groupID, needed)
	if err != nil {
		return err
	}
	changed := map[int64]tally.Tally{}
	for tree, g := range growths {
		g.Step(func(n tally.Node) tally.Tally { return stored[nodeKey(tree, n)] },
			func(n tally.Node, t tally.Tally) { changed[nodeKey(tree, n)] = t })
	}
	values := make([]any, 0, 3*len(changed))
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		values = append(values, groupID, key, []byte(changed[key]))
	}
	_, err = tx.Insert(ctx, "click_tallies", "group_id, node, tally", values, tx.Upsert("group_id, node", "tally = "+tx.Inserted("tally")))
	return err
}

func nodeKey(tree int64, n tally.Node) int64 { return tree<<32 | int64(n) }

func appendKeys(keys []int64, tree int64, nodes []tally.Node) []int64 {
	for _, n := range nodes {
		keys = append(keys, nodeKey(tree, n))
	}
	return keys
}

func loadTallies(ctx context.Context, db store.DB, groupID int64, keys []int64) (map[int64]tally.Tally, error) {
	tallies := map[int64]tally.Tally{}
	return tallies, eachIn(ctx, db, "SELECT node, tally FROM $.click_tallies WHERE group_id = ? AND node IN ",
		[]any{groupID}, keys, func(rows *sqlx.Rows) (err error) {
			var key int64
			var stored []byte
			if err = rows.Scan(&key, &stored); err == nil {
				tallies[key], err = tally.Parse(stored)
			}
			return err
		})
}
