package campaign

import (
	"strings"
	"testing"
)

func TestTheBasePathIsTheFoldersThatAllCodesShare(t *testing.T) {
	for codes, want := range map[string]string{"s/a": "s/", "s/a/b s/c": "s/", "x/y/a x/y/b": "x/y/", "s/a b": "", "b s/a": "", "sa/a sb/a": ""} {
		var base BasePath
		for code := range strings.FieldsSeq(codes) {
			base.Add(code)
		}
		if base.Path != want {
			t.Errorf("%s: got %q, want %q", codes, base.Path, want)
		}
	}
}
