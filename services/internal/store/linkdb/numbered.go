package linkdb

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Selection is a Filter with what a numbered list can ask besides.
type Selection struct {
	Filter
	With, Without TagSet
	// From and To hold the time of creation, From but not To. Zero restricts nothing.
	From, To              int64
	NoExpired, NoneUsedUp bool
}

// TagSet is matched by a link that has one of its tags, or with All every one.
type TagSet struct {
	Names []string
	All   bool
}

func (s TagSet) condition(db store.DB) (string, []any) {
	var w where
	for _, tag := range s.Names {
		w.add("(SELECT 1 FROM $.link_tags t"+db.UsePrimaryKey("link_tags")+
			" WHERE t.group_id = l.group_id AND t.tag = ? AND t.created_at = l.created_at AND t.link_id = l.id) IS NOT NULL", tag)
	}
	if s.All {
		return "(" + w.all() + ")", w.args
	}
	return w.either(), w.args
}

// from returns the FROM and WHERE clauses. Without counts, a plain selection reads only an index.
func (s Selection) from(db store.DB, scope Scope, counts bool) (string, []any) {
	var w where
	scope.restrict(&w, "l")
	w.filter(db, s.Filter, true)
	if s.From != 0 {
		w.add("l.created_at >= ?", s.From)
	}
	if s.To != 0 {
		w.add("l.created_at < ?", s.To)
	}
	if s.NoExpired {
		w.add("(l.expires_at = 0 OR l.expires_at > ?)", s.Now)
	}
	if s.NoneUsedUp {
		w.add("(l.max_clicks = 0 OR l.uses < l.max_clicks)")
	}
	if condition, args := s.With.condition(db); len(args) > 0 {
		w.add(condition, args...)
	}
	if condition, args := s.Without.condition(db); len(args) > 0 {
		w.add("NOT "+condition, args...)
	}
	from := " FROM $.links l" + db.UseIndex("links_by_workspace")
	if counts || s.NoRecipients {
		from += joinCounts(db)
	}
	return from + w.String(), w.args
}

// Sort is what a numbered list is ordered by.
type Sort uint8

// The sorts. Those from ByCode on compare the first 100 characters of a text.
const (
	ByDate Sort = iota
	ByClicks
	ByAllClicks // of people and of bots
	ByChance
	ByCode
	ByURL
	ByTitle
)

// IsText reports whether the sort's keys are long.
func (s Sort) IsText() bool { return s >= ByCode }

// Order is a Sort and its direction.
type Order struct {
	Sort       Sort
	Descending bool
}

// sortKey is a link's place in an Order, which sets one of Number and Text.
type sortKey struct {
	Number      int64
	Text        string
	ID, GroupID int64
	shard       int
}

// key returns the column that fills a sortKey. A text is in hexadecimal, which the
// engines' collations and this program all order alike.
func (o Order) key() (expression, name string) {
	if o.Sort.IsText() {
		column := map[Sort]string{ByCode: "l.code", ByURL: "l.url", ByTitle: "l.title"}[o.Sort]
		return "HEX(LOWER(SUBSTR(CAST(" + column + " AS CHAR), 1, 100)))", "text"
	}
	if o.Sort == ByChance {
		const prime = 1_000_003
		return fmt.Sprintf("l.id %% %d * %d %% %[1]d", prime, 1+rand.IntN(prime-1)), "number"
	}
	return map[Sort]string{ByDate: "l.created_at", ByClicks: "c.clicks", ByAllClicks: "c.clicks + c.bot_clicks"}[o.Sort], "number"
}

func (o Order) compare(a, b sortKey) int {
	if o.Descending {
		a, b = b, a
	}
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Text, b.Text), cmp.Compare(a.ID, b.ID))
}

// Numbered returns a workspace's links from position start up to end, and how many
// the selection has. Each shard makes one pass to count and at most one to sort.
func Numbered(ctx context.Context, scope Scope, s Selection, o Order, start, end int) ([]link.Link, int64, error) {
	expression, name := o.key()
	direction := map[bool]string{true: " DESC"}[o.Descending]
	keys, total, err := store.GatherFirst(ctx, scope.Shards, end, o.compare, func(ctx context.Context, db store.DB) (keys []sortKey, count int64, err error) {
		from, args := s.from(db, scope, false)
		if err := db.Get(ctx, &count, "SELECT COUNT(*)"+from, args...); err != nil || count == 0 {
			return nil, 0, err
		}
		from, args = s.from(db, scope, o.Sort == ByClicks || o.Sort == ByAllClicks)
		err = db.Select(ctx, &keys, "SELECT "+expression+" AS "+name+", l.id AS id, l.group_id AS groupid"+from+
			" ORDER BY 1"+direction+", l.id"+direction+" LIMIT ?", append(args, end)...)
		for i := range keys {
			keys[i].shard = db.Index
		}
		return keys, count, err
	})
	if err != nil {
		return nil, 0, err
	}
	links, err := inOrder(ctx, scope.Shards, keys[min(start, len(keys)):])
	return links, total, err
}

// inOrder loads the links of keys, with their counts, unless they have just been deleted.
func inOrder(ctx context.Context, shards []store.DB, keys []sortKey) ([]link.Link, error) {
	byShard, position := map[int][]any{}, map[int64]int{}
	for i, key := range keys {
		byShard[key.shard], position[key.ID] = append(byShard[key.shard], key.GroupID, key.ID), i
	}
	parts, err := store.Gather(ctx, shards, func(ctx context.Context, db store.DB) (all []link.Link, err error) {
		const term, mostTerms = "(l.group_id = ? AND l.id = ?)", 250 // SQLite limits the depth of an expression
		for args := range slices.Chunk(byShard[db.Index], 2*mostTerms) {
			links, err := queryLinks(ctx, db, true, fromCounted(db)+" WHERE "+term+strings.Repeat(" OR "+term, len(args)/2-1), args...)
			if err != nil {
				return nil, err
			}
			all = append(all, links...)
		}
		return all, nil
	})
	links := slices.DeleteFunc(slices.Concat(parts...), func(l link.Link) bool { return l.Life != link.Kept })
	slices.SortFunc(links, func(a, b link.Link) int { return cmp.Compare(position[a.ID], position[b.ID]) })
	return links, err
}

// Sum is a number of links, and their clicks over all time.
type Sum struct{ Links, Clicks, BotClicks int64 }

const sumColumns = "COUNT(*), COALESCE(SUM(c.clicks), 0), COALESCE(SUM(c.bot_clicks), 0)"

// SumOf adds up the links of a workspace, in one pass.
func SumOf(ctx context.Context, scope Scope, f Filter) (Sum, error) {
	sums, err := gatherSums(ctx, scope, []string{""}, func(db store.DB) (string, []any) {
		from, args := Selection{Filter: f}.from(db, scope, true)
		return "SELECT '', " + sumColumns + from, args
	})
	return sums[""], err
}

// SumsOfTags adds up the links of some tags, in one pass over a scope's tagged links.
func SumsOfTags(ctx context.Context, scope Scope, tags []string, noRecipients bool) (map[string]Sum, error) {
	return gatherSums(ctx, scope, tags, func(db store.DB) (string, []any) {
		var w where
		scope.restrict(&w, "t")
		if w.add("t.life = 0"); noRecipients {
			w.add("c.job_id = 0")
		}
		return "SELECT t.tag, " + sumColumns + scope.fromTags(db) + db.OrderedJoin() + "$.link_counts c" + db.UsePrimaryKey("link_counts") +
			" ON c.group_id = t.group_id AND c.link_id = t.link_id" + w.String() + " GROUP BY t.tag", w.args
	})
}

// gatherSums runs a query for a name and sumColumns on each shard, and keeps the given names.
func gatherSums(ctx context.Context, scope Scope, names []string, query func(store.DB) (string, []any)) (map[string]Sum, error) {
	places := map[string]int{}
	for i, name := range names {
		places[name] = i
	}
	parts, err := store.Gather(ctx, scope.Shards, func(ctx context.Context, db store.DB) ([]Sum, error) {
		sums := make([]Sum, len(names))
		text, args := query(db)
		return sums, db.Each(ctx, func(rows *sqlx.Rows) error {
			var name string
			var sum Sum
			err := rows.Scan(&name, &sum.Links, &sum.Clicks, &sum.BotClicks)
			if i, wanted := places[name]; wanted {
				sums[i] = sum
			}
			return err
		}, text, args...)
	})
	all := map[string]Sum{}
	for _, sums := range parts {
		for i, sum := range sums {
			so := all[names[i]]
			all[names[i]] = Sum{so.Links + sum.Links, so.Clicks + sum.Clicks, so.BotClicks + sum.BotClicks}
		}
	}
	return all, err
}

// WithURL returns at most limit links that lead to url, oldest first, out of the
// last few of a group. It leaves out those of recipients.
func WithURL(ctx context.Context, shard store.DB, groupID, domainID int64, url string, last, limit int) ([]link.Link, error) {
	var after int64
	err := shard.Get(ctx, &after, "SELECT link_id FROM $.link_counts"+shard.UsePrimaryKey("link_counts")+
		" WHERE group_id = ? ORDER BY link_id DESC LIMIT 1 OFFSET ?", groupID, last)
	if err != nil && !store.IsMissing(err) {
		return nil, err
	}
	var w where
	w.add("l.group_id = ? AND l.id > ? AND l.url = ?", groupID, after, url)
	w.filter(shard, Filter{DomainID: domainID, NoRecipients: true}, false)
	return queryLinks(ctx, shard, true, selectCounted+fromTable(shard)+w.String()+" ORDER BY l.id LIMIT ?", append(w.args, limit)...)
}
