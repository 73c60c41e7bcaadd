package clickdb

import (
	"cmp"
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
)

// Hold is how long a suspect click waits for the requests that may follow it.
const Hold = verdict.Near * time.Millisecond

// firstSuspectAt returns the lowest id of the suspects that may be judged from a time on.
func firstSuspectAt(due time.Time) int64 { return due.UnixMilli() << 16 }

// firstStranded returns the lowest id of the suspects that were held before a clock was
// set back. They count as due, or they would wait for as long, and their group's later
// suspects behind them.
func firstStranded(db store.DB) int64 { return firstSuspectAt(db.Now().Add(Hold + time.Minute)) }

// suspectDetails is the JSON of click_suspects. Its names, and those of a Row, are stored.
type suspectDetails struct {
	Row
	Host   string // which a Row's JSON leaves out
	Day    int64
	Source int64
	Crowd  verdict.Crowd
}

func holdSuspects(ctx context.Context, tx store.DB, groupID int64, suspects []*Arrival) error {
	if len(suspects) == 0 {
		return nil
	}
	var id int64
	if err := tx.Get(ctx, &id, "SELECT id FROM $.click_suspects WHERE group_id = ? ORDER BY id DESC LIMIT 1", groupID); err != nil && !store.IsMissing(err) {
		return err
	}
	id = max(id, firstSuspectAt(tx.Now().Add(Hold)))
	values := make([]any, 0, 7*len(suspects))
	for _, s := range suspects {
		details := suspectDetails{s.Row, s.ReferrerHost, s.Day, s.Source, s.Crowd}
		details.IP, details.Referrer, details.UserAgent = netip.Addr{}, "", "" // Anonymize must reach these
		text, err := json.Marshal(&details)
		if err != nil {
			return err
		}
		id++
		values = append(values, groupID, id, s.LinkID, append([]byte{}, s.IP.AsSlice()...), s.Referrer, s.UserAgent, string(text))
	}
	_, err := tx.Insert(ctx, "click_suspects", "group_id, id, link_id, ip, referrer, user_agent, details", values, "")
	return err
}

// takeSuspects removes and returns all of those on some links, oldest first.
func takeSuspects(ctx context.Context, tx store.DB, groupID int64, linkIDs []int64) (suspects []*Arrival, err error) {
	var ids []int64
	query := "SELECT id, ip, referrer, user_agent, details FROM $.click_suspects" + tx.UseIndex("click_suspects_by_link") + " WHERE link_id IN "
	scan := func(rows *sqlx.Rows) error {
		var id int64
		var ip, text []byte
		var referrer, agent string
		var d suspectDetails
		if err := rows.Scan(&id, &ip, &referrer, &agent, &text); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &d); err != nil {
			return err
		}
		d.IP, _ = netip.AddrFromSlice(ip)
		d.Referrer, d.UserAgent, d.ReferrerHost = referrer, agent, d.Host
		ids, suspects = append(ids, id), append(suspects, &Arrival{Row: d.Row, Day: d.Day, Source: d.Source, Crowd: d.Crowd})
		return nil
	}
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(linkIDs))), maxIn) {
		// The lock makes an erasure either come first, or find the rows in the log.
		list, args := store.In(chunk)
		if err := tx.Each(ctx, scan, query+list+" AND group_id = ?"+tx.ForUpdate(), append(args, groupID)...); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(suspects, func(x, y *Arrival) int { return cmp.Compare(x.At, y.At) })
	return suspects, execIn(ctx, tx, "DELETE FROM $.click_suspects WHERE group_id = ? AND id IN ", []any{groupID}, ids)
}

// execIn is eachIn for a statement that returns no rows.
func execIn(ctx context.Context, tx store.DB, statement string, args []any, values []int64) error {
	slices.Sort(values)
	for chunk := range slices.Chunk(slices.Compact(values), maxIn) {
		list, listArgs := store.In(chunk)
		if _, err := tx.Exec(ctx, statement+list, slices.Concat(args, listArgs)...); err != nil {
			return err
		}
	}
	return nil
}

// GroupsToJudge lists the groups of a shard with a suspect that is due at the time now.
func GroupsToJudge(ctx context.Context, db store.DB, now time.Time) (ids []int64, err error) {
	err = db.Select(ctx, &ids, "SELECT group_id FROM $.click_suspects GROUP BY group_id HAVING MIN(id) < ? OR MAX(id) >= ?", firstSuspectAt(now), firstStranded(db))
	return ids, err
}
