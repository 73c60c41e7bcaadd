package store

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// OutboxRow is a row of event_log that has no position yet. See package eventdb.
type OutboxRow struct {
	WorkspaceID, GroupID int64
	Type, Size           int
	Items                []byte
}

// outbox holds a transaction's rows for one shard.
type outbox struct {
	shard DB
	rows  []OutboxRow
}

// AddToOutbox has a row written just before db's transaction commits. So the
// outbox is the last thing that any writer locks, and is locked only briefly.
func (db DB) AddToOutbox(row OutboxRow) {
	if db.tx == nil {
		panic("store: an event must commit with what it reports")
	}
	db.outboxes[db.Index] = outbox{db, append(db.outboxes[db.Index].rows, row)}
}

// writeOutbox costs two statements for each shard that has rows. The head stays
// locked until commit, because auto-increment order is not commit order.
func (db DB) writeOutbox(ctx context.Context) error {
	const (
		insert = "INSERT INTO $.event_log (position, workspace_id, group_id, type, at, size, items) VALUES "
		values = "((SELECT position FROM $.event_head WHERE id = 1) - ?, ?, ?, ?, ?, ?, ?)"
		most   = 100
	)
	for _, index := range slices.Sorted(maps.Keys(db.outboxes)) {
		shard := db.outboxes[index].shard
		for rows := range slices.Chunk(db.outboxes[index].rows, most) {
			if _, err := shard.Exec(ctx, "UPDATE $.event_head SET position = position + ? WHERE id = 1", len(rows)); err != nil {
				return err
			}
			var args []any
			now := shard.Now().UnixMilli()
			for i, r := range rows {
				args = append(args, len(rows)-1-i, r.WorkspaceID, r.GroupID, r.Type, now, r.Size, r.Items)
			}
			if _, err := shard.Exec(ctx, insert+values+strings.Repeat(", "+values, len(rows)-1), args...); err != nil {
				return err
			}
		}
	}
	return nil
}
