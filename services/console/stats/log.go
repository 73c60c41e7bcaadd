package stats

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// Clicks returns a page of the access log, bots and refusals included. Times
// are given in the query's zone.
func (s *Service) Clicks(ctx context.Context, actor account.Actor, scope Scope, q LogQuery) (page paging.Page[Click], err error) {
	r, err := s.openLog(ctx, actor, scope, q)
	if err != nil {
		return page, err
	}
	limit, err := paging.Size(q.Limit, DefaultPage, paging.MaxSize)
	if err != nil {
		return page, err
	}
	var more bool
	if page.Items, more, err = r.next(ctx, limit); more {
		page.Next = formatCursor(*r.filter.Before)
	}
	return page, err
}

// logReader pages through the log of a target.
type logReader struct {
	target target
	filter clickdb.Filter
	zone   *time.Location
}

func (s *Service) openLog(ctx context.Context, actor account.Actor, scope Scope, q LogQuery) (*logReader, error) {
	t, p, err := s.resolveIn(ctx, actor, scope, q.Period)
	if err != nil {
		return nil, err
	}
	filter, err := q.filter()
	if err != nil {
		return nil, err
	}
	filter.Span = p.Span
	return &logReader{t, filter, p.zone}, nil
}

func (q LogQuery) filter() (f clickdb.Filter, err error) {
	outcome, isOutcome := click.ParseOutcome(q.Outcome)
	if q.Outcome != "" && !isOutcome {
		return f, problem.Field("outcome", "invalid_option:outcome", "{value:.64q} is not an outcome such as redirected, fallback or expired", q.Outcome)
	}
	f = clickdb.Filter{Bot: q.Bot, Outcome: outcome}
	if f.Values, err = dimension.ParseFilter(q.Where); err != nil || q.Cursor == "" {
		return f, err
	}
	f.Before, err = parseCursor(q.Cursor)
	return f, err
}

// next returns the next limit clicks, and whether more follow.
func (r *logReader) next(ctx context.Context, limit int) (clicks []Click, more bool, err error) {
	found, err := gather(ctx, r.target.shards, func(ctx context.Context, db store.DB) ([]clickdb.Row, error) {
		return clickdb.Newest(ctx, db, r.target.Scope, r.filter, limit+1)
	})
	if err != nil {
		return nil, false, err
	}
	rows := newest(slices.Concat(found...), limit+1)
	if more = len(rows) > limit; more {
		rows = rows[:limit]
		r.filter.Before = new(rows[limit-1].Position())
	}
	clicks, err = r.target.describe(ctx, rows, r.zone)
	return clicks, more, err
}

// newest keeps the limit newest rows, newest first.
func newest(rows []clickdb.Row, limit int) []clickdb.Row {
	slices.SortFunc(rows, func(a, b clickdb.Row) int { return b.Position().Compare(a.Position()) })
	return rows[:min(len(rows), limit)]
}

func (t target) describe(ctx context.Context, rows []clickdb.Row, zone *time.Location) ([]Click, error) {
	wanted := linkSet{}
	for i := range rows {
		wanted.add(rows[i].Shard, rows[i].GroupID, rows[i].LinkID)
	}
	hidden, err := t.hidden(ctx, wanted)
	if err != nil {
		return nil, err
	}
	links, err := t.links(ctx, wanted)
	clicks := make([]Click, len(rows))
	for i := range rows {
		clicks[i] = clickOf(&rows[i], nameOf(links[rows[i].LinkID]), zone)
		if hidden[rows[i].LinkID] {
			clicks[i].conceal()
		}
	}
	return clicks, err
}

func clickOf(r *clickdb.Row, name LinkName, zone *time.Location) Click {
	c := Click{
		At: time.UnixMilli(r.At).In(zone), LinkName: name, Outcome: r.Outcome.String(), Bot: r.BotReason != "",
		BotSignals: r.Signals.Names(), Convicted: r.Signals.Has(verdict.Convicted),
		Visitor: fmt.Sprintf("%016x", uint64(r.Visitor)), UserAgent: r.UserAgent, Referrer: r.Referrer,
		Values: r.Values, Rule: r.Rule, Variant: r.Variant,
	}
	c.ID = clickID(r)
	if r.IP.IsValid() {
		c.IP = r.IP.String()
	}
	return c
}

func formatCursor(p clickdb.Position) string {
	data, _ := binary.Append(nil, binary.BigEndian, p) // a Position has a fixed size
	return base64.RawURLEncoding.EncodeToString(data)
}

func parseCursor(cursor string) (*clickdb.Position, error) {
	p := new(clickdb.Position)
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return nil, paging.BadCursor()
	}
	if _, err := binary.Decode(data, binary.BigEndian, p); err != nil || formatCursor(*p) != cursor || p.At < 0 || p.At >= clickdb.AllTime().To {
		return nil, paging.BadCursor()
	}
	return p, nil
}
