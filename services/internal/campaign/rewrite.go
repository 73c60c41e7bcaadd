package campaign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// Replacement is a literal find and replace in destinations.
type Replacement struct {
	Find    string `json:"find"`
	Replace string `json:"replace"`
}

// Check returns an error unless the replacement could change something.
func (r Replacement) Check() error {
	switch r.Find {
	case "":
		return problem.Field("find", "invalid_rewrite", "must not be empty")
	case r.Replace:
		return problem.Field("replace", "invalid_rewrite", "is the same as find")
	}
	return cmp.Or(link.CheckText("find", r.Find, link.MaxURLBytes), link.CheckText("replace", r.Replace, link.MaxURLBytes))
}

// Stored returns Find as it stands in stored URLs, which have their blanks and
// their Chinese escaped.
func (r Replacement) Stored() string { return string(link.AppendEscaped(nil, r.Find)) }

// Apply returns s with every occurrence replaced in each of its destinations,
// and whether there was one. The error says why a result is not allowed.
func (r Replacement) Apply(policy link.Policy, s link.Settings) (after link.Settings, matched bool, err error) {
	find := r.Stored()
	after = s.Clone()
	err = after.EachURL(func(field string, url *string) error {
		n := strings.Count(*url, find)
		if n == 0 {
			return nil
		}
		matched = true
		if len(*url)+n*(len(r.Replace)-len(find)) > link.MaxURLBytes {
			return problem.Field(field, "url_too_long", "would be longer than the limit of %d bytes", link.MaxURLBytes)
		}
		*url = strings.ReplaceAll(*url, find, r.Replace)
		clean, err := policy.CleanURL(field, *url)
		if err == nil {
			*url = clean
		}
		return err
	})
	return after, matched, err
}

// Undo returns current with the destinations of before, provided that they
// are still what the replacement made of those. Other edits, such as a new
// title, neither prevent it nor are lost.
func (r Replacement) Undo(schemes []string, before, current link.Settings) (link.Settings, bool) {
	made, _, err := r.Apply(link.Policy{Schemes: schemes}, before)
	if err != nil || !slices.Equal(destinations(made), destinations(current)) {
		return current, false
	}
	restored, old := current.Clone(), destinations(before)
	_ = restored.EachURL(func(_ string, url *string) error {
		*url, old = old[0].url, old[1:]
		return nil
	})
	return restored, true
}

type placedURL struct{ field, url string }

func destinations(s link.Settings) (all []placedURL) {
	_ = s.EachURL(func(field string, url *string) error {
		all = append(all, placedURL{field, *url})
		return nil
	})
	return all
}

// FirstChange returns the first destination that differs between two settings
// of the same shape.
func FirstChange(before, after link.Settings) (from, to string) {
	changed := destinations(after)
	for i, old := range destinations(before) {
		if old != changed[i] {
			return old.url, changed[i].url
		}
	}
	return before.URL, after.URL
}
