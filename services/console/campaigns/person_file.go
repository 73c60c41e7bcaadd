package campaigns

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// PersonFile returns all that is held of a person, a fact to a row: cells, messages,
// links, their earlier versions, clicks and conversions. An empty format means CSV.
func (s *Service) PersonFile(ctx context.Context, actor account.Actor, contact string, format sheet.Format) (*Download, error) {
	format = cmp.Or(format, sheet.CSV)
	if err := checkFormat(format); err != nil {
		return nil, err
	}
	rows, err := s.personRows(ctx, actor, contact, "download")
	if err != nil {
		return nil, err
	}
	zone, err := s.zone(ctx, actor, "")
	if err != nil {
		return nil, err
	}
	return s.stream(ctx, actor, "person-"+time.Now().In(zone).Format(time.DateOnly), format, func(ctx context.Context, out sheet.Writer) error {
		if err := out.Header([]string{"campaign", "row", "kind", "of", "at", "name", "value"}); err != nil {
			return err
		}
		for i := range rows {
			db, err := s.shard(ctx, rows[i].Campaign.GroupID)
			if err != nil {
				return err
			}
			if err := (&personFile{out: out, db: db, zone: zone, row: &rows[i]}).write(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// personFile writes what one row has led to.
type personFile struct {
	out  sheet.Writer
	db   store.DB
	zone *time.Location
	row  *PersonRow
}

// facts writes those pairs of a name and a value that have a value.
func (f *personFile) facts(kind, of string, at int64, pairs ...string) error {
	moment := time.UnixMilli(at).In(f.zone).Format(time.RFC3339)
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] == "" {
			continue
		}
		if err := f.out.Row([]string{f.row.Campaign.Name, strconv.FormatInt(f.row.Number, 10), kind, of, moment, pair[0], pair[1]}); err != nil {
			return err
		}
	}
	return nil
}

func (f *personFile) write(ctx context.Context) error {
	var cells []string
	for i, column := range f.row.Columns {
		cells = append(cells, column, f.row.Cells[i])
	}
	uploaded := f.row.Campaign.CreatedAt
	if err := cmp.Or(f.facts("cell", "", uploaded, cells...), f.facts("message", "", uploaded, "message", f.row.Message)); err != nil {
		return err
	}
	for i := range f.row.Held {
		l := &f.row.Held[i].Link
		if err := cmp.Or(f.link(ctx, l), f.clicks(ctx, l), f.conversions(ctx, l)); err != nil {
			return err
		}
	}
	return nil
}

func (f *personFile) link(ctx context.Context, l *link.Link) error {
	if err := f.facts("link", l.ShortURL, l.CreatedAt, append(settingFacts(&l.Settings), "clicks", strconv.FormatInt(l.Clicks, 10))...); err != nil {
		return err
	}
	history, err := linkdb.History(ctx, f.db, l, l.Version, math.MaxInt32)
	for i := range history {
		err = cmp.Or(err, f.facts("earlier_link", l.ShortURL, history[i].At, settingFacts(&history[i].Before)...))
	}
	return err
}

func settingFacts(s *link.Settings) (pairs []string) {
	_ = s.EachURL(func(field string, url *string) error {
		pairs = append(pairs, field, *url)
		return nil
	})
	return append(pairs, "title", s.Title, "tags", strings.Join(s.Tags, ", "), "external_id", s.ExternalID, "metadata", s.Metadata)
}

func (f *personFile) clicks(ctx context.Context, l *link.Link) error {
	const page = 1000
	scope, filter := clickdb.Scope{WorkspaceID: l.WorkspaceID, GroupID: l.GroupID, LinkID: l.ID}, clickdb.Filter{Span: clickdb.AllTime()}
	for {
		clicks, err := clickdb.Newest(ctx, f.db, scope, filter, page)
		for i := range clicks {
			c, address := &clicks[i], ""
			if c.IP.IsValid() {
				address = c.IP.String()
			}
			err = cmp.Or(err, f.facts("click", l.ShortURL, c.At, "outcome", c.Outcome.String(), "ip", address, "user_agent", c.UserAgent, "referrer", c.Referrer,
				"country", c.Country, "region", c.Region, "city", c.City, "bot_reason", c.BotReason))
		}
		if err != nil || len(clicks) < page {
			return err
		}
		filter.Before = new(clicks[page-1].Position())
	}
}

func (f *personFile) conversions(ctx context.Context, l *link.Link) error {
	all, err := conversiondb.OfLink(ctx, f.db, l.GroupID, l.ID)
	for _, c := range all {
		kind := "conversion"
		if c.Deleted {
			kind = "deleted_conversion"
		}
		err = cmp.Or(err, f.facts(kind, l.ShortURL, c.At, "event", c.Event, "external_id", c.ExternalID, "amount", c.Amount.Decimal(), "currency", c.Amount.Currency))
	}
	return err
}
