package stats

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/problem"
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
	service *Service
	target  target
	sources []source
	filter  clickdb.Filter
	zone    *time.Location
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
	filter.Span, filter.LinkID = p.Span, t.linkID()
	sources, err := s.sources(ctx, t.groups)
	return &logReader{s, t, sources, filter, p.zone}, err
}

func (q LogQuery) filter() (f clickdb.Filter, err error) {
	outcome, isOutcome := click.ParseOutcome(q.Outcome)
	f = clickdb.Filter{
		Bot: q.Bot, Outcome: outcome, Country: geo.Country([]byte(q.Country)), Device: q.Device, ReferrerHost: strings.ToLower(q.Referrer),
	}
	switch {
	case q.Outcome != "" && !isOutcome:
		err = problem.Field("outcome", "invalid_option:outcome", "{value:.64q} is not an outcome such as redirected, fallback or expired", q.Outcome)
	case q.Country != "" && f.Country == "":
		err = problem.Field("country", "invalid_option:country", "must be a two-letter ISO 3166 code")
	case q.Device != "" && !slices.Contains(useragent.Devices(), q.Device):
		err = problem.Field("device", "invalid_option:one_of", "must be one of {choices}", strings.Join(useragent.Devices(), ", "))
	case q.Cursor != "":
		f.Before, err = parseCursor(q.Cursor)
	}
	return f, err
}

// next returns the next limit clicks, and whether more follow.
func (r *logReader) next(ctx context.Context, limit int) (clicks []Click, more bool, err error) {
	var rows []clickdb.Row
	filter := r.filter
	for _, src := range r.sources {
		if src.LastAt < filter.From {
			break
		}
		found, err := clickdb.Newest(ctx, src.db, src.GroupID, filter, limit+1)
		if err != nil {
			return nil, false, err
		}
		if rows = newest(append(rows, found...), limit+1); len(rows) > limit {
			filter.From = rows[limit].At // nothing older can be on this page
		}
	}
	if more = len(rows) > limit; more {
		rows = rows[:limit]
		r.filter.Before = new(rows[limit-1].Position())
	}
	clicks, err = r.service.describe(ctx, r.target, rows, r.zone)
	return clicks, more, err
}

// newest keeps the limit newest rows, newest first.
func newest(rows []clickdb.Row, limit int) []clickdb.Row {
	slices.SortFunc(rows, func(a, b clickdb.Row) int { return b.Position().Compare(a.Position()) })
	return rows[:min(len(rows), limit)]
}

func (s *Service) describe(ctx context.Context, t target, rows []clickdb.Row, zone *time.Location) ([]Click, error) {
	ids := map[int64][]int64{}
	for i := range rows {
		ids[rows[i].GroupID] = append(ids[rows[i].GroupID], rows[i].LinkID)
	}
	links, err := s.links(ctx, t.view, ids)
	clicks := make([]Click, len(rows))
	for i := range rows {
		clicks[i] = clickOf(&rows[i], nameOf(links[rows[i].LinkID]), zone)
	}
	return clicks, err
}

func clickOf(r *clickdb.Row, name LinkName, zone *time.Location) Click {
	c := Click{
		At: time.UnixMilli(r.At).In(zone), LinkName: name, Outcome: r.Outcome.String(), Bot: r.BotReason != "", BotReason: r.BotReason,
		Visitor: fmt.Sprintf("%016x", uint64(r.Visitor)), UserAgent: r.UserAgent, Referrer: r.Referrer,
		Country: r.Country, Region: r.Region, City: r.City, Browser: r.Browser, OS: r.OS, Device: r.Device,
		Rule: r.Rule, Variant: r.Variant,
	}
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
	if err == nil {
		_, err = binary.Decode(data, binary.BigEndian, p)
	}
	if err != nil || formatCursor(*p) != cursor || p.At < 0 || p.At >= clickdb.AllTime().To {
		return nil, paging.BadCursor()
	}
	return p, nil
}
