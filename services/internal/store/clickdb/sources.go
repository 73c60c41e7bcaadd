package clickdb

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
)

// moment finds the requests for a link in one millisecond.
type moment struct{ linkID, at int64 }

// followSources adds the rows to the trails of their sources. It returns the requests,
// among them and in the log, that turn out to have ManyRecipients, with their agents' hashes.
func (a *appender) followSources(ctx context.Context, now time.Time) (many map[moment]uint32, err error) {
	rows := slices.DeleteFunc(slices.Clone(a.rows), func(r *Arrival) bool {
		// Outside a campaign many links may be one reader's, but nobody reads in a mail filter.
		personal := a.links[r.LinkID].recipient.job != 0 || r.Crowd == verdict.FilterCrowd
		return r.Crowd == verdict.NoCrowd || r.BotReason != "" || r.Signals.Convicts() || !personal
	})
	trails, err := a.loadTrails(ctx, rows)
	if err != nil {
		return nil, err
	}
	many = map[moment]uint32{}
	for _, r := range rows {
		who := a.links[r.LinkID].recipient
		var found []verdict.Sighting
		trails[r.Source], found = trails[r.Source].Add(verdict.Sighting{
			At: r.At, LinkID: r.LinkID, Recipient: who.job<<40 + who.row, Agent: r.agentHash(), Crowd: r.Crowd, Handheld: r.isHandheld(),
		})
		for _, s := range found {
			many[moment{s.LinkID, s.At}] = s.Agent
		}
	}
	values := make([]any, 0, 4*len(trails))
	for _, source := range slices.Sorted(maps.Keys(trails)) {
		text, err := json.Marshal(trails[source])
		if err != nil {
			return nil, err
		}
		values = append(values, a.head.GroupID, source, now.UnixMilli(), string(text))
	}
	_, err = a.tx.Insert(ctx, "click_sources", "group_id, source, judged_at, trail", values,
		a.tx.Upsert("group_id, source", "judged_at = "+a.tx.Inserted("judged_at")+", trail = "+a.tx.Inserted("trail")))
	return many, err
}

func (r *Row) agentHash() uint32 { return crc32.ChecksumIEEE([]byte(r.UserAgent)) }

func (a *appender) loadTrails(ctx context.Context, rows []*Arrival) (map[int64]verdict.Trail, error) {
	sources := make([]int64, len(rows))
	for i, r := range rows {
		sources[i] = r.Source
	}
	trails := map[int64]verdict.Trail{}
	return trails, eachIn(ctx, a.tx, "SELECT source, trail FROM $.click_sources WHERE group_id = ? AND source IN ", []any{a.head.GroupID}, sources, func(rows *sqlx.Rows) error {
		var source int64
		var text []byte
		var trail verdict.Trail
		if err := rows.Scan(&source, &text); err != nil {
			return err
		}
		err := json.Unmarshal(text, &trail)
		trails[source] = trail
		return err
	})
}

// ExpireSources forgets the sources of a shard that are of no more use at the time now.
func ExpireSources(ctx context.Context, db store.DB, now time.Time) error {
	_, err := db.Exec(ctx, "DELETE FROM $.click_sources WHERE judged_at < ?", now.UnixMilli()-verdict.Memory)
	return err
}
