package link

import (
	"strings"
	"testing"
)

func TestFragments(t *testing.T) {
	for list, codes := range map[string]map[string]bool{
		"":         {"GSEXy": true, "abS3x": true, "5h1Tq": true, "seAx": false, "se": false, "Ab3xY7q": false},
		"Acme 666": {"xaCMe": true, "q666": true, "GSEXy": false},
		"none":     {"GSEXy": false, "none": false},
	} {
		f, err := ParseFragments(strings.Fields(list))
		if err != nil {
			t.Fatal(err)
		}
		for code, want := range codes {
			if f.In(code) != want {
				t.Errorf("with the list %q, In(%q) is not %v", list, code, want)
			}
		}
	}
	for _, list := range []string{"sb", "a-b-c", "傻瓜", strings.Repeat("abc ", maxFragments+1)} {
		if _, err := ParseFragments(strings.Fields(list)); err == nil {
			t.Errorf("the list %.20q was taken", list)
		}
	}
}
