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
//	BACKFILL table [BY rows] WITH name;
//
// which walks the table in the order of its primary key, a thousand rows at a
// time unless BY says otherwise. Each slice commits with the note that it is
// done, so it takes effect exactly once. In place of a name may stand one SQL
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

const sliceRows = 1000

var backfillStatement = regexp.MustCompile(`(?s)^BACKFILL (\w+)(?: BY ([1-9]\d*))?\s+WITH\s+(.+)$`)

// backfill fills the slice that follows a key, and returns its last key, or nil
// if no slice follows.
func (db DB) backfill(ctx context.Context, statement string, after []byte) (end []byte, err error) {
	parts := backfillStatement.FindStringSubmatch(statement)
	if parts == nil {
		return nil, fmt.Errorf("%q is not BACKFILL table [BY rows] WITH name", statement)
	}
	fill, err := backfillNamed(parts[3])
	if err != nil {
		return nil, err
	}
	rows, _ := strconv.Atoi(parts[2]) // zero without BY
	slice, err := db.sliceAfter(ctx, parts[1], after, cmp.Or(db.store.cfg.sliceRows, rows, sliceRows))
	if err != nil {
		return nil, err
	}
	if err := fill(ctx, slice); err != nil || slice.through == nil {
		return nil, err
	}
	var encoded bytes.Buffer
	err = gob.NewEncoder(&encoded).Encode(slice.through)
	return encoded.Bytes(), err
}

func backfillNamed(name string) (func(context.Context, Slice) error, error) {
	if fill := backfills[name]; fill != nil {
		return fill, nil
	}
	if strings.Count(name, "$slice") != 1 {
		return nil, fmt.Errorf("%q is neither a registered backfill nor a statement with one $slice", name)
	}
	return func(ctx context.Context, s Slice) error {
		condition, args := s.Where("")
		_, err := s.Tx.Exec(ctx, strings.Replace(name, "$slice", condition, 1), args...)
		return err
	}, nil
}

func (db DB) sliceAfter(ctx context.Context, table string, after []byte, rows int) (s Slice, err error) {
	s = Slice{Tx: db, Store: db.store}
	if s.key, err = db.primaryKey(ctx, table); err != nil {
		return s, err
	}
	if len(after) > 0 {
		if err := gob.NewDecoder(bytes.NewReader(after)).Decode(&s.after); err != nil {
			return s, err
		}
	}
	condition, args := s.Where("")
	key := "`" + strings.Join(s.key, "`, `") + "`"
	err = db.Each(ctx, func(last *sqlx.Rows) (err error) {
		s.through, err = last.SliceScan()
		return err
	}, fmt.Sprintf("SELECT %s FROM $.%s WHERE %s ORDER BY %[1]s LIMIT 1 OFFSET %[4]d", key, table, condition, rows-1), args...)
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
