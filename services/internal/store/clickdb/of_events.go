package clickdb

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// OfEvents returns the log row of each of one group's events, as it was judged when
// the event was written. One that has expired has no LinkID.
func OfEvents(ctx context.Context, db store.DB, events []eventdb.Pointer) ([]Row, error) {
	groupID := events[0].GroupID
	all := make([]Row, 0, len(events))
	for some := range slices.Chunk(events, maxIn) {
		var times, seqs []int64
		for _, e := range some {
			times, seqs = append(times, e.At), append(seqs, e.ID)
		}
		slices.Sort(times)
		list, args := store.In(slices.Compact(times))
		rows, err := queryRows(ctx, db, " FROM $.click_log"+db.UsePrimaryKey("click_log")+" WHERE at IN "+list+" AND group_id = ? AND seq BETWEEN ? AND ?",
			append(args, groupID, slices.Min(seqs), slices.Max(seqs)))
		if err != nil {
			return nil, err
		}
		stored := make(map[Position]*Row, len(rows))
		for i := range rows {
			stored[rows[i].Position()] = &rows[i]
		}
		for _, e := range some {
			r := Row{GroupID: groupID, At: e.At, Seq: e.ID}
			if found := stored[r.Position()]; found != nil {
				r = *found
			}
			r.BotReason, r.Signals = e.Note, verdict.Signals(e.Flags)
			all = append(all, r)
		}
	}
	return all, nil
}
