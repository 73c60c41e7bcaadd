package dashboard

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/problem"
)

type uploadPage struct {
	jobFrame
	places
	Limits    sheet.Limits
	Encodings []string
}

func (*uploadPage) UTMParams() []string { return campaign.UTMParams }

func (s jobSection) uploadPage(ctx context.Context, r *request) error {
	if err := r.actor.Require(account.Editor); err != nil {
		return err
	}
	places, err := s.places(ctx, r)
	if err != nil {
		return err
	}
	return s.render(ctx, r, "campaigns/upload", &uploadPage{s.frame(), places, s.cfg.Campaigns.Limits(), append(r.encodings(), "utf-16le", "utf-16be")})
}

func (s jobSection) receive(r *request) (*campaigns.Upload, error) {
	body := httpserver.Body(r.c, s.cfg.Campaigns.Limits().Bytes+campaigns.FormOverhead)
	up, err := s.cfg.Campaigns.Receive(r.actor, string(r.c.ContentType()), body)
	if err != nil {
		return nil, err
	}
	if err := joinRows(up.Fields); err != nil {
		return nil, errors.Join(err, up.Close())
	}
	return up, nil
}

func (s jobSection) start(ctx context.Context, r *request) error {
	up, err := s.receive(r)
	if err != nil {
		return err
	}
	defer up.Close()
	job, err := s.create(s.cfg.Campaigns, ctx, r.actor, up, r.idempotencyKey())
	if err != nil {
		return err
	}
	return r.goTo(s.frame().Base+"/"+link.FormatID(job.ID), "")
}

type previewPage struct {
	jobFrame
	*campaigns.Preview
	Columns  []column
	Mappings []mapping
	// Undecided is the choice that is yet to be made.
	Undecided string
	// Headers, if the header is in doubt, are the rows that could be it.
	Headers []int64
	// Unique is the column that was chosen to have no repeats.
	Unique string

	explain func(*problem.Error) string
}

// column is a column of the file, and the field that it was taken for, if any.
type column struct {
	Letter, Name string
	Field        campaign.Field
	// Stale is set for a column of Hopline's own that will be replaced.
	Stale bool
}

// mapping is the choice of a field's column.
type mapping struct {
	Field campaign.Field
	// Chosen is what the user picked; if that is empty, Detected is in force.
	Chosen, Detected string
	Wanted           bool
	Page             *previewPage
}

// InPlay reports whether the choice matters to this file. The others are folded away.
func (m mapping) InPlay() bool {
	return m.Field == campaign.URL || m.Wanted || m.Chosen != "" || m.Detected != ""
}

func (s jobSection) preview(ctx context.Context, r *request) error {
	up, err := s.receive(r)
	if err != nil {
		return err
	}
	defer up.Close()
	preview, err := s.cfg.Campaigns.Preview(ctx, r.actor, up, s.purpose)
	if err != nil && problem.From(err).Code == "encoding_needed" {
		return s.offerEncodings(r, up, err)
	}
	if err != nil {
		return err
	}
	page := &previewPage{jobFrame: s.frame(), Preview: preview}
	page.describeColumns(s.purpose, up.Fields)
	if preview.Problem != nil {
		page.Undecided = r.Explain(preview.Problem)
		page.offerHeaders()
	}
	page.explain = r.Explain
	return s.fragment(r, "campaigns/upload", "preview", page)
}

func (p *previewPage) describeColumns(purpose campaign.Purpose, chosen url.Values) {
	for i := range p.Layout.Width {
		p.Columns = append(p.Columns, column{Letter: sheet.ColumnName(i), Name: p.Layout.Name(i), Stale: slices.Contains(p.Layout.Stale, i)})
	}
	p.Unique = chosen.Get("unique")
	for _, field := range purpose.Fields() {
		if field == campaign.URL && len(p.Layout.Send.Links) > 0 {
			continue
		}
		m := mapping{Page: p, Field: field, Chosen: chosen.Get(field.Param()), Wanted: p.Problem != nil && p.Problem.Field == field.Param()}
		m.Wanted = m.Wanted || slices.ContainsFunc(p.Questions, func(q campaign.Question) bool { return q.Field == field })
		if i := p.Layout.Column(field); i >= 0 && i < len(p.Columns) {
			p.Columns[i].Field, m.Detected = field, p.Layout.Label(i)
		}
		p.Mappings = append(p.Mappings, m)
	}
}

func (p *previewPage) offerHeaders() {
	if p.Problem.Code != "ambiguous_header" {
		return
	}
	doubtful, _ := strconv.ParseInt(p.Problem.Values["row"], 10, 64) // the service wrote it
	if p.Headers = []int64{doubtful}; p.Layout.HeaderRow > 0 {
		p.Headers = append(p.Headers, p.Layout.HeaderRow)
		slices.Sort(p.Headers)
	}
}

// Asks reports whether the choice that is yet to be made has the given code and variant.
func (p *previewPage) Asks(id string) bool {
	return p.Problem != nil && strings.HasPrefix(p.Problem.ID(), id)
}

// TitleCount is the number of titles, of which Titles may hold only the first.
func (p *previewPage) TitleCount() int64 { return int64(p.Layout.Titles) }

// Reason words a row's error, after the column at fault.
func (p *previewPage) Reason(err *problem.Error) string {
	if column := err.Values["column"]; column != "" {
		return column + " · " + p.explain(err)
	}
	return p.explain(err)
}

// Choice is what names column c to the service, which tries headers before letters.
func (p *previewPage) Choice(c column) string {
	if slices.ContainsFunc(p.Columns, func(other column) bool { return other != c && strings.EqualFold(other.Name, c.Letter) }) {
		return strconv.Itoa(slices.Index(p.Columns, c) + 1)
	}
	return c.Letter
}
