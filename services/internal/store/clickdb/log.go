package clickdb

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/store"
)

// countedColumns are those of click_log that totals are made from, and
// logColumns is all of them. Both end with the stored dimensions.
var (
	countedColumns = withDimensions("at, outcome, firsts, rule, variant")
	logColumns     = "workspace_id, group_id, seq, link_id, visitor, ip, referrer, user_agent, traits, nonce, signals, " + countedColumns
)

func withDimensions(columns string) string {
	for _, d := range dimension.Stored {
		columns += ", " + d.Column
	}
	return columns
}

// countedFields returns where countedColumns are scanned to.
func (r *Row) countedFields() []any {
	fields := []any{&r.At, &r.Outcome, &r.Firsts, &r.Rule, &r.Variant}
	for _, d := range dimension.Stored {
		fields = append(fields, d.In(&r.Values))
	}
	return fields
}

// InsertRows writes rows to the log and does nothing else. It is the part of
// Append that benchmarks compare the whole with.
func InsertRows(ctx context.Context, db store.DB, rows []*Row) error {
	return writeRows(ctx, db, rows, "")
}

// writeRows takes the suffix of [store.DB.Insert].
func writeRows(ctx context.Context, db store.DB, rows []*Row, suffix string) error {
	values := make([]any, 0, (strings.Count(logColumns, ",")+1)*len(rows))
	shortened := map[string]any{}
	for _, r := range rows {
		userAgent := shortened[r.UserAgent]
		if userAgent == nil {
			userAgent = shortenAgent.Replace(r.UserAgent)
			shortened[r.UserAgent] = userAgent
		}
		ip := r.IP.AsSlice()
		if ip == nil {
			ip = []byte{} // nil would be NULL
		}
		values = append(values, r.WorkspaceID, r.GroupID, r.Seq, r.LinkID, r.Visitor, ip, r.Referrer, userAgent,
			int64(r.Traits), r.Nonce, int64(r.Signals), r.At, int64(r.Outcome), int64(r.Firsts), int64(r.Rule), int64(r.Variant))
		for i := range dimension.Stored {
			values = append(values, *dimension.Stored[i].In(&r.Values))
		}
	}
	_, err := db.Insert(ctx, "click_log", logColumns, values, suffix)
	return err
}

// queryRows reads whole rows, given the query from FROM on.
func queryRows(ctx context.Context, db store.DB, from string, args []any) (found []Row, err error) {
	r := Row{Shard: db.Index}
	var ip []byte
	fields := append([]any{&r.WorkspaceID, &r.GroupID, &r.Seq, &r.LinkID, &r.Visitor, &ip, &r.Referrer, &r.UserAgent, &r.Traits, &r.Nonce, &r.Signals},
		r.countedFields()...)
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		r.IP, _ = netip.AddrFromSlice(ip) // none is stored as no bytes
		r.UserAgent = restoreAgent.Replace(r.UserAgent)
		r.FillFolded()
		found = append(found, r)
		return nil
	}, "SELECT "+logColumns+from, args...)
	if err != nil {
		return nil, fmt.Errorf("reading the access log: %w", err)
	}
	return found, nil
}

// eachCounted calls fn with the fields that tallies need of each row that
// counts. It reuses the Row.
func eachCounted(ctx context.Context, db store.DB, scope Scope, span Span, fn func(*Row)) error {
	var r Row
	fields := r.countedFields()
	from, args := scope.fromLog(db, span)
	err := db.Each(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		fn(&r)
		return nil
	}, "SELECT "+countedColumns+from+" AND outcome IN (?, ?)", append(args, click.Redirected, click.Previewed)...)
	if err != nil {
		return fmt.Errorf("counting the access log: %w", err)
	}
	return nil
}

// Position is a row's place in the order of the whole log.
type Position struct{ At, GroupID, Seq int64 }

// Position returns the row's place.
func (r *Row) Position() Position { return Position{r.At, r.GroupID, r.Seq} }

// Compare is negative if p is older than q.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.At, q.At), cmp.Compare(p.GroupID, q.GroupID), cmp.Compare(p.Seq, q.Seq))
}

// Filter picks rows of a scope. Apart from Span, a zero field picks them all.
type Filter struct {
	Span
	// Before keeps the rows that are older than it.
	Before *Position
	// AfterSeq and ThroughSeq keep the rows that were added between two Heads.
	AfterSeq, ThroughSeq int64

	Bot     *bool
	Outcome click.Outcome
	dimension.Values
}

func (f Filter) clauses(db store.DB, scope Scope) (string, []any) {
	if f.Before != nil {
		f.To = min(f.To, f.Before.At+1)
	}
	query, args := scope.fromLog(db, f.Span)
	and := func(wanted bool, condition string, values ...any) {
		if wanted {
			query, args = query+" AND "+condition, append(args, values...)
		}
	}
	if p := f.Before; p != nil {
		and(true, "(at < ? OR group_id < ? OR (group_id = ? AND seq < ?))", p.At, p.GroupID, p.GroupID, p.Seq)
	}
	and(f.ThroughSeq != 0, "seq > ? AND seq <= ?", f.AfterSeq, f.ThroughSeq)
	and(f.Bot != nil && *f.Bot, "bot_reason <> ''")
	and(f.Bot != nil && !*f.Bot, "bot_reason = ''")
	and(f.Outcome != 0, "outcome = ?", f.Outcome)
	for _, d := range dimension.All {
		// SQL cannot fold a value, so a Matcher finishes what this begins.
		if value := *d.In(&f.Values); value == dimension.None {
			and(true, d.Column+" = ''")
		} else {
			and(value != "" && d.Fold == nil, d.Column+" = ?", value)
			and(value != "" && d.Fold != nil, "INSTR("+d.Column+", ?) > 0", value)
		}
	}
	return query, args
}

// Newest returns at most limit of a scope's rows, newest first.
func Newest(ctx context.Context, db store.DB, scope Scope, f Filter, limit int) (found []Row, err error) {
	order := " ORDER BY at DESC, seq DESC LIMIT ?"
	if scope.GroupID == 0 {
		order = " ORDER BY at DESC, group_id DESC, seq DESC LIMIT ?"
	}
	matches := f.Matcher()
	for page := limit; len(found) < limit; page = max(limit, refusedPage) {
		from, args := f.clauses(db, scope)
		rows, err := queryRows(ctx, db, from+order, append(args, page))
		if err != nil {
			return nil, err
		}
		more := len(rows) == page
		if more {
			f.Before = new(rows[page-1].Position())
		}
		if found = append(found, slices.DeleteFunc(rows, func(r Row) bool { return !matches(&r.Values) })...); !more {
			break
		}
	}
	return found[:min(len(found), limit)], nil
}

// refusedPage is the least that Newest reads at a time once it has refused rows.
const refusedPage = 1000
