package dashboard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
)

// fieldChange is how one option differs between two versions of a link.
type fieldChange struct {
	Name           string
	Removed, Added []string
}

func (r *request) fieldChanges(before, after link.Settings) (changes []fieldChange) {
	for _, o := range link.Options {
		was, is := r.optionLines(o.Of(&before)), r.optionLines(o.Of(&after))
		if o.Equal(&before, &after) || o.Destination && slices.Equal(was, is) {
			continue
		}
		c := fieldChange{o.Name, without(was, is), without(is, was)}
		if !slices.Equal(without(was, c.Removed), without(is, c.Added)) {
			c.Removed, c.Added = was, is // their order has changed
		}
		changes = append(changes, c)
	}
	switch {
	case before.PasswordHash == after.PasswordHash:
	case after.PasswordHash == "":
		changes = append(changes, fieldChange{Name: "password", Added: []string{r.T("No password")}})
	default:
		changes = append(changes, fieldChange{Name: "password", Added: []string{r.T("New password")}})
	}
	return changes
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

// optionLines words an option's value, with a line for each item of a list, and
// none if it is not set.
func (r *request) optionLines(option any) (lines []string) {
	line := ""
	switch option := option.(type) {
	case *string:
		line = *option
	case *link.URL:
		line = string(*option)
	case *bool:
		if line = r.T("Not ticked"); *option {
			line = r.T("Ticked")
		}
	case *link.Time:
		if *option != 0 {
			line = (&frame{r: r}).Time(int64(*option))
		}
	case *link.Limit:
		if *option != 0 {
			line = r.Number(int64(*option))
		}
	case *link.Status:
		line = strconv.Itoa(option.Code())
	case *[]string:
		return *option
	case *link.Preview:
		return without([]string{option.Title, option.Description, option.Image}, []string{""})
	case *[]link.Rule:
		for _, rule := range *option {
			lines = append(lines, r.conditionLine(rule.When)+" → "+rule.URL)
		}
	case *[]link.Variant:
		for _, v := range *option {
			lines = append(lines, fmt.Sprint(r.T("Weight"), " ", v.Weight, " → ", v.URL))
		}
	}
	if line != "" {
		return []string{line}
	}
	return lines
}

func (r *request) deviceName(id string) string  { return r.Term("device", id) }
func (r *request) productName(id string) string { return r.Term("product", useragent.DisplayName(id)) }

func (r *request) conditionLine(c link.Condition) string {
	var parts []string
	add := func(values []string, name func(string) string) {
		names := make([]string, len(values))
		for i, value := range values {
			names[i] = name(value)
		}
		if len(names) > 0 {
			parts = append(parts, strings.Join(names, ", "))
		}
	}
	add(c.Device, r.deviceName)
	add(c.OS, r.productName)
	add(c.App, r.productName)
	add(c.Country, r.Country)
	add(c.Language, func(tag string) string { return tag })
	return strings.Join(parts, " · ")
}
