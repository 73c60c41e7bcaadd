package account

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for _, name := range []string{"ada", "o'neil+sms@example.co.uk", "王小明", "José", strings.Repeat("a", MaxName)} {
		if clean, err := CleanName(" " + name + "\n"); err != nil || clean != name {
			t.Errorf("CleanName(%q) = %q, %v", name, clean, err)
		}
	}
	for _, name := range []string{"", "a b", "<b>", "a\x00", "a\xff", "...", "ada\u200b", "ada\u3164", "ada\ufe0f", strings.Repeat("a", MaxName+1)} {
		if _, err := CleanName(name); err == nil {
			t.Errorf("CleanName accepts %q", name)
		}
	}
	for a, b := range map[string]string{"Ada": "aDA", "ａｄａ": "ada", "Jose\u0301": "josé", "STRASSE": "straße"} {
		if NameKey(a) != NameKey(b) {
			t.Errorf("%q and %q are different names", a, b)
		}
	}
}

func FuzzCleanName(f *testing.F) {
	f.Add("Ada@example.com")
	f.Add("ﷺ")
	f.Fuzz(func(t *testing.T, name string) {
		clean, err := CleanName(name)
		if err != nil {
			return
		}
		if again, err := CleanName(clean); err != nil || again != clean || NameKey(clean) != NameKey(name) || len(NameKey(clean)) > MaxName {
			t.Errorf("%q is cleaned to %q, and that to %q, %v", name, clean, again, err)
		}
	})
}
