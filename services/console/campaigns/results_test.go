package campaigns

import (
	"fmt"
	"io"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// The links of threeLinks, by their places in a row.
const (
	stopLink = iota
	offerLink
	mapLink
)

// threeLinks makes a campaign whose first link is the opt-out.
func (f *fixture) threeLinks(file string, more url.Values) campaign.Job {
	up := f.upload(file, "opt_out=stop")
	defer up.Close()
	up.Fields["link"] = []string{"stop=https://a.com/stop?u={name}", "offer=https://a.com/offer?u={name}", "map=https://a.com/map"}
	for name, values := range more {
		up.Fields[name] = values
	}
	return f.finish(f.Create(f.ctx, f.actor, up, ""))
}

func (f *fixture) allRows(job campaign.Job) (rows []Row) {
	reader := must(f.readRows(f.ctx, f.actor, job.Kind, job.ID, RowQuery{Messages: true}))
	must(0, reader.eachRecipient(f.ctx, func(row *Row) error {
		rows = append(rows, *row)
		return nil
	}))
	return rows
}

const sentAt = 1_800_000_000_000

// open sets the counters of a link of the row with a name, as analytics would.
func (f *fixture) open(job campaign.Job, name string, link int, clicks int64, after time.Duration) {
	rows := f.allRows(job)
	row := rows[slices.IndexFunc(rows, func(row Row) bool { return row.Cells[0] == name })]
	at := sentAt + after.Milliseconds()
	if clicks == 0 {
		at = 0
	}
	must(must(f.shard(f.ctx, job.GroupID)).Exec(f.ctx, "UPDATE $.link_counts SET clicks = ?, bot_clicks = 1, first_click = ?, last_click = ? WHERE group_id = ? AND link_id = ?",
		clicks, at, at, job.GroupID, row.Links[link].ID))
}

func (f *fixture) ranked(job campaign.Job, q ResultsQuery) (lines []string) {
	for _, item := range must(f.Results(f.ctx, f.actor, job.ID, q)).Items {
		lines = append(lines, fmt.Sprintf("%s %d %d %d", item.Value, item.Recipients, item.Clicked, item.Clicks))
	}
	return lines
}

func TestResultsCountRowsAndNoOptOutOrBot(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.threeLinks("name,City\nAnn,Leeds\nBob, leeds \nCy,=York\nDi,=York\nEd,=York\nFlo,\n,Leeds\n", url.Values{"variants": {`[{"url":"a.com/a"},{"url":"a.com/b"}]`}})
		f.open(job, "Ann", offerLink, 2, 3*time.Hour)
		f.open(job, "Ann", mapLink, 1, 0)
		f.open(job, "Bob", mapLink, 1, 59*time.Minute)
		f.open(job, "Cy", offerLink, 1, 50*time.Hour)
		f.open(job, "Di", stopLink, 3, -time.Hour)
		f.open(job, "Ed", offerLink, 0, 0)

		f.want(f.ranked(job, ResultsQuery{By: "column:city"}), "Leeds 2 2 4", "=York 3 1 1", " 1 0 0")
		f.want(f.ranked(job, ResultsQuery{By: "column:B", Limit: 1}), "Leeds 2 2 4", "(other) 4 1 1")
		f.want(f.ranked(job, ResultsQuery{By: ByLink}), "offer 6 2 3", "map 6 2 2", "stop 6 1 3")
		byVariant := map[string]Tally{}
		for _, row := range f.allRows(job) {
			sum := byVariant[row.Variant]
			sum.add(tallyOf(map[string]int64{"Ann": 3, "Bob": 1, "Cy": 1}[row.Cells[0]], row.Sales))
			byVariant[row.Variant] = sum
		}
		if got := must(f.Results(f.ctx, f.actor, job.ID, ResultsQuery{By: ByVariant})).Items; len(got) != 2 || !reflect.DeepEqual([]Tally{got[0].Tally, got[1].Tally}, []Tally{byVariant[got[0].Value], byVariant[got[1].Value]}) {
			t.Errorf("by variant: got %v, want %v", got, byVariant)
		}

		reach := must(f.Reach(f.ctx, f.actor, job.ID))
		if !reflect.DeepEqual(reach.Tally, Tally{Recipients: 6, Clicked: 3, Clicks: 5}) || reach.OptedOut != 1 || reach.FirstClick != sentAt || !slices.Equal(reach.Curve, []Step{{1, 2}, {51, 3}}) {
			t.Errorf("the reach is %+v", reach)
		}
		if got := []int64{reach.Within(0), reach.Within(1), reach.Within(50), reach.Within(51)}; !slices.Equal(got, []int64{0, 2, 2, 3}) {
			t.Errorf("the curve reads %v", got)
		}

		file := must(f.ResultsSheet(f.ctx, f.actor, job.ID, ResultsQuery{By: "column:city"}, sheet.CSV))
		defer file.Close()
		f.want(append(strings.Fields(string(must(io.ReadAll(file)))), file.FileName),
			"\ufeffCity,recipients,clicked,click_rate,clicks,converted,conversions", "Leeds,2,2,1,4,0,0", "'=York,3,1,0.3333,1,0,0", ",1,0,0,0,0,0", "list-by-City.csv")
	})
}

func TestResultsReadTheRightColumnOfAReturnedSheet(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("name,url,short_url,error,tier\nAnn,a.com/,https://go.example/x,,gold\nBob,a.com/,https://go.example/y,,gold\n", ""))
	f.want(f.ranked(job, ResultsQuery{By: "column:tier"}), "gold 2 0 0")
	f.want(f.ranked(job, ResultsQuery{}), "link 2 0 0")
	for by, id := range map[string]string{"column:short_url": "unknown_column:stale", "column:city": "unknown_column", "column:": "unknown_column", "tier": "invalid_option:results_by"} {
		_, err := f.Results(f.ctx, f.actor, job.ID, ResultsQuery{By: by})
		f.wantRefusal(err, id)
	}
}

func TestAViewerGetsNoCellFromResults(t *testing.T) {
	f := onSQLite(t)
	job := f.threeLinks("name\nAnn\n", nil)
	viewer := account.Actor{WorkspaceID: f.actor.WorkspaceID, Role: account.Viewer}
	must(f.Results(f.ctx, viewer, job.ID, ResultsQuery{By: ByLink}))
	_, err := f.Results(f.ctx, viewer, job.ID, ResultsQuery{By: "column:name"})
	f.wantRefusal(err, "totals_only")
	_, err = f.ResultsSheet(f.ctx, viewer, job.ID, ResultsQuery{By: "column:name"}, sheet.CSV)
	f.wantRefusal(err, "totals_only")
}
