package dashboard

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
)

// clockLayout is that of an input of the type datetime-local.
const clockLayout = "2006-01-02T15:04"

// linkForm reads the editor's fields, which are named as in the API so that an
// error points at its input. It keeps the first error.
type linkForm struct {
	url.Values
	zone *time.Location
	err  error
}

// readSettings returns the settings in a form that was filled in from was. An
// input cannot show a second, or a comma within a tag, so one that has not been
// touched keeps the exact value of was.
func readSettings(values url.Values, was link.Settings) (link.Settings, error) {
	zone, err := timezone.Load("tz", values.Get("tz"))
	if err != nil {
		return link.Settings{}, err
	}
	f := linkForm{Values: values, zone: zone}
	s := link.Settings{
		URL: destination(f.Get("url")), FallbackURL: destination(f.Get("fallback_url")),
		Title: f.Get("title"), Tags: was.Tags,
		Disabled: f.Get("disabled") == "true", ForwardQuery: f.Get("forward_query") == "true",
		StartsAt: f.clock("starts_at", was.StartsAt), ExpiresAt: f.clock("expires_at", was.ExpiresAt),
		MaxClicks: f.number("max_clicks"), RedirectStatus: int(f.number("redirect_status")),
		Rules: f.rules(), Variants: f.variants(),
	}
	if f.Get("tags") != strings.Join(was.Tags, ", ") {
		s.Tags = splitTags(f.Get("tags"), was.Tags)
	}
	if s.Status() == was.Status() {
		s.RedirectStatus = was.RedirectStatus
	}
	return s, f.err
}

func (f *linkForm) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *linkForm) number(name string) int64 {
	n, err := parseNumber(name, strings.TrimSpace(f.Get(name)))
	f.fail(err)
	return n
}

func (f *linkForm) clock(name string, was int64) int64 {
	text := f.Get(name)
	if text == formatClock(was, f.zone) {
		return was
	} else if text == "" {
		return 0
	}
	t, err := time.ParseInLocation(clockLayout, text, f.zone)
	if err != nil || t.UnixMilli() <= 0 {
		f.fail(problem.Field(name, "invalid_time:form", "must be a date and a time between the years 1970 and 9999"))
	}
	return t.UnixMilli()
}

func formatClock(ms int64, zone *time.Location) string {
	if ms == 0 {
		return ""
	}
	return time.UnixMilli(ms).In(zone).Format(clockLayout)
}

// rows returns the names of the rows of a list: list[0], list[1] and so on.
func (f *linkForm) rows(list string) (names []string) {
	for {
		name := fmt.Sprintf("%s[%d]", list, len(names))
		if !f.Has(name + ".url") {
			return names
		}
		names = append(names, name)
	}
}

func (f *linkForm) rules() (rules []link.Rule) {
	for _, name := range f.rows("rules") {
		when := name + ".when."
		rules = append(rules, link.Rule{ID: int(f.number(name + ".id")), URL: destination(f.Get(name + ".url")), When: link.Condition{
			Device: f.Values[when+"device"], OS: f.Values[when+"os"], App: f.Values[when+"app"],
			Country: splitList(strings.ToUpper(f.Get(when + "country"))), Language: splitList(f.Get(when + "language")),
		}})
	}
	return rules
}

func (f *linkForm) variants() (variants []link.Variant) {
	for _, name := range f.rows("variants") {
		variants = append(variants, link.Variant{ID: int(f.number(name + ".id")), URL: destination(f.Get(name + ".url")), Weight: int(f.number(name + ".weight"))})
	}
	return variants
}

// splitList cuts text at its commas, Chinese ones included.
func splitList(text string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '，' || r == '、' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// picks offers the chosen values first, in their order, so that a form that is
// sent back untouched lists them as they were.
func picks(all, chosen []string, label func(string) string) (options []pick) {
	for _, value := range chosen {
		options = append(options, pick{value, label(value), true})
	}
	for _, value := range all {
		if !slices.Contains(chosen, value) {
			options = append(options, pick{value, label(value), false})
		}
	}
	return options
}

// changedFields names, as the API does, the settings other than the password that differ.
func changedFields(a, b link.Settings) (fields []string) {
	for _, field := range []struct {
		name string
		same bool
	}{
		{"url", a.URL == b.URL},
		{"title", a.Title == b.Title},
		{"tags", slices.Equal(a.Tags, b.Tags)},
		{"disabled", a.Disabled == b.Disabled},
		{"starts_at", a.StartsAt == b.StartsAt},
		{"expires_at", a.ExpiresAt == b.ExpiresAt},
		{"max_clicks", a.MaxClicks == b.MaxClicks},
		{"fallback_url", a.FallbackURL == b.FallbackURL},
		{"forward_query", a.ForwardQuery == b.ForwardQuery},
		{"redirect_status", a.Status() == b.Status()},
		{"rules", len(a.Rules)+len(b.Rules) == 0 || reflect.DeepEqual(a.Rules, b.Rules)},
		{"variants", slices.Equal(a.Variants, b.Variants)},
	} {
		if !field.same {
			fields = append(fields, field.name)
		}
	}
	return fields
}
