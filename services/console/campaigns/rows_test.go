package campaigns

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

func TestARowErrorNamesItsRowColumnAndValue(t *testing.T) {
	f := onSQLite(t)
	f.newLink("taken", "https://a.com/", 0)
	job := f.finish(f.create("name,Landing page,code\nAnn,https://a.com/,\n\nBob,ftp://a.com/,\nCy,https://a.com/,taken\n", withCodes))
	_, columns := f.sheet(job, RowQuery{})
	f.want(columns["error"], "", "",
		`row 4, column "Landing page", value "ftp://a.com/": the scheme "ftp" is not allowed; use http, https`,
		`row 5, column "code", value "taken": the code "taken" is taken on go.example`)
	rows := must(f.Rows(f.ctx, f.actor, job.Kind, job.ID, RowQuery{Failed: true}, "", 0)).Items
	if len(rows) != 2 || rows[0].Number != 4 || rows[0].Errors[0].Code != "scheme_not_allowed" || rows[0].Errors[0].Values["scheme"] != `"ftp"` {
		t.Errorf("the failed rows are %+v", rows)
	}
}

// Cells that a round trip through CSV would change, or take for the header.
func TestPagesGiveEveryRowOnceAndAsItWas(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		file, want := "note,url\n=1+1,https://a.com/\nshort_url,https://a.com/\n\n", []string{"2 =1+1", "3 short_url"}
		for i := 5; i < 1200; i++ {
			file, want = file+fmt.Sprint(i, ",https://a.com/\n"), append(want, fmt.Sprint(i, i))
		}
		job := f.finish(f.create(file, ""))
		var got []string
		for cursor, more := "", true; more; more = cursor != "" {
			page := must(f.Rows(f.ctx, f.actor, job.Kind, job.ID, RowQuery{}, cursor, 333))
			for _, row := range page.Items {
				got = append(got, fmt.Sprint(row.Number, " ", row.Cells[0]))
			}
			cursor = page.Next
		}
		f.want(got, want...)
	})
}

func TestLinksThatNoLongerWorkAreMarked(t *testing.T) {
	eachStore(t, func(_ *testing.T, f *fixture) {
		job := f.finish(f.create("url\n"+strings.Repeat("https://a.com/\n", 4), ""))
		_, columns := f.sheet(job, RowQuery{})
		ref := func(row int) link.Ref { return link.Ref{Code: path.Base(columns["short_url"][row])} }
		must(f.cfg.Creator.UpdateLink(f.ctx, ref(1), link.Patch{Fields: []string{"disabled"}, Settings: link.Settings{Disabled: true}}))
		must(f.cfg.Creator.UpdateLink(f.ctx, ref(2), link.Patch{Fields: []string{"expires_at"}, Settings: link.Settings{ExpiresAt: 1}}))
		f.change(ref(3), link.Delete)
		_, columns = f.sheet(job, RowQuery{Clicked: new(false)})
		f.want(columns["link_state"], "active", "disabled", "expired", "deleted")
	})
}

func (f *fixture) change(ref link.Ref, action link.Action) {
	must(f.cfg.Creator.ChangeLink(f.ctx, ref, action, 0))
}

func TestEachListHasAFileNameOfItsOwn(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("url\nhttps://a.com/\n", "name=spring"))
	var names []string
	for _, q := range []RowQuery{{}, {Report: true}, {Report: true, Clicked: new(true)}, {Clicked: new(false)}, {Failed: true}} {
		name, _ := f.sheet(job, q)
		names = append(names, name)
	}
	f.want(names, "spring-links.csv", "spring-report.csv", "spring-clicked.csv", "spring-not-clicked.csv", "spring-errors.csv")
}

func TestErasingReachesTheCellsThatErrorsRepeat(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("name,phone\nAnn,13800138000\nBob,"+strings.Repeat("13800138001;", 800)+"\n", "template=https://a.com/?u={phone}"))
	if before := f.stored(job); !strings.Contains(before, `value "13800138001;`) {
		t.Fatalf("the error does not repeat its cell: %s", before)
	}
	f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{}))
	if after := f.stored(job); strings.Contains(after, "38001") || !strings.Contains(after, "row 3: the reason has been erased") {
		t.Errorf("the database holds %s", after)
	}
}

func TestAListOfCampaignsCostsNoQueryForEachGroup(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		queries := func() float64 {
			for _, family := range must(f.metrics.Gather()) {
				if family.GetName() == "hopline_sql_queries_total" {
					return family.GetMetric()[0].GetCounter().GetValue()
				}
			}
			panic("queries are not counted")
		}
		for range 20 {
			must(f.create("url\nhttps://a.com/\n", ""))
		}
		before := queries()
		page := must(f.List(f.ctx, f.actor, campaign.KindCampaign, "", 0))
		if cost := queries() - before; len(page.Items) != 20 || cost > 6 {
			t.Errorf("%d campaigns took %v queries", len(page.Items), cost)
		}
	})
}
