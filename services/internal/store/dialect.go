package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ForUpdate returns the clause that locks the rows of a SELECT until commit.
// SQLite needs none, because its transactions take turns.
func (db DB) ForUpdate() string {
	if db.Server.mysql {
		return " FOR UPDATE"
	}
	return ""
}

// ForShare is ForUpdate for rows that others may lock in the same way meanwhile.
func (db DB) ForShare() string {
	if db.Server.mysql {
		return " LOCK IN SHARE MODE"
	}
	return ""
}

// UseIndex returns the clause, to follow a table's name or alias, that forces
// an index. It is for queries that a planner with old statistics gets wrong.
func (db DB) UseIndex(name string) string {
	if db.Server.mysql {
		return " FORCE INDEX (" + name + ")"
	}
	return " INDEXED BY " + name
}

// OrderedJoin returns the JOIN keyword that reads the left table first.
func (db DB) OrderedJoin() string {
	if db.Server.mysql {
		return " STRAIGHT_JOIN "
	}
	return " CROSS JOIN "
}

// Compare returns a condition, and its arguments, that holds for the rows whose
// two columns sort before ("<") or after (">") the two values. It is written
// the way in which each engine can seek in an index.
func (db DB) Compare(first, second, operator string, a, b any) (condition string, args []any) {
	return db.compareKey([]string{first, second}, operator, []any{a, b})
}

// compareKey is Compare for any number of columns. It also takes "<=" and ">=".
func (db DB) compareKey(columns []string, operator string, values []any) (condition string, args []any) {
	if len(columns) == 1 {
		return columns[0] + " " + operator + " ?", slices.Clone(values)
	}
	if !db.Server.mysql {
		return "(" + strings.Join(columns, ", ") + ") " + operator + " " + placeholders(len(values)), slices.Clone(values)
	}
	rest, args := db.compareKey(columns[1:], operator, values[1:])
	return fmt.Sprintf("(%[1]s %[2]s ? OR (%[1]s = ? AND %[3]s))", columns[0], operator[:1], rest), append([]any{values[0], values[0]}, args...)
}

// UsePrimaryKey is UseIndex for a table's primary key.
func (db DB) UsePrimaryKey(table string) string {
	if db.Server.mysql {
		return db.UseIndex("PRIMARY")
	}
	return db.UseIndex("sqlite_autoindex_" + table + "_1")
}

// Contains returns a condition, and its one argument, that holds when column
// contains text, ignoring the case of at least the ASCII letters.
func (db DB) Contains(column, text string) (condition, arg string) {
	if db.Server.mysql && strings.ToLower(text) != strings.ToUpper(text) {
		column = "CONVERT(" + column + " USING utf8mb4) COLLATE utf8mb4_general_ci"
	}
	return column + " LIKE ? ESCAPE '!'", "%" + likeEscaper.Replace(text) + "%"
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// Upsert returns the clause that ends an INSERT which updates rows that exist.
// key lists the primary key's columns. In set, Inserted names the new values
// and a bare column the old one; no assignment may read a column that an
// earlier one sets, because the engines disagree on which value it sees.
func (db DB) Upsert(key, set string) string {
	if db.Server.mysql {
		return " ON DUPLICATE KEY UPDATE " + set
	}
	return " ON CONFLICT (" + key + ") DO UPDATE SET " + set
}

// Inserted names, within Upsert, the value that was to be inserted.
func (db DB) Inserted(column string) string {
	if db.Server.mysql {
		return "VALUES(" + column + ")"
	}
	return "excluded." + column
}

// KeepExisting returns the clause that ends an INSERT which leaves existing
// rows alone and does not count them. column is any of the table's columns.
// Unlike INSERT IGNORE, it hides no other error.
func (db DB) KeepExisting(column string) string {
	if db.Server.mysql {
		return " ON DUPLICATE KEY UPDATE " + column + " = " + column
	}
	return " ON CONFLICT DO NOTHING"
}

// In returns "(?,?,...)" and its arguments. values must not be empty, and
// should be no more than a few thousand.
func In[T any](values []T) (list string, args []any) {
	args = make([]any, len(values))
	for i, v := range values {
		args[i] = v
	}
	return placeholders(len(values)), args
}

// InNumbers is In for long lists, since it has no parameter for each value.
func (db DB) InNumbers(values []int64) (list string, args []any) {
	text, _ := json.Marshal(values) // numbers always encode
	if db.Server.mysql {
		return "(" + string(text[1:len(text)-1]) + ")", nil
	}
	return "(SELECT value FROM json_each(?))", []any{string(text)}
}

func placeholders(n int) string { return "(?" + strings.Repeat(",?", n-1) + ")" }

// Limits of one INSERT. MySQL takes up to mysqlInsertRows in one round trip, within
// the 16 MB packet of MariaDB even when every byte is escaped. For more, parsing costs
// more than round trips do, so both engines run one prepared statement many times.
const (
	mysqlInsertRows    = 1000
	mysqlInsertBytes   = 4 << 20
	mysqlPreparedRows  = 250
	sqlitePreparedRows = 16
)

// Insert adds any number of rows to a table, in one transaction, and returns
// how many rows it changed. values holds the rows one after another, each in
// the order of the comma-separated columns. suffix is empty, or comes from
// Upsert or KeepExisting. Sort rows by key to avoid deadlocks. After an error,
// a transaction that db is in must be rolled back.
func (db DB) Insert(ctx context.Context, table, columns string, values []any, suffix string) (changed int64, err error) {
	width := strings.Count(columns, ",") + 1
	if len(values)%width != 0 {
		return 0, fmt.Errorf("store: %d values do not fill rows of %s (%s)", len(values), table, columns)
	}
	if len(values) == 0 {
		return 0, nil
	}
	verb := "INSERT"
	if !db.Server.mysql && suffix == "" {
		verb = "INSERT OR FAIL" // spares a journal for each statement; the transaction is rolled back anyway
	}
	statement := func(rows int) string {
		row := placeholders(width)
		return verb + " INTO $." + table + " (" + columns + ") VALUES " + row + strings.Repeat(","+row, rows-1) + suffix
	}
	if db.Server.mysql && db.rowsThatFit(values, width, mysqlInsertRows)*width == len(values) {
		return db.Exec(ctx, statement(len(values)/width), values...)
	}
	err = db.Tx(ctx, func(tx DB) (err error) {
		changed, err = tx.insertMany(ctx, statement, width, values)
		return err
	})
	return changed, err
}

// rowsThatFit returns how many of the leading rows go into one statement.
func (db DB) rowsThatFit(values []any, width, most int) (rows int) {
	if !db.Server.mysql {
		return min(most, len(values)/width)
	}
	size := 0
	for row := range slices.Chunk(values, width) {
		for _, value := range row {
			switch v := value.(type) {
			case string:
				size += len(v)
			case []byte:
				size += len(v)
			}
		}
		if rows == most || (rows > 0 && size > mysqlInsertBytes) {
			break
		}
		rows++
	}
	return rows
}

// insertMany needs a transaction, which its prepared statement does not outlive.
func (db DB) insertMany(ctx context.Context, statement func(rows int) string, width int, values []any) (changed int64, err error) {
	most := mysqlPreparedRows
	if !db.Server.mysql {
		// The transaction still ends with ctx; a statement that watched it too
		// would start a goroutine for each few rows.
		ctx, most = context.WithoutCancel(ctx), sqlitePreparedRows
	}
	var prepared *sql.Stmt
	var query string
	if len(values) >= most*width {
		query = statement(most)
		if prepared, err = db.tx.PrepareContext(ctx, db.Qualify(query)); err != nil {
			return 0, classify(err)
		}
		defer prepared.Close()
	}
	for len(values) > 0 {
		var n int64
		rows := db.rowsThatFit(values, width, most)
		if args := values[:rows*width]; rows < most {
			n, err = db.Exec(ctx, statement(rows), args...)
		} else {
			start := time.Now()
			n, err = db.changed(prepared.ExecContext(ctx, args...))
			db.observe(ctx, query, start)
		}
		if err != nil {
			return 0, err
		}
		changed, values = changed+n, values[rows*width:]
	}
	return changed, nil
}
