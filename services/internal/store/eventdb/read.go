package eventdb

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
)

// Filter picks events. A zero field picks them all.
type Filter struct {
	WorkspaceID, GroupID int64
	Types                []Type
}

// Row is a row of the outbox, without its items.
type Row struct {
	Shard       int
	Position    int64 `db:"position"`
	WorkspaceID int64 `db:"workspace_id"`
	GroupID     int64 `db:"group_id"`
	Type        Type  `db:"type"`
	// WrittenAt is the time of the commit.
	WrittenAt int64 `db:"at"`
	Size      int   `db:"size"`
}

// Pointer is one event as it is stored.
type Pointer struct {
	*Row
	Index int // within the row
	Item
}

// Read returns the next events after a cursor and up to the heads, and the cursor
// after them. There are fewer than limit only at the end. Each shard's are in the
// order of their commits, and shards are merged by time.
func (h *Heads) Read(ctx context.Context, from Cursor, f Filter, limit int) (found []Pointer, next Cursor, err error) {
	if err := h.Check(from); err != nil {
		return nil, from, cmp.Or(h.vouch(ctx), err)
	}
	moved := slices.DeleteFunc(slices.Clone(h.store.Shards()), func(db store.DB) bool { return from.places[db.Index] == h.last[db.Index] })
	waiting := make([][]Row, len(h.last))
	_, err = store.Gather(ctx, moved, func(ctx context.Context, db store.DB) (_ struct{}, err error) {
		waiting[db.Index], err = f.rows(ctx, db, from.places[db.Index].position, h.last[db.Index].position, limit)
		return struct{}{}, err
	})
	if err != nil {
		return nil, from, err
	}
	if len(moved) > 0 {
		if err := h.vouch(ctx); err != nil {
			return nil, from, err
		}
	}
	found = merge(waiting, from, limit)
	if err := h.fillItems(ctx, found); err != nil {
		return nil, from, err
	}
	if len(found) < limit {
		return found, h.Newest(), nil
	}
	next = from.After(found...)
	for shard, rows := range waiting {
		// So that a shard with nothing for this reader cannot make its cursor old.
		if len(rows) == 0 {
			next.places[shard] = h.last[shard]
		}
	}
	return found, next, nil
}

func (f Filter) rows(ctx context.Context, db store.DB, after, through int64, limit int) (rows []Row, err error) {
	from, where, args := "$.event_log", "position > ? AND position <= ?", []any{after, through}
	if f.WorkspaceID != 0 {
		from, where, args = from+db.UseIndex("event_log_by_workspace"), where+" AND workspace_id = ?", append(args, f.WorkspaceID)
	}
	if f.GroupID != 0 {
		where, args = where+" AND group_id = ?", append(args, f.GroupID)
	}
	if len(f.Types) > 0 {
		list, types := store.In(f.Types)
		where, args = where+" AND type IN "+list, append(args, types...)
	}
	err = db.Select(ctx, &rows, "SELECT position, workspace_id, group_id, type, at, size FROM "+from+" WHERE "+where+" ORDER BY position LIMIT ?", append(args, limit)...)
	for i := range rows {
		rows[i].Shard = db.Index
	}
	return rows, err
}

// merge returns pointers that have no items yet.
func merge(waiting [][]Row, from Cursor, limit int) (found []Pointer) {
	waiting = slices.Clone(waiting)
	for len(found) < limit {
		var oldest *Row
		for _, rows := range waiting {
			if len(rows) > 0 && (oldest == nil || rows[0].WrittenAt < oldest.WrittenAt) {
				oldest = &rows[0]
			}
		}
		if oldest == nil {
			break
		}
		waiting[oldest.Shard] = waiting[oldest.Shard][1:]
		start := 0
		if p := from.places[oldest.Shard]; oldest.Position == p.position+1 {
			start = int(p.skip)
		}
		for i := start; i < oldest.Size && len(found) < limit; i++ {
			found = append(found, Pointer{Row: oldest, Index: i})
		}
	}
	return found
}

func (h *Heads) fillItems(ctx context.Context, pointers []Pointer) error {
	positions := map[int][]int64{}
	for _, p := range pointers {
		positions[p.Shard] = append(positions[p.Shard], p.Position)
	}
	items := map[[2]int64][]Item{}
	for shard, some := range positions {
		list, args := store.In(slices.Compact(some))
		err := h.store.Shard(shard).Each(ctx, func(rows *sqlx.Rows) (err error) {
			var position int64
			var stored []byte
			if err := rows.Scan(&position, &stored); err != nil {
				return err
			}
			items[[2]int64{int64(shard), position}], err = decode(stored)
			return err
		}, "SELECT position, items FROM $.event_log WHERE position IN "+list, args...)
		if err != nil {
			return err
		}
	}
	for i, p := range pointers {
		all := items[[2]int64{int64(p.Shard), p.Position}]
		if len(all) != p.Size {
			return fmt.Errorf("position %d of shard %d: %w", p.Position, p.Shard, errDamaged)
		}
		pointers[i].Item = all[p.Index]
	}
	return nil
}

// Follow returns what each pointer leads to. load is given those of one group and
// type at a time, with their shard, and returns a value for each.
func Follow[T any](ctx context.Context, s *store.Store, pointers []Pointer, load func(store.DB, []Pointer) ([]T, error)) ([]T, error) {
	alike := map[[2]int64][]int{}
	for i, p := range pointers {
		key := [2]int64{p.GroupID, int64(p.Type)}
		alike[key] = append(alike[key], i)
	}
	var shards []store.DB
	for _, places := range alike {
		shards = append(shards, s.Shard(pointers[places[0]].Shard))
	}
	all, vouch := make([]T, len(pointers)), witness(shards)
	for _, places := range alike {
		some := make([]Pointer, len(places))
		for i, place := range places {
			some[i] = pointers[place]
		}
		values, err := load(s.Shard(some[0].Shard), some)
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			all[place] = values[i]
		}
	}
	return all, vouch(ctx)
}
