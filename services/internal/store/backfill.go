package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"
)

// backfills is written only while the program initialises.
var backfills = map[string]func(context.Context, Slice) error{}

// RegisterBackfill gives a name to the Go code of a migration. Call it from an
// init function, in a package that testkit/backfills lists. A schema file runs
// it with
//
//	BACKFILL table [BY rows] WITH name[, name...];
//
// which walks the table in the order of its primary key, a thousand rows at a
// time unless BY says otherwise. Each slice commits with the note that it is
// done, so it takes effect exactly once. In place of the names may stand one SQL
// statement, in which $slice is the condition for the slice's rows.
//
// A backfill sees the tables as its step finds them, so it should name its own
// columns, and not use queries that later steps will change. It must not add
// rows to the table that it walks, nor change their keys.
func RegisterBackfill(name string, fill func(context.Context, Slice) error) {
	if backfills[name] != nil {
		panic("store: two backfills are named " + name)
	}
	backfills[name] = fill
}

// Slice is some consecutive rows of the table that a backfill walks.
type Slice struct {
	// Tx takes all of the backfill's writes.
	Tx DB
	// Store is for reading other schemas, such as a group's workspace.
	Store *Store

	key []string
	// Either is nil where the slice reaches the table's end.
	after, through []any
}

// Where returns the condition for the slice's rows, and its arguments. alias is
// the table's name in the query, or empty.
func (s Slice) Where(alias string) (condition string, args []any) {
	columns := make([]string, len(s.key))
	for i, name := range s.key {
		columns[i] = strings.TrimPrefix(alias+".`"+name+"`", ".")
	}
	condition = "1 = 1"
	if s.after != nil {
		condition, args = s.Tx.compareKey(columns, ">", s.after)
	}
	if s.through != nil {
		upper, values := s.Tx.compareKey(columns, "<=", s.through)
		condition, args = condition+" AND "+upper, append(args, values...)
	}
	return "(" + condition + ")", args
}

// Span returns a condition, and its arguments, that holds where column lies
// within the slice's values of the key's first column. It is for other tables.
func (s Slice) Span(column string) (condition string, args []any) {
	condition = "1 = 1"
	if s.after != nil {
		condition, args = column+" >= ?", []any{s.after[0]}
	}
	if s.through != nil {
		condition, args = condition+" AND "+column+" <= ?", append(args, s.through[0])
	}
	return "(" + condition + ")", args
}

const sliceRows = 1000

var backfillStatement = regexp.MustCompile(`(?s)^BACKFILL (\w+)(?: BY ([1-9]\d*))?\s+WITH\s+(.+)$`)

// walk is a BACKFILL statement.
type walk struct {
	table string
	rows  int // of a slice
	fills []func(context.Context, Slice) error
}

func (s *Store) parseWalk(statement string) (walk, error) {
	parts := backfillStatement.FindStringSubmatch(statement)
	if parts == nil {
		return walk{}, fmt.Errorf("%q is not BACKFILL table [BY rows] WITH name", statement)
	}
	rows, _ := strconv.Atoi(parts[2]) // zero without BY
	w, with := walk{table: parts[1], rows: cmp.Or(s.cfg.sliceRows, rows, sliceRows)}, parts[3]
	if strings.Count(with, "$slice") == 1 {
		w.fills = append(w.fills, func(ctx context.Context, s Slice) error {
			condition, args := s.Where("")
			_, err := s.Tx.Exec(ctx, strings.Replace(with, "$slice", condition, 1), args...)
			return err
		})
		return w, nil
	}
	for name := range strings.SplitSeq(with, ", ") {
		if backfills[name] == nil {
			return walk{}, fmt.Errorf("%q is neither a registered backfill nor a statement with one $slice", name)
		}
		w.fills = append(w.fills, backfills[name])
	}
	return w, nil
}

// fill fills the slice that follows a key, and returns its last key, or nil if
// no slice follows.
func (w walk) fill(ctx context.Context, tx DB, after []byte) (end []byte, err error) {
	slice, err := tx.restAfter(ctx, w.table, after)
	if err != nil {
		return nil, err
	}
	condition, args := slice.Where("")
	key := "`" + strings.Join(slice.key, "`, `") + "`"
	err = tx.Each(ctx, func(last *sqlx.Rows) (err error) {
		slice.through, err = last.SliceScan()
		return err
	}, fmt.Sprintf("SELECT %s FROM $.%s WHERE %s ORDER BY %[1]s LIMIT 1 OFFSET %[4]d", key, w.table, condition, w.rows-1), args...)
	if err != nil {
		return nil, err
	}
	for _, fill := range w.fills {
		if err := fill(ctx, slice); err != nil {
			return nil, err
		}
	}
	if slice.through == nil {
		return nil, nil
	}
	var encoded bytes.Buffer
	err = gob.NewEncoder(&encoded).Encode(slice.through)
	return encoded.Bytes(), err
}

// restAfter returns the slice of all the rows that follow a key.
func (db DB) restAfter(ctx context.Context, table string, after []byte) (s Slice, err error) {
	s = Slice{Tx: db, Store: db.store}
	if s.key, err = db.primaryKey(ctx, table); err != nil || len(after) == 0 {
		return s, err
	}
	err = gob.NewDecoder(bytes.NewReader(after)).Decode(&s.after)
	return s, err
}

func (db DB) primaryKey(ctx context.Context, table string) (columns []string, err error) {
	if db.Server.mysql {
		err = db.Select(ctx, &columns, `SELECT column_name FROM information_schema.statistics
			WHERE table_schema = ? AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index`, db.Schema, table)
	} else {
		err = db.Select(ctx, &columns, "SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", table)
	}
	if err == nil && len(columns) == 0 {
		return nil, fmt.Errorf("there is no table %s", table)
	}
	return columns, err
}
