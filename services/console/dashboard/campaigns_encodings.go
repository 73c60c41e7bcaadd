package dashboard

import (
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// codePage is an encoding in which Excel saves CSV, and the languages for which it does.
type codePage struct{ encoding, languages string }

var codePages = []codePage{
	{"gb18030", "zh-Hans"},
	{"big5", "zh-Hant"},
	{"windows-1252", "en de fr es pt it nl sv da nb fi id"},
	{"shift_jis", "ja"},
	{"euc-kr", "ko"},
	{"windows-1251", "ru uk bg"},
	{"windows-1250", "pl cs sk hu ro hr sl"},
	{"windows-1254", "tr"},
	{"windows-1256", "ar fa"},
}

// encodingsFor lists the encodings, those of the languages first.
func encodingsFor(languages ...language.Tag) []string {
	var names []string
	for _, tag := range languages {
		base, _ := tag.Base()
		script, _ := tag.Script()
		for _, page := range codePages {
			spoken := strings.Fields(page.languages)
			if slices.Contains(spoken, base.String()) || slices.Contains(spoken, base.String()+"-"+script.String()) {
				names = append(names, page.encoding)
			}
		}
	}
	for _, page := range codePages {
		names = append(names, page.encoding)
	}
	var ordered []string
	for _, name := range names {
		if !slices.Contains(ordered, name) {
			ordered = append(ordered, name)
		}
	}
	return ordered
}

// encodings orders the encodings for the reader. Her browser can name languages
// that the dashboard lacks, so it counts unless she chose another for the pages.
func (r *request) encodings() []string {
	shown, browser := language.Make(r.Tag), language.Und
	if accepted := link.AcceptedLanguages(r.c.Request.Header.Get("Accept-Language")); len(accepted) > 0 {
		browser = accepted[0]
	}
	if shown != language.English && !link.LanguageCovers("zh", browser.String()) {
		return encodingsFor(shown, browser)
	}
	return encodingsFor(browser, shown)
}

type encodingsPage struct {
	jobFrame
	Readings []sheet.Reading
}

// offerEncodings answers the refusal of a file's encoding with the choices.
func (s jobSection) offerEncodings(r *request, up *campaigns.Upload, refusal error) error {
	readings, err := up.Readings(r.encodings())
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(readings, func(reading sheet.Reading) bool { return reading.Fits }) {
		return refusal
	}
	return s.fragment(r, "campaigns/upload", "encodings", &encodingsPage{s.frame(), readings})
}
