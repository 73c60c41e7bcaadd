package problem

import (
	"cmp"
	"fmt"
	"regexp"
)

// placeholder is {name}, or {name:VERB} with a verb of package fmt, as in {code:.64q}.
var placeholder = regexp.MustCompile(`\{(\w+)(?::([.\d]*[a-z]))?\}`)

// format fills the placeholders of text with args, in order, and returns what
// each name became. Braces that are left over stay as they are, and so do any
// in a value.
func format(text string, args []any) (string, map[string]string) {
	if len(args) == 0 {
		return text, nil
	}
	values := make(map[string]string, len(args))
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if len(args) == 0 {
			return match
		}
		parts := placeholder.FindStringSubmatch(match)
		value := fmt.Sprintf("%"+cmp.Or(parts[2], "v"), args[0])
		values[parts[1]], args = value, args[1:]
		return value
	}), values
}

// Fill puts the error's values into another wording of it, by name.
func (e *Error) Fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if value, ok := e.Values[placeholder.FindStringSubmatch(match)[1]]; ok {
			return value
		}
		return match
	})
}

// Names returns the names of the placeholders in text, in order.
func Names(text string) (names []string) {
	for _, parts := range placeholder.FindAllStringSubmatch(text, -1) {
		names = append(names, parts[1])
	}
	return names
}
