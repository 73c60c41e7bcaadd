package dashboard

import (
	"slices"
	"testing"
)

func TestTypedTagsKeepKnownTagsWhole(t *testing.T) {
	known := []string{"a", "b", "a, b", "春、秋", ",odd,"}
	for text, want := range map[string][]string{
		"":                 nil,
		" x ,, y，z、":       {"x", "y", "z"},
		"a, b":             {"a, b"},
		"a, b, a, b":       {"a, b", "a", "b"},
		"a, bc":            {"a", "bc"},
		"new, 春、秋 , ,odd,": {"new", "春、秋", ",odd,"},
	} {
		if got := splitTags(text, known); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
