package campaign

import (
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

func TestWhatAnErasureLeavesOfADestination(t *testing.T) {
	const city, gone = 2, "(no link)"
	row := sheet.Row{Number: 2, Cells: []string{"Ada Lovelace", "+447700900123", "York", "7", "spring", "https://a.com/t/k3j9?u=7"}}
	for _, c := range []struct {
		template, utm, stored string
		keep                  []int
		want                  string
		// edited is set where only the row's text can tell, and not the template.
		edited bool
	}{
		{template: "https://a.com/spring?", stored: "https://a.com/spring?", want: "https://a.com/spring?"},
		{template: "https://a.com/v7?u={id}&s=7", stored: "https://a.com/v7?u=7&s=7", want: "https://a.com/v7?s=7"},
		{template: "a.com/?u={phone}&c={city}", stored: "https://a.com/?u=%2B447700900123&c=York", keep: []int{city}, want: "https://a.com/?c=York"},
		{template: "https://a.com/u/x{id}/buy?s=1#top", stored: "https://a.com/u/x7/buy?s=1#top", want: "https://a.com/u/?s=1#top"},
		{template: "https://a.com/#/offer?u={id}", stored: "https://a.com/#/offer?u=7", want: "https://a.com/#/offer"},
		{template: "https://a.com/#{id}", stored: "https://a.com/#7", want: "https://a.com/"},
		{template: "https://{id}.a.com/", stored: "https://7.a.com/", want: gone},
		{template: "https://a.com/", utm: "{city}", stored: "https://a.com/?utm_content=York", want: "https://a.com/"},
		{utm: "sms", stored: "https://a.com/t/k3j9?u=7&utm_content=sms", want: "https://a.com/?utm_content=sms"},
		{utm: "{id}", stored: "https://a.com/t/k3j9?u=7&utm_content=7", keep: []int{5}, want: "https://a.com/t/k3j9?u=7"},
		{stored: "tel:+447700900123", want: gone},
		// These have been fixed since.
		{template: "https://a.com/sprnig/{id}", stored: "https://a.com/summer/7", want: "https://a.com/summer/"},
		{template: "https://a.com/p/old/{id}", stored: "https://a.com/p/7", want: "https://a.com/p/"},
		{template: "https://a.com/?u={id}&s=1", stored: "https://b.com/?user=7&s=2", want: "https://b.com/?s=2"},
		{template: "https://a.com/", stored: "https://a.com/hi/ada%20lovelace?p=447700900123&s=1", want: "https://a.com/hi/?s=1", edited: true},
	} {
		layout := Layout{HeaderRow: 1, FirstRow: 2, Width: 6, Header: strings.Fields("name phone city id list url"), Template: c.template}
		if c.template == "" {
			layout.Columns = map[Field]int{URL: 5}
		}
		if c.utm != "" {
			layout.UTM = map[string]string{"utm_content": c.utm}
		}
		eraser := layout.Eraser(&Erasure{Keep: c.keep})
		rows := []sheet.Row{row}
		if !c.edited {
			rows = append(rows, eraser.Row(row)) // as after an erasure that kept the links
		}
		for _, row := range rows {
			got, ok := eraser.Link(link.Settings{URL: c.stored}, row, &Outcome{}, 0)
			if !ok {
				got.URL = gone
			}
			if got.URL != c.want {
				t.Errorf("%s from %q and %q became %s, want %s", c.stored, c.template, row.Cells, got.URL, c.want)
			}
		}
	}
}

func TestAKeptHyperlinkLosesItsLabel(t *testing.T) {
	layout := Layout{HeaderRow: 1, FirstRow: 2, Columns: map[Field]int{URL: 1}}
	got := layout.Eraser(&Erasure{Keep: []int{1, 2}}).Row(sheet.Row{Number: 2, Cells: []string{"0138", "Ann", "vip"}, Behind: []string{"tel:0138", "https://a.com/"}})
	if !slices.Equal(got.Cells, []string{"", "https://a.com/", "vip"}) || got.Behind != nil {
		t.Fatalf("left %q and %q", got.Cells, got.Behind)
	}
}

func TestAPersonIsFoundHoweverTheCellIsWritten(t *testing.T) {
	for contact, cells := range map[string]map[string]bool{
		"+86 138-0013-8000": {
			"13800138000": true, "8613800138000": true, "１３８００１３８０００": true, "'13800138000": true, "13800138000.0": true, "tel:+8613800138000": true,
			"13900139000/13800138000": true, "13900139000、138 0013 8000": true, "13900139000 13800138000": true, "https://a.com/?u=%2B8613800138000&s=1": true,
			"13900138000": false, "+44 13800138000": false, "A13800138000": false, "referred by 13800138000": false, "": false,
		},
		" Ada@Example.com ": {
			"ada@example.com": true, "Ada L <ADA@example.com>": true, "bob@example.com; ada@example.com": true, "mailto:ada@example.com": true,
			"https://a.com/?e=ada%40example.com": true, "nada@example.com": false, "b&ada@example.com": false, "ada@example.com.cn": false,
		},
	} {
		person, err := PersonWith(contact)
		if err != nil {
			t.Fatal(err)
		}
		for cell, want := range cells {
			row := sheet.Row{Cells: []string{"Ada", cell}}
			if got := person.InRow(row); got != want || want && !person.MayBeIn(ContactFilter([]sheet.Row{row}, nil)) {
				t.Errorf("%q in %q: got %v, want %v, in the filter too", contact, cell, got, want)
			}
		}
	}
	for _, text := range []string{"", "Shanghai", "12345", "@", "a@b.com, c@d.com", strings.Repeat("a", 300) + "@b.com"} {
		if _, err := PersonWith(text); err == nil {
			t.Errorf("%q passes for a person", text)
		}
	}
}

func FuzzAFilterHidesNobody(f *testing.F) {
	f.Add("+86 138-0013-8000", "13900139000/13800138000")
	f.Add("ada@example.com", "Ada <ADA@example.com>")
	f.Fuzz(func(t *testing.T, contact, cell string) {
		person, err := PersonWith(contact)
		if err == nil && person.In(cell) && !person.MayBeIn(ContactFilter(nil, []string{cell})) {
			t.Errorf("the filter of %q hides %q", cell, contact)
		}
	})
}
