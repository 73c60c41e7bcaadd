package stats

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/analytics"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

// sell stores a conversion of so many yen. A click with no nonce stands for a link's code.
func (f *fixture) sell(c click.Click, event string, yen int64, at time.Time) {
	sold := conversion.Conversion{
		ID: fmt.Sprint(event, yen), WorkspaceID: f.actor.WorkspaceID, Source: conversion.Source{GroupID: c.GroupID, LinkID: c.LinkID},
		Event: event, Amount: money.Amount{Currency: "JPY", Minor: yen}, At: at.UnixMilli(),
	}
	if c.Nonce != 0 {
		sold.Nonce, sold.ClickedAt, sold.Variant = c.Nonce, c.At, c.Variant
	}
	f.Must(f.Store.Shard(f.group.Shard).Tx(f.tb.Context(), func(tx store.DB) error {
		_, err := conversiondb.Add(f.tb.Context(), tx, c.GroupID, []conversion.Conversion{sold})
		return err
	}))
}

func wantSales(t *testing.T, what string, got *Sales, want string) {
	t.Helper()
	if got == nil || fmt.Sprint(*got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func TestAFilterCountsTheConversionsOfItsClicks(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		shared := f.link(func(l *link.Link) { l.Variants = []link.Variant{{URL: "https://a.example/", Weight: 1}} })
		personal, unopened, start := f.link(), f.link(), instant("2025-03-01T12:00:00Z")
		_, err := f.Store.Shard(f.group.Shard).Exec(t.Context(), "UPDATE $.link_counts SET job_id = 1 WHERE link_id IN (?, ?)", personal.ID, unopened.ID)
		f.Must(err)
		inChrome := withAgent("Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36")
		id := func(nonce uint64) func(*click.Click) { return func(c *click.Click) { c.Nonce, c.Variant = nonce, 1 } }
		firefox, chrome := clickOn(shared, start, id(1<<62)), clickOn(shared, start, id(2), inChrome)
		f.record(firefox, chrome, clickOn(personal, start.Add(-time.Hour), byBot), clickOn(personal, start), clickOn(personal, start.Add(time.Hour), inChrome))
		later := start.Add(3 * day)
		f.sell(firefox, "purchase", 1, later)
		f.sell(chrome, "purchase", 2, later)
		f.sell(clickOn(personal, start), "purchase", 4, later)
		f.sell(clickOn(shared, start), "purchase", 8, later)
		f.sell(clickOn(unopened, start), "purchase", 16, later)
		f.sell(firefox, "purchase", 32, later.Add(-day))

		q := Query{Period: Period{From: "2025-03-04", To: "2025-03-04"}, Where: where{Browser: "Firefox"}, Compare: true}
		for _, scope := range []Scope{{GroupID: f.group.ID}, {}} {
			r := f.report(scope, q)
			wantSales(t, "total", r.Sales, "{2 5 JPY}")
			wantSales(t, "day", r.Series[0].Sales, "{2 5 JPY}")
			wantSales(t, "previous", r.PreviousSales, "{1 32 JPY}")
		}
		wantSales(t, "variant", f.report(Scope{Code: shared.Code}, q).Variants[0].Sales, "{1 1 JPY}")
		wantSales(t, "no referrer", f.report(Scope{}, Query{Where: where{Site: "(none)"}}).Sales, "{4 39 JPY}")
		wantSales(t, "elsewhere", f.report(Scope{}, Query{Where: where{Country: "FR"}}).Sales, "{0 }")
		for _, l := range f.top(Scope{}, TopQuery{Where: where{Browser: "Chrome"}}).Items {
			wantSales(t, "top link", l.Sales, map[string]string{shared.Code: "{1 2 JPY}", personal.Code: "{0 }"}[l.Code])
		}

		f.filteredRows = 5 * rowsPerConversion
		r := f.report(Scope{}, Query{Where: q.Where})
		if wantSales(t, "partial", r.Sales, "{2 5 JPY}"); r.Exact || !hasNote(r, NotePartial) {
			t.Errorf("past the limit: exact %v, notes %v", r.Exact, r.Notes)
		}
		f.filteredRows = MaxFilteredRows
		f.Must(analytics.NewExpirer(analytics.ExpirerConfig{Store: f.Store, Retention: day}).Sweep(t.Context(), later))
		if r := f.report(Scope{}, q); r.Exact || !hasNote(r, NoteRowsExpired) {
			t.Errorf("once the clicks have expired: exact %v, notes %v", r.Exact, r.Notes)
		}
	})
}

func TestSeveralEventsAreToldApart(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		l, now := f.link(), instant("2025-03-01T12:00:00Z")
		buyer, looker := clickOn(l, now, func(c *click.Click) { c.Nonce = 1 }), clickOn(l, now, func(c *click.Click) { c.Nonce = 2 })
		f.record(buyer, looker)
		f.sell(buyer, "add_to_cart", 50, now)
		f.sell(looker, "add_to_cart", 7, now)
		f.sell(buyer, "purchase", 50, now)
		for _, filter := range []where{{}, {Device: "desktop"}} {
			r := f.report(Scope{}, Query{Where: filter})
			var file strings.Builder
			f.Must(r.WriteCSV(&file))
			if got := fmt.Sprint(r.Conversions, r.Events); got != "3 [{purchase {1 50 JPY}} {add_to_cart {2 57 JPY}}]" || !strings.Contains(file.String(), "event,purchase,,,,,,,,1,50") {
				t.Errorf("got %s, and the file %s", got, &file)
			}
			wantSales(t, "purchases", f.report(Scope{}, Query{Where: filter, Event: "Purchase"}).Sales, "{1 50 JPY}")
			wantSales(t, "top link", f.top(Scope{}, TopQuery{Where: filter, Event: "purchase"}).Items[0].Sales, "{1 50 JPY}")
		}
		listed, err := f.SalesOf(t.Context(), f.actor, []link.Link{l})
		f.Must(err)
		wantSales(t, "in the list", new(listed[l.ID]), "{3 50 JPY}")
		if bought, err := conversiondb.ConvertedClicks(t.Context(), f.Store.Shard(f.group.Shard), l.GroupID, l.ID); err != nil || bought[0] != 1 {
			t.Errorf("an A/B test counts %v, %v", bought, err)
		}
	})
}
