package campaigns

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// What results can be by. ByColumn is followed by a header, a letter or a number.
const (
	ByLink    = "link"
	ByVariant = "variant"
	ByColumn  = "column:"
)

const (
	// MaxValues is the most of a column's values that can be listed.
	MaxValues     = 10_000
	defaultValues = 1000
	// otherValue stands for the values that are not listed.
	otherValue = "(other)"
)

// Result is what the recipients with one value did.
type Result struct {
	// Value is a cell, or the name of a link or a variant.
	Value string
	Tally
	// OptOut marks the opt-out link, whose Tally counts in no other.
	OptOut bool
	// OtherValues, if not zero, is how many values this last result sums up.
	OtherValues int64
}

// Results are a campaign's figures by one thing, best first.
type Results struct {
	// Heading names what they are by.
	Heading string
	Items   []Result
}

// Total adds up the items.
func (r Results) Total() (sum Tally) {
	for i := range r.Items {
		sum.add(r.Items[i].Tally)
	}
	return sum
}

// Only returns the first items that pass a test, up to a limit, and then one for
// all the others.
func (r Results) Only(limit int, passes func(Result) bool) Results {
	var best leaders
	for _, item := range r.Items {
		if len(best.items) < limit && item.OtherValues == 0 && passes(item) {
			best.items = append(best.items, item)
		} else {
			best.fold(item)
		}
	}
	return Results{r.Heading, best.all()}
}

// ResultsQuery says what results are by.
type ResultsQuery struct {
	// By is ByLink if empty.
	By string
	// Limit is how many of a column's values to list; zero means the default.
	Limit int
}

// Results reads every row of a campaign that has ended.
func (s *Service) Results(ctx context.Context, actor account.Actor, id int64, q ResultsQuery) (Results, error) {
	rows, err := s.readTotals(ctx, actor, id)
	if err != nil {
		return Results{}, err
	}
	return s.results(ctx, actor, rows, q)
}

func (s *Service) readTotals(ctx context.Context, actor account.Actor, id int64) (*rowReader, error) {
	return s.readRows(ctx, actor, campaign.KindCampaign, id, RowQuery{Report: true, countsOnly: true})
}

func (s *Service) results(ctx context.Context, actor account.Actor, rows *rowReader, q ResultsQuery) (Results, error) {
	limit, err := paging.Size(q.Limit, defaultValues, MaxValues)
	if err != nil {
		return Results{}, err
	}
	leave, err := s.downloads.Take(actor.WorkspaceID)
	if err != nil {
		return Results{}, err
	}
	defer leave()
	switch name, ofColumn := strings.CutPrefix(q.By, ByColumn); {
	case q.By == ByLink || q.By == "":
		return rows.byLink(ctx)
	case q.By == ByVariant:
		return rows.byValue(ctx, ByVariant, limit, func(row *Row) string { return row.Variant })
	case ofColumn:
		if err := actor.RequireRecipients(); err != nil {
			return Results{}, err
		}
		return rows.byColumn(ctx, strings.TrimSpace(name), limit)
	}
	return Results{}, problem.Field("by", "invalid_option:results_by", `must be "link", "variant" or "column:" and a header, as in "column:city"`)
}

// eachRecipient visits the rows that got their links.
func (r *rowReader) eachRecipient(ctx context.Context, visit func(*Row) error) error {
	for row, err := range r.from(ctx, 0) {
		if err != nil {
			return err
		}
		if len(row.Links) == 0 {
			continue
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

func (r *rowReader) byLink(ctx context.Context) (Results, error) {
	send := &r.job.Spec.Layout.Send
	items := []Result{{Value: ByLink}}
	if names := send.Names(); names != nil {
		items = make([]Result, len(names))
		for i, name := range names {
			items[i] = Result{Value: name, OptOut: send.IsOptOut(i)}
		}
	}
	err := r.eachRecipient(ctx, func(row *Row) error {
		for i, counts := range row.LinkCounts {
			items[i].add(tallyOf(counts.Clicks, row.salesOf(i)))
		}
		return nil
	})
	slices.SortFunc(items, byRank)
	if i := slices.IndexFunc(items, func(item Result) bool { return item.OptOut }); i >= 0 {
		items = slices.Concat(items[:i], items[i+1:], items[i:i+1])
	}
	return Results{ByLink, items}, err
}

func (r *rowReader) byColumn(ctx context.Context, name string, limit int) (Results, error) {
	layout := &r.job.Spec.Layout
	column, err := layout.Find("by", name)
	if err != nil {
		return Results{}, err
	}
	place := layout.KeptPlace(column)
	return r.byValue(ctx, layout.Label(column), limit, func(row *Row) string { return sheet.Row{Cells: row.Cells}.Text(place) })
}

func (r *rowReader) byValue(ctx context.Context, heading string, limit int, value func(*Row) string) (Results, error) {
	ranked := newRanking(r.service.cfg.TempDir)
	defer ranked.close()
	if err := r.eachRecipient(ctx, func(row *Row) error { return ranked.add(value(row), tallyOf(row.Clicks, row.Sales)) }); err != nil {
		return Results{}, err
	}
	items, err := ranked.top(limit)
	return Results{heading, items}, err
}

// personsName matches the header of a column that repeats, but that nobody compares by.
var personsName = regexp.MustCompile(`(?i)^(?:(?:first|last|given|family|full|customer|fore|sur|nick)[ _-]?)?name$|(?:姓名|名字|昵称)$`)

// GroupingColumn returns the first column, other than of people's names, whose values
// repeat in a campaign's first rows without all being the same, or -1.
func (s *Service) GroupingColumn(ctx context.Context, actor account.Actor, id int64) (int, error) {
	job, err := s.Get(ctx, actor, campaign.KindCampaign, id)
	if err != nil {
		return -1, err
	}
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return -1, err
	}
	rows, err := campaigndb.Rows(ctx, db, job, 0)
	layout := &job.Spec.Layout
	rows = slices.DeleteFunc(rows, func(row sheet.Row) bool { return !layout.WantsLink(row) })
	for column := range layout.Width {
		values := map[string]bool{}
		for _, row := range rows {
			values[row.Text(column)] = true
		}
		if len(values) > 1 && len(values) <= len(rows)/2 && !slices.Contains(layout.Stale, column) && !personsName.MatchString(layout.Label(column)) {
			return column, nil
		}
	}
	return -1, err
}
