package link

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestALanguageRuleGoesByWhatTheTagsMean(t *testing.T) {
	for rule, c := range map[string]struct{ covered, not string }{
		"zh":      {"zh zh-CN zh-Hant-HK cmn-Hans", "en zu"},
		"zh-Hant": {"zh-TW zh-HK zh-MO zh-hant zh-Hant-CN", "zh zh-CN zh-SG zh-Hans-HK"},
		"zh-Hans": {"zh zh-CN zh-SG zh-Hans-HK", "zh-TW zh-Hant"},
		"zh-TW":   {"zh-Hant-TW zh-Hant ZH-tw", "zh zh-HK zh-CN"},
		"zh-CN":   {"zh-Hans-CN zh-Hans", "zh zh-TW zh-SG"},
		"en-GB":   {"en-GB en-GB-oxendict", "en en-US"},
		"es-419":  {"es-419 es-MX es-AR", "es es-ES"},
		"he":      {"iw iw-IL", "yi"},
		"in":      {"id-ID", "hi-IN"},
		"no":      {"nb-NO no", "sv"},
		"sr-Latn": {"sr-Latn-RS sr-ME", "sr sr-RS"},
		"de-1996": {"de-CH-1996", "de"},
	} {
		covered := strings.Fields(c.covered)
		for _, visitor := range slices.Concat(covered, strings.Fields(c.not), []string{""}) {
			when := Condition{Language: []string{rule}}
			if got := when.Matches(Visitor{Language: visitor}); got != slices.Contains(covered, visitor) {
				t.Errorf("the rule %s and the visitor %q: %v", rule, visitor, got)
			}
		}
	}
}

func TestABadEntryDoesNotVoidAcceptLanguage(t *testing.T) {
	for header, want := range map[string]string{
		"zh-TW,zh;q=0.9,xx;q=0.8":            "[zh-TW zh]",
		"klingon-x, fr;q=0.2, de;q=0.7":      "[de fr]",
		"*, x-private, en;q=0, ja;q=0.1":     "[ja]",
		"zh_CN , en;q=high,,":                "[zh-CN]",
		"fr," + strings.Repeat("x-", 50_000): "[fr]",
		strings.Repeat("xx,", 50_000) + "fr": "[]",
		"":                                   "[]",
	} {
		if got := fmt.Sprint(AcceptedLanguages(header)); got != want {
			t.Errorf("%.40q gave %s, want %s", header, got, want)
		}
	}
}

func FuzzAcceptedLanguages(f *testing.F) {
	f.Add("zh-Hant-TW,xx;q=0.9,*;q=0.1")
	f.Fuzz(func(t *testing.T, header string) {
		tags := AcceptedLanguages(header + ",fr")
		if len(tags) > maxLanguages || (len(tags) == 0 && strings.Count(header, ",") < maxLanguages-1) {
			t.Errorf("got %v", tags)
		}
	})
}
