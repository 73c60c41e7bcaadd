package campaign

import (
	"net/url"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

func TestOwnDataGoesWithItsCells(t *testing.T) {
	row := sheet.Row{Number: 2, Cells: []string{"https://a.com/", "7", `{"n":1}`, "+447700900123"}}
	layout := Layout{HeaderRow: 1, FirstRow: 2, Width: 4, Columns: map[Field]int{URL: 0, ExternalID: 1, Metadata: 2}}
	made := link.Settings{URL: "https://a.com/", ExternalID: "7", Metadata: `{"n":1}`}
	edited := link.Settings{URL: "https://a.com/", ExternalID: "sms-447700900123", Metadata: `{"to":"+447700900123"}`}
	for _, c := range []struct {
		stored link.Settings
		keep   []int
		want   string
	}{{made, nil, ""}, {made, []int{1, 2}, `7{"n":1}`}, {edited, []int{1, 2}, ""}} {
		got, _ := layout.Eraser(&Erasure{Keep: c.keep, KeepLinks: true}).Link(c.stored, row, &Outcome{}, 0)
		if got.ExternalID+got.Metadata != c.want {
			t.Errorf("keeping %v of %+v left %+v", c.keep, c.stored, got)
		}
	}
	if next, err := layout.With(url.Values{}, time.Now()); err != nil || next.Column(ExternalID) >= 0 || next.Column(Metadata) != 2 {
		t.Errorf("a follow-up has the columns %v, %v", next.Columns, err)
	}
}
