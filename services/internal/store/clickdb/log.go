package clickdb

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/store"
)

// Position is a row's place in the order of the whole log.
type Position struct{ At, GroupID, Seq int64 }

// Position returns the row's place.
func (r *Row) Position() Position { return Position{r.At, r.GroupID, r.Seq} }

// Compare is negative if p is older than q.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.At, q.At), cmp.Compare(p.GroupID, q.GroupID), cmp.Compare(p.Seq, q.Seq))
}

// Filter picks rows of a group. Apart from Span, a zero field picks them all.
type Filter struct {
	Span
	LinkID int64
	// Before keeps the rows that are older than it.
	Before *Position
	// AfterSeq and ThroughSeq keep the rows that were added between two Heads.
	AfterSeq, ThroughSeq int64

	Bot                           *bool
	Outcome                       click.Outcome
	Country, Device, ReferrerHost string
}

func (f Filter) clauses(db store.DB, groupID int64) (string, []any) {
	p := f.Before
	if p != nil && groupID > p.GroupID {
		f.To = min(f.To, p.At)
	} else if p != nil {
		f.To = min(f.To, p.At+1)
	}
	query, args := fromLog(db, groupID, f.LinkID, f.Span)
	and := func(wanted bool, condition string, values ...any) {
		if wanted {
			query, args = query+" AND "+condition, append(args, values...)
		}
	}
	if p != nil {
		and(groupID == p.GroupID, "(at < ? OR seq < ?)", p.At, p.Seq)
	}
	and(f.ThroughSeq != 0, "seq > ? AND seq <= ?", f.AfterSeq, f.ThroughSeq)
	and(f.Bot != nil && *f.Bot, "bot_reason <> ''")
	and(f.Bot != nil && !*f.Bot, "bot_reason = ''")
	and(f.Outcome != 0, "outcome = ?", f.Outcome)
	and(f.Country != "", "country = ?", f.Country)
	and(f.Device != "", "device = ?", f.Device)
	and(f.ReferrerHost != "", "referrer_host = ?", f.ReferrerHost)
	return query, args
}

// Newest returns at most limit of a group's rows, newest first.
func Newest(ctx context.Context, db store.DB, groupID int64, f Filter, limit int) (found []Row, err error) {
	from, args := f.clauses(db, groupID)
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		var r Row
		var ip []byte
		err := rows.Scan(&r.GroupID, &r.At, &r.Seq, &r.LinkID, &r.Outcome, &r.Firsts, &r.Rule, &r.Variant, &r.Visitor, &r.BotReason,
			&r.Country, &r.Region, &r.City, &r.Browser, &r.OS, &r.Device, &r.ReferrerHost, &ip, &r.Referrer, &r.UserAgent)
		r.IP, _ = netip.AddrFromSlice(ip) // none is stored as no bytes
		r.UserAgent = restoreAgent.Replace(r.UserAgent)
		found = append(found, r)
		return err
	}, "SELECT "+logColumns+from+" ORDER BY at DESC, seq DESC LIMIT ?", append(args, limit)...)
	if err != nil {
		return nil, fmt.Errorf("reading the log of group %d: %w", groupID, err)
	}
	return found, nil
}
