package conversiondb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// ByID returns those that exist of some of a group's conversions, deleted ones too.
func ByID(ctx context.Context, db store.DB, groupID int64, ids ...string) (map[string]conversion.Conversion, error) {
	found := map[string]conversion.Conversion{}
	for some := range slices.Chunk(ids, MaxBatch) {
		list, args := store.In(some)
		err := each(ctx, db, func(c conversion.Conversion) { found[c.ID] = c },
			db.UsePrimaryKey("conversions")+" WHERE id IN "+list+" AND group_id = ?", append(args, groupID)...)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// EachOfJob visits the conversions of a campaign's rows, from the position from up to
// but not including to, in the order of the rows. visit must run no statement.
func EachOfJob(ctx context.Context, db store.DB, groupID, jobID, from, to int64, visit func(conversion.Conversion)) error {
	return each(ctx, db, visit, db.UseIndex("conversions_by_row")+
		" WHERE group_id = ? AND job_id = ? AND job_row >= ? AND job_row < ? AND deleted = 0 ORDER BY job_row", groupID, jobID, from, to)
}

// JobHas reports whether any conversion of a campaign is of some event.
func JobHas(ctx context.Context, db store.DB, groupID, jobID int64, event string) (found bool, err error) {
	err = db.Get(ctx, &found, "SELECT EXISTS (SELECT 1 FROM $.conversions"+db.UseIndex("conversions_by_row")+
		" WHERE group_id = ? AND job_id = ? AND deleted = 0 AND event = ?)", groupID, jobID, event)
	return found, err
}

// OfLink returns all that is held of a link's conversions, deleted ones too, oldest first.
func OfLink(ctx context.Context, db store.DB, groupID, linkID int64) (all []conversion.Conversion, err error) {
	err = each(ctx, db, func(c conversion.Conversion) { all = append(all, c) },
		db.UseIndex("conversions_by_link")+" WHERE group_id = ? AND link_id = ? ORDER BY at, id", groupID, linkID)
	return all, err
}

// within returns the index, condition and arguments for the conversions that count.
func within(f Filter) (index, where string, args []any) {
	where, args = f.condition()
	switch scope := f.Scope; {
	case scope.LinkID != 0:
		return "conversions_by_link", where + " AND group_id = ? AND link_id = ?", append(args, scope.GroupID, scope.LinkID)
	case scope.GroupID != 0:
		return "conversions_by_group", where + " AND group_id = ?", append(args, scope.GroupID)
	}
	return "conversions_by_workspace", where + " AND workspace_id = ?", append(args, f.WorkspaceID)
}

// condition is that of f's span and event.
func (f Filter) condition() (where string, args []any) {
	where, args = " WHERE deleted = 0 AND at >= ? AND at < ?", []any{f.From, f.To}
	if f.Event != "" {
		return where + " AND event = ?", append(args, f.Event)
	}
	return where, args
}

// ByEvent sums up conversions by their event.
func ByEvent(ctx context.Context, db store.DB, f Filter) (conversion.Sums[string], error) {
	return sumBy[string](ctx, db, "event", f)
}

// ByVariant sums up conversions by the id of their variant, which is zero for none.
func ByVariant(ctx context.Context, db store.DB, f Filter) (conversion.Sums[int], error) {
	return sumBy[int](ctx, db, "variant", f)
}

// ByBucket sums up conversions by the start of their tally.Bucket.
func ByBucket(ctx context.Context, db store.DB, f Filter) (conversion.Sums[int64], error) {
	return sumBy[int64](ctx, db, fmt.Sprint("at - at % ", tally.BucketMillis), f)
}

// ByLink sums up the conversions of a page of links, given the group of each link's id.
func ByLink(ctx context.Context, db store.DB, groupOf map[int64]int64, f Filter) (conversion.Sums[int64], error) {
	if len(groupOf) == 0 {
		return nil, nil
	}
	groups, args := store.In(slices.Compact(slices.Sorted(maps.Values(groupOf))))
	links, more := store.In(slices.Sorted(maps.Keys(groupOf)))
	where, first := f.condition()
	return sumWhere[int64](ctx, db, "link_id", "conversions_by_link", where+" AND group_id IN "+groups+" AND link_id IN "+links, slices.Concat(first, args, more))
}

func sumBy[Key comparable](ctx context.Context, db store.DB, key string, f Filter) (conversion.Sums[Key], error) {
	index, where, args := within(f)
	return sumWhere[Key](ctx, db, key, index, where, args)
}

func sumWhere[Key comparable](ctx context.Context, db store.DB, key, index, where string, args []any) (conversion.Sums[Key], error) {
	sums := conversion.Sums[Key]{}
	return sums, db.Each(ctx, func(rows *sqlx.Rows) error {
		var key Key
		var count int64
		var amount money.Amount
		err := rows.Scan(&key, &amount.Currency, &count, &amount.Minor)
		sums.Add(key, conversion.Totals{Conversions: count, Revenue: money.Sums{amount}})
		return err
	}, "SELECT "+key+", currency, COUNT(*), SUM(amount) FROM $.conversions"+db.UseIndex(index)+where+" GROUP BY 1, 2", args...)
}

// Filter selects conversions. An empty Event, ExternalID or BeforeID filters nothing.
// Only List reads the last two.
type Filter struct {
	clickdb.Scope
	clickdb.Span
	Event, ExternalID string
	// BeforeAt and BeforeID are those of the last conversion of the page before.
	BeforeAt int64
	BeforeID string
}

// List returns the latest conversions that count, by their At and then their ID.
func List(ctx context.Context, db store.DB, f Filter, limit int) (found []conversion.Conversion, err error) {
	index, where, args := within(f)
	if f.ExternalID != "" {
		index, where, args = "conversions_by_order", where+" AND workspace_id = ? AND external_id = ?", append(args, f.WorkspaceID, f.ExternalID)
	}
	if f.BeforeID != "" {
		before, more := db.Compare("at", "id", "<", f.BeforeAt, f.BeforeID)
		where, args = where+" AND "+before, append(args, more...)
	}
	err = each(ctx, db, func(c conversion.Conversion) { found = append(found, c) },
		db.UseIndex(index)+where+" ORDER BY at DESC, id DESC LIMIT ?", append(args, limit)...)
	return found, err
}
