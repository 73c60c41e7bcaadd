package dashboard

import (
	"fmt"
	"net/url"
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
	// templates says that the URLs may have placeholders, and are to be left as typed.
	templates bool
	err       error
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
	var s link.Settings
	for _, o := range link.Options {
		f.read(o.Name, o.Of(&s), o.Of(&was))
	}
	return s, f.err
}

func (f *linkForm) read(name string, option, was any) {
	switch option := option.(type) {
	case *string:
		*option = f.Get(name)
	case *link.URL:
		*option = link.URL(f.url(name))
	case *bool:
		*option = f.Get(name) == "true"
	case *link.Time:
		*option = link.Time(f.clock(name, int64(*was.(*link.Time))))
	case *link.Limit:
		*option = link.Limit(f.number(name))
	case *link.Status:
		*option = link.Status(f.number(name))
	case *[]string:
		if *option = *was.(*[]string); f.Get(name) != strings.Join(*option, ", ") {
			*option = splitTags(f.Get(name), *option)
		}
	case *link.Preview:
		*option = f.card()
	case *[]link.Rule:
		*option = f.rules()
	case *[]link.Variant:
		*option = f.variants()
	default:
		f.fail(fmt.Errorf("the form cannot read an option of the type %T", option))
	}
}

func (f *linkForm) url(name string) string {
	if f.templates {
		return f.Get(name)
	}
	url, err := link.TypedURL(name, f.Get(name))
	f.fail(err)
	return url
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
		rules = append(rules, link.Rule{ID: int(f.number(name + ".id")), URL: f.url(name + ".url"), When: link.Condition{
			Device: f.Values[when+"device"], OS: f.Values[when+"os"], App: f.Values[when+"app"],
			Country: splitList(strings.ToUpper(f.Get(when + "country"))), Language: splitList(f.Get(when + "language")),
		}})
	}
	return rules
}

func (f *linkForm) card() link.Preview {
	image, err := link.TypedURL("preview.image", f.Get("preview.image"))
	f.fail(err)
	return link.Preview{Title: f.Get("preview.title"), Description: f.Get("preview.description"), Image: image}
}

func (f *linkForm) variants() (variants []link.Variant) {
	for _, name := range f.rows("variants") {
		variants = append(variants, link.Variant{ID: int(f.number(name + ".id")), URL: f.url(name + ".url"), Weight: int(f.number(name + ".weight"))})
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
