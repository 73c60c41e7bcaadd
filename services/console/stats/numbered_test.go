package stats

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

func TestNumberedPagesAreTheCountedRowsOfTheLog(t *testing.T) {
	eachEngine(t, func(t *testing.T, f *fixture) {
		links := slices.Concat(f.Links(f.group, 2), f.Links(f.Group(f.actor), 1))
		start := instant("2025-03-20T10:00:00Z")
		clicks := []click.Click{clickOn(links[0], start, func(c *click.Click) { c.Outcome = click.Expired })}
		for i := range 30 { // ten to a millisecond
			clicks = append(clicks, clickOn(links[i%3], start.Add(time.Duration(i/10)*time.Millisecond)))
		}
		f.record(clicks...)
		for _, scope := range []Scope{{}, {Code: links[0].Code}} {
			want := f.pages(scope, LogQuery{Outcome: "redirected"})
			for _, size := range []int{1, 7} {
				var got []Click
				for skip := 0; skip <= len(want); skip += size {
					page, err := f.Visits(t.Context(), f.actor, scope, VisitQuery{Window: paging.Window{Skip: skip, Size: size}})
					if err != nil || page.Total != int64(len(want)) {
						t.Fatalf("%+v counts %d, want %d: %v", scope, page.Total, len(want), err)
					}
					got = append(got, page.Items...)
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%+v differs in pages of %d", scope, size)
				}
			}
		}

		of, err := f.resolve(t.Context(), f.actor, Scope{Code: links[1].Code})
		f.Must(err)
		for most, refused := range map[int]bool{9: true, 10: false} {
			_, _, err := of.positions(t.Context(), clickdb.Visits{Filter: clickdb.Filter{Span: clickdb.AllTime()}}, 1, most)
			if problem.Is(err, problem.Invalid) != refused {
				t.Errorf("ten rows under a limit of %d: %v", most, err)
			}
		}
	})
}
