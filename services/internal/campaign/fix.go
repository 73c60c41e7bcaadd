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
		return problem.Field("find", "invalid_rewrite:empty", "must not be empty")
	case r.Replace:
		return problem.Field("replace", "invalid_rewrite:same", "is the same as find")
	}
	return cmp.Or(link.CheckText("find", r.Find, link.MaxURLBytes), link.CheckText("replace", r.Replace, link.MaxURLBytes))
}

// Needle returns text that every stored URL with a match contains. It is empty
// if Find goes beyond ASCII, which has more than one stored form.
func (r Replacement) Needle() string {
	if !link.IsASCII(r.Find) {
		return ""
	}
	return string(link.AppendEscaped(nil, r.Find))
}

// Apply returns s with every occurrence replaced in each of its destinations,
// and whether there was one. The error says why a result is not allowed.
func (r Replacement) Apply(policy link.Policy, s link.Settings) (after link.Settings, matched bool, err error) {
	after = s.Clone()
	err = after.EachURL(func(field string, url *string) (err error) {
		var found bool
		*url, found, err = r.applyTo(policy, field, *url)
		matched = matched || found
		return err
	})
	return after, matched, err
}

// applyTo returns even a result that is not allowed, for a preview to show.
func (r Replacement) applyTo(policy link.Policy, field, url string) (result string, matched bool, err error) {
	kept := r.split(url)
	if len(kept) == 1 {
		return url, false, nil
	}
	size := (len(kept) - 1) * len(r.Replace)
	for _, part := range kept {
		size += len(part)
	}
	if size > link.MaxURLBytes {
		return url, true, problem.Field(field, "url_too_long:after_fix", "would be longer than the limit of {limit} bytes", link.MaxURLBytes)
	}
	result = strings.Join(kept, r.Replace)
	clean, err := policy.CleanURL(field, result)
	return cmp.Or(clean, result), true, err
}

// Undo returns current with the destinations of before, provided that they
// are still those of fixed, which a fix made of before. Other edits, such as a
// new title, neither prevent it nor are lost.
func Undo(before, fixed, current link.Settings) (link.Settings, bool) {
	old, now := destinations(before), destinations(current)
	if len(old) != len(now) || !slices.Equal(destinations(fixed), now) {
		return current, false
	}
	restored := current.Clone()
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
