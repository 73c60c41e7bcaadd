package dashboard

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

func TestSignInLeadsOnlyToOurOwnPages(t *testing.T) {
	for _, next := range []string{"", "//example.com/-/", "https://example.com/-/", "/abc", "/-/../abc", "/-/%2e%2e/abc", `/-/.\abc`, "/-/\r\nX: y"} {
		if got := ownPath(next); got != home {
			t.Errorf("%q leads to %q", next, got)
		}
	}
	if own := "/-/links?q=a..b"; ownPath(own) != own {
		t.Errorf("%q leads to %q", own, ownPath(own))
	}
}

func TestPeriodsAreInTheReadersZone(t *testing.T) {
	now := time.Date(2026, 3, 8, 20, 10, 5, 0, time.UTC)
	for query, want := range map[string]string{
		"":                                    "2026-02-07  day",
		"range=today&tz=Asia/Shanghai":        "2026-03-09  hour",
		"range=yesterday&tz=America/New_York": "2026-03-07 2026-03-07 hour",
		"range=24h&tz=Asia/Kathmandu":         "2026-03-08T02:00:00+05:45  hour",
		"range=7d":                            "2026-03-02  day",
		"range=all&from=2026-01-01":           "  day",
		"range=custom&from=2026-01-01":        "2026-01-01 2026-03-08 day",
	} {
		values, _ := url.ParseQuery(query)
		p, err := readPeriod(values, time.UTC, now)
		if got := p.From + " " + p.To + " " + p.interval; err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", query, got, err, want)
		}
	}
}

func TestGridHoldsTheHighestPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		most := rapid.Int64Range(0, link.MaxCount).Draw(t, "most")
		if top := gridStep(most) * gridLines; top < most || top > max(2*most, gridLines) {
			t.Fatalf("the grid ends at %d", top)
		}
	})
}

func TestDifferenceHoldsBothTexts(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab春")))
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		if d := new(fixPage).Difference(before, after); d.Start+d.Old+d.End != before || d.Start+d.New+d.End != after {
			t.Fatalf("%+v", d)
		}
	})
}

func TestUntouchedFormChangesNothing(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/London")
	rapid.Check(t, func(t *rapid.T) {
		was := link.Settings{
			URL: "https://example.com/", Tags: rapid.SliceOf(rapid.StringMatching(`[a,，]+`)).Draw(t, "tags"),
			ExpiresAt: rapid.Int64Range(0, link.MaxTime).Draw(t, "expiry"),
		}
		got, err := readSettings(url.Values{
			"tz": {zone.String()}, "url": {was.URL}, "tags": {strings.Join(was.Tags, ", ")},
			"expires_at": {formatClock(was.ExpiresAt, zone)}, "redirect_status": {"302"},
		}, was)
		if changed := link.Changed(was, got); err != nil || changed != nil {
			t.Fatalf("changed %v, %v", changed, err)
		}
	})
}

// A save would clear an option that the form has no input for.
func TestTheEditorHasEveryOption(t *testing.T) {
	files := sources(t)
	form := []byte(files["templates/links/edit.html"] + files["templates/parts/conversions.html"] + files["templates/parts/rules.html"] + files["templates/parts/card.html"])
	locales, err := locale.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range link.Options {
		if !regexp.MustCompile(`name="` + o.Name + `[".]|<details id="` + o.Name + `"`).Match(form) {
			t.Errorf("the form has no input for %s", o.Name)
		}
		for _, l := range locales {
			if l.Term("field", o.Name) == o.Name {
				t.Errorf("a language has no term for the field %s", o.Name)
			}
		}
	}
}

func FuzzLinkForm(f *testing.F) {
	f.Add("url=example.com&rules[0].url=a&rules[0].when.country=cn&variants[0].url=b&variants[0].weight=x&expires_at=2030-01-01T00:00")
	f.Fuzz(func(t *testing.T, body string) {
		values, _ := url.ParseQuery(body)
		if _, err := readSettings(values, link.Settings{}); err != nil && problem.From(err).Field == "" {
			t.Fatalf("the error names no field: %v", err)
		}
	})
}
