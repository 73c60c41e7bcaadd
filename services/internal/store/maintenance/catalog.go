// Package maintenance holds the operator's work on whole schemas: backup, restore,
// check, recovery and moving a shard. It learns the tables from the database,
// so a new table needs no change here.
package maintenance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
)

// layoutTables describe where data lies and who serves it, or are derived from
// it. A backup leaves them out, and a restored installation makes its own.
var layoutTables = []string{
	"accepted_commits", "migrations", "migration_progress", "installation", "shards", "process_reports", "shard_identity", "routes", "route_log", "edit_log", "log_heads",
	"event_log", "event_head",
}

// workspaceTables sum up the groups of one shard, which a restore deals out anew.
var workspaceTables = []string{"click_workspaces", "click_workspace_tallies"}

// IsBackedUp reports whether backups hold a table's rows.
func IsBackedUp(table string) bool {
	return !slices.Contains(layoutTables, table) && !slices.Contains(workspaceTables, table)
}

type table struct {
	name    string
	columns []column
}

type column struct {
	Table string `db:"table_id"`
	Name  string `db:"column_id"`
	Type  string `db:"type_id"`
	// Key is the place in the primary key, from 1, or zero.
	Key int `db:"key_place"`
}

const (
	sqliteColumns = `SELECT t.name AS table_id, c.name AS column_id, c.type AS type_id, c.pk AS key_place
		FROM sqlite_master t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid`
	mysqlColumns = `SELECT c.table_name AS table_id, c.column_name AS column_id, c.data_type AS type_id,
			COALESCE(k.seq_in_index, 0) AS key_place
		FROM information_schema.columns c LEFT JOIN (
			SELECT DISTINCT table_name, column_name, seq_in_index FROM information_schema.statistics
			WHERE table_schema = ? AND index_name = 'PRIMARY'
		) k ON k.table_name = c.table_name AND k.column_name = c.column_name
		WHERE c.table_schema = ? ORDER BY c.table_name, c.ordinal_position`
)

func onMySQL(db store.DB) bool { return db.Schema != "" }

// allTables returns a schema's tables by name, and none if it does not exist.
func allTables(ctx context.Context, db store.DB) (tables []table, err error) {
	var columns []column
	if onMySQL(db) {
		err = db.Select(ctx, &columns, mysqlColumns, db.Schema, db.Schema)
	} else {
		err = db.Select(ctx, &columns, sqliteColumns)
	}
	if err != nil {
		return nil, fmt.Errorf("list the tables of %s: %w", db, err)
	}
	for _, c := range columns {
		if len(tables) == 0 || tables[len(tables)-1].name != c.Table {
			tables = append(tables, table{name: c.Table})
		}
		last := &tables[len(tables)-1]
		last.columns = append(last.columns, c)
	}
	return slices.DeleteFunc(tables, func(t table) bool { return t.name == moveMark }), nil
}

// dataTables returns the tables that a backup holds.
func dataTables(ctx context.Context, db store.DB) ([]table, error) {
	tables, err := allTables(ctx, db)
	if err == nil && len(tables) == 0 {
		err = fmt.Errorf("%s has no tables", db)
	}
	return slices.DeleteFunc(tables, func(t table) bool { return !IsBackedUp(t.name) }), err
}

func (t table) columnNames() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.Name)
	}
	return names
}

// key returns the positions of the primary key's columns, in its order.
func (t table) key() (positions []int) {
	for i, c := range t.columns {
		if c.Key > 0 {
			positions = append(positions, i)
		}
	}
	slices.SortFunc(positions, func(a, b int) int { return t.columns[a].Key - t.columns[b].Key })
	return positions
}

func (t table) keyNames() (names []string) {
	for _, i := range t.key() {
		names = append(names, t.columns[i].Name)
	}
	return names
}

// each visits every row in the order of the primary key.
func (t table) each(ctx context.Context, db store.DB, visit func(row []any) error) error {
	query := "SELECT " + quoted(t.columnNames()) + " FROM $." + t.name + " ORDER BY " + quoted(t.keyNames())
	var visitErr error
	err := db.Each(ctx, func(rows *sqlx.Rows) error {
		row, err := rows.SliceScan()
		if err != nil {
			return err
		}
		visitErr = visit(row)
		return visitErr
	}, query)
	if err != nil && visitErr == nil {
		return fmt.Errorf("read %s of %s: %w", t.name, db, err)
	}
	return visitErr // as it was, and not taken for the database's
}

// holdsText reports whether SQLite must be given the column's bytes as a string.
func (c column) holdsText() bool {
	declared := strings.ToUpper(c.Type)
	return strings.Contains(declared, "CHAR") || strings.Contains(declared, "TEXT")
}

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

// snapshot is store.DB.Snapshot for a reader that may pause for long, as one
// that writes to a pipe does.
func snapshot(ctx context.Context, db store.DB, read func(tx store.DB) error) error {
	return db.Snapshot(ctx, func(tx store.DB) error {
		if onMySQL(tx) {
			if _, err := tx.Exec(ctx, "SET SESSION net_write_timeout = 86400, wait_timeout = 86400"); err != nil {
				return fmt.Errorf("%s: %w", db, err)
			}
		}
		return read(tx)
	})
}

// A batch is written once it has this many rows or bytes.
const (
	batchRows  = 20_000
	batchBytes = 16 << 20
)

// batch measures the rows that wait to be written.
type batch struct{ rows, bytes int }

func (p *batch) add(row []any) (full bool) {
	p.rows++
	for _, value := range row {
		if b, ok := value.([]byte); ok {
			p.bytes += len(b)
		}
	}
	return p.rows >= batchRows || p.bytes >= batchBytes
}
