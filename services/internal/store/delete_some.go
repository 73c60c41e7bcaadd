package store

import (
	"context"
	"strings"
)

// DeleteSome deletes at most so many of a group's rows from a shard's table, and
// reports whether there may be more.
func (db DB) DeleteSome(ctx context.Context, table string, groupID int64, rows int) (more bool, err error) {
	where := "group_id = ? LIMIT ?"
	if !db.Server.mysql { // its DELETE takes no LIMIT
		columns, err := db.primaryKey(ctx, table)
		if err != nil {
			return false, err
		}
		key := strings.Join(columns, ", ")
		where = "(" + key + ") IN (SELECT " + key + " FROM $." + table + " WHERE " + where + ")"
	}
	deleted, err := db.Exec(ctx, "DELETE FROM $."+table+" WHERE "+where, groupID, rows)
	return deleted == int64(rows), err
}
