package clickdb

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// numberClickedChoices replaces the positions of rules and variants by their
// ids, in the log and in the trees of links. A group's tree keeps positions,
// since no report reads them.
func numberClickedChoices(ctx context.Context, s store.Slice) error {
	condition, args := s.Where("l")
	var links []link.Link
	err := s.Tx.Each(ctx, func(rows *sqlx.Rows) error {
		var l link.Link
		var extra []byte
		if err := rows.Scan(&l.GroupID, &l.ID, &l.Version, &extra); err != nil {
			return err
		}
		links = append(links, l)
		if len(extra) == 0 {
			return nil
		}
		return json.Unmarshal(extra, &links[len(links)-1].Settings)
	}, `SELECT l.group_id, l.id, l.version, l.extra FROM $.links l WHERE `+condition+` AND l.version > 1 AND EXISTS (
		SELECT 1 FROM $.link_history h WHERE h.group_id = l.group_id AND h.link_id = l.id
		AND (h.settings LIKE '%"rules":%' OR h.settings LIKE '%"variants":%'))`, args...)
	if err != nil {
		return err
	}
	for i := range links {
		if err := renumber(ctx, s.Tx, &links[i]); err != nil {
			return fmt.Errorf("numbering the clicks of link %d: %w", links[i].ID, err)
		}
	}
	return nil
}

// An era is a time in which each position of a link's lists meant one id.
type era struct {
	Span
	rules, variants []int
}

// erasOf leaves out no time. An edit is dated before it commits, so the clicks of
// its own millisecond are the old version's. A node may have served a longer list
// for a moment more, so a position that a version lacks keeps its earlier meaning.
func erasOf(lineage link.Lineage) (eras []era) {
	overlay := func(ids, earlier []int) []int { return slices.Concat(ids, earlier[min(len(ids), len(earlier)):]) }
	var last era
	for _, version := range lineage.Versions {
		next := era{
			Span{last.To, max(last.To, min(version.Until, AllTime().To-1)+1)},
			overlay(version.Rules, last.rules), overlay(version.Variants, last.variants),
		}
		if len(eras) > 0 && slices.Equal(next.rules, last.rules) && slices.Equal(next.variants, last.variants) {
			eras, next.From = eras[:len(eras)-1], last.From
		}
		eras, last = append(eras, next), next
	}
	return eras
}

// idsByPosition returns the SQL for the id that a column's position stands for.
func idsByPosition(column string, ids []int) string {
	var moved strings.Builder
	for i, id := range ids {
		if id != i+1 {
			fmt.Fprintf(&moved, " WHEN %d THEN %d", i+1, id)
		}
	}
	if moved.Len() == 0 {
		return column
	}
	return "CASE " + column + moved.String() + " ELSE " + column + " END"
}

func renumber(ctx context.Context, tx store.DB, l *link.Link) error {
	lineage, err := linkdb.Lineage(ctx, tx, l)
	if err != nil {
		return err
	}
	eras, moved := erasOf(lineage), false
	for _, e := range eras {
		rule, variant := idsByPosition("rule", e.rules), idsByPosition("variant", e.variants)
		if rule == "rule" && variant == "variant" {
			continue
		}
		moved = true
		_, err := tx.Exec(ctx, "UPDATE $.click_log"+tx.UseIndex("click_log_by_link")+" SET rule = "+rule+", variant = "+variant+
			" WHERE group_id = ? AND link_id = ? AND at >= ? AND at < ?", l.GroupID, l.ID, e.From, e.To)
		if err != nil {
			return err
		}
	}
	if !moved {
		return nil
	}
	return renumberTree(ctx, tx, Scope{GroupID: l.GroupID, LinkID: l.ID}, eras)
}

// renumberTree grows a link's tree again from its renumbered leaves. A leaf in
// which the link was edited is recounted from the log or, if its rows have
// expired, goes to the era that held its middle.
func renumberTree(ctx context.Context, tx store.DB, scope Scope, eras []era) error {
	var tree, expiredBefore int64
	err := tx.Each(ctx, func(rows *sqlx.Rows) error { return rows.Scan(&tree, &expiredBefore) },
		`SELECT t.tree, g.expired_before FROM $.click_trees t JOIN $.click_groups g ON g.group_id = t.group_id
		WHERE t.group_id = ? AND t.link_id = ?`, scope.GroupID, scope.LinkID)
	if err != nil || tree == 0 {
		return err
	}
	const nodes = " FROM $.click_tallies WHERE group_id = ? AND node >= ? AND node < ?"
	first, leaves := nodeKey(tree, 0), tally.Leaves{}
	err = tx.Each(ctx, scanTally(func(key int64, t tally.Tally) { leaves[tally.Bucket(key-first)] = t }),
		"SELECT node, tally"+nodes, scope.GroupID, first, nodeKey(tree, tally.FirstParent))
	if err != nil {
		return err
	}
	eraAt := func(at int64) era { return eras[slices.IndexFunc(eras, func(e era) bool { return at < e.To })] }
	for bucket, leaf := range leaves {
		span := Span{bucket.Start(), (bucket + 1).Start()}
		e := eraAt(span.From + tally.BucketMillis/2)
		choices := e.renumbered(leaf)
		if edited := span.From < e.From || e.To < span.To; edited && span.From >= expiredBefore {
			if choices, err = recountChoices(ctx, tx, scope, span); err != nil {
				return err
			}
		}
		leaves[bucket] = tally.Sum(leaf.Without(tally.Rule, tally.Variant), choices)
	}
	if _, err := tx.Exec(ctx, "DELETE"+nodes, scope.GroupID, first, nodeKey(tree+1, 0)); err != nil {
		return err
	}
	return growTrees(ctx, tx, scope, map[int64]*tally.Growth{tree: tally.Grow(-1, leaves)})
}

// renumbered returns the rules and variants of t, by id.
func (e era) renumbered(t tally.Tally) tally.Tally {
	var b tally.Builder
	for d, ids := range map[tally.Dimension][]int{tally.Rule: e.rules, tally.Variant: e.variants} {
		for value, count := range t.Values(d) {
			id, _ := strconv.Atoi(string(value))
			if id >= 1 && id <= len(ids) {
				id = ids[id-1]
			}
			b.Add(d, strconv.Itoa(id), count)
		}
	}
	return b.Tally()
}

func recountChoices(ctx context.Context, tx store.DB, scope Scope, span Span) (tally.Tally, error) {
	var b tally.Builder
	from, args := scope.fromLog(tx, span)
	err := tx.Each(ctx, func(rows *sqlx.Rows) error {
		var r Row
		if err := rows.Scan(&r.Outcome, &r.Firsts, &r.BotReason, &r.Rule, &r.Variant); err != nil {
			return err
		}
		if r.counts() {
			r.addChoicesTo(&b, r.count(FirstOnLink))
		}
		return nil
	}, "SELECT outcome, firsts, bot_reason, rule, variant"+from, args...)
	return b.Tally(), err
}
