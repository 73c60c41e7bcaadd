// Package clickdb stores the access log and the totals that are made from it.
package clickdb

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Span is the times from From up to but not including To, in Unix milliseconds.
type Span struct{ From, To int64 }

// AllTime returns the Span that holds every row.
func AllTime() Span { return Span{0, tally.EndOfTime.Start()} }

// Scope is whose clicks are meant within one shard: a link's if LinkID and
// GroupID are set, else a group's if GroupID is, else a workspace's.
type Scope struct{ WorkspaceID, GroupID, LinkID int64 }

// owner returns the column and the id of the scope's group or workspace.
func (s Scope) owner() (column string, id int64) {
	if s.GroupID == 0 {
		return "workspace_id", s.WorkspaceID
	}
	return "group_id", s.GroupID
}

// talliesTable holds the scope's tree.
func (s Scope) talliesTable() string {
	if s.GroupID == 0 {
		return "click_workspace_tallies"
	}
	return "click_tallies"
}

// fromLog returns the FROM and WHERE clauses for the scope's rows.
func (s Scope) fromLog(db store.DB, span Span) (string, []any) {
	column, id := s.owner()
	where, args := " WHERE "+column+" = ? AND at >= ? AND at < ?", []any{id, span.From, span.To}
	switch {
	case s.LinkID != 0:
		return " FROM $.click_log" + db.UseIndex("click_log_by_link") + where + " AND link_id = ?", append(args, s.LinkID)
	case s.GroupID != 0:
		return " FROM $.click_log" + db.UsePrimaryKey("click_log") + where, args
	}
	return " FROM $.click_log" + db.UseIndex("click_log_by_workspace") + where, args
}

// maxIn stays below the 1,000 values from which MariaDB turns a list into a
// temporary table.
const maxIn = 900

// eachIn runs a query that ends in "IN " for any number of values, which
// follow args. It overwrites values.
func eachIn(ctx context.Context, db store.DB, query string, args []any, values []int64, scan func(*sqlx.Rows) error) error {
	slices.Sort(values)
	for chunk := range slices.Chunk(slices.Compact(values), maxIn) {
		list, listArgs := db.InNumbers(chunk)
		if err := db.Each(ctx, scan, query+list, slices.Concat(args, listArgs)...); err != nil {
			return err
		}
	}
	return nil
}
