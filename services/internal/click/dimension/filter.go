package dimension

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/problem"
)

// None is the filter for the clicks that have no value in a dimension.
const None = "(none)"

// maxFilter is the length of the longest stored value, a host.
const maxFilter = 255

// ParseFilter returns the values that a user filters by as they are stored.
func ParseFilter(typed Values) (filter Values, err error) {
	for _, d := range All {
		value := strings.TrimSpace(*d.In(&typed))
		if len(value) > maxFilter || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return Values{}, problem.Field(d.Name, "invalid_option:filter", "must be plain text of at most {limit} bytes", maxFilter)
		}
		if value != "" && value != None && d.Parse != nil {
			if value, err = d.Parse(value); err != nil {
				return Values{}, err
			}
		}
		*d.In(&filter) = value
	}
	return filter, nil
}

// Matcher returns the test of the filter v. It reads only a click's stored values,
// and is not safe for concurrent use.
func (v Values) Matcher() func(*Values) bool {
	var tests []func(*Values) bool
	for _, d := range All {
		wanted, in := *d.In(&v), d.stored().In
		switch {
		case wanted == "":
		case wanted == None:
			tests = append(tests, func(click *Values) bool { return *in(click) == "" })
		case d.Fold == nil:
			tests = append(tests, func(click *Values) bool { return *in(click) == wanted })
		default:
			var last string // folding is slow, and most matches are of one host
			tests = append(tests, func(click *Values) bool {
				value := *in(click)
				if value == "" || value != last && d.Fold(value) != wanted {
					return false
				}
				last = value
				return true
			})
		}
	}
	return func(click *Values) bool {
		return !slices.ContainsFunc(tests, func(passes func(*Values) bool) bool { return !passes(click) })
	}
}

// stored returns d, or the dimension that it is folded from.
func (d Dimension) stored() Dimension {
	return Stored[slices.IndexFunc(Stored, func(s Dimension) bool { return s.Number == d.Number })]
}
