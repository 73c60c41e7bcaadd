// Package locale words the dashboard in English or Simplified Chinese.
//
// Sentences are written in English where they are used, and the files in zh
// translate them. Names for the values of an enumeration are terms, such as
// "state.used_up", which both en and zh list. Each folder has a file a subject.
package locale

import (
	"embed"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
	"golang.org/x/text/message"

	"github.com/hopline/hopline/services/internal/link"
)

//go:embed en zh
var files embed.FS

// Locale is one language. It is safe for concurrent use.
type Locale struct {
	// Tag is the language's BCP 47 tag, and Name what it calls itself.
	Tag, Name string

	words   Catalogue
	printer *message.Printer
	regions display.Namer
	units   []unit // of short numbers, largest first
}

// Catalogue is the words of one language.
type Catalogue struct {
	Sentences map[string]string
	Terms     map[string]map[string]string
	// Errors are keyed by a problem's id, or by "field.id", and name its values in braces.
	Errors map[string]string
}

// Set is every Locale, the default first.
type Set []*Locale

// Load reads the embedded catalogues.
func Load() (Set, error) {
	set := Set{
		{Tag: "en", Name: "English", regions: display.English.Regions(), units: []unit{{1e9, "B"}, {1e6, "M"}, {1e3, "K"}}},
		{Tag: "zh-Hans", Name: "简体中文", regions: display.SimplifiedChinese.Regions(), units: []unit{{1e8, "亿"}, {1e4, "万"}}},
	}
	for _, l := range set {
		words, err := Read(primary(l.Tag))
		if err != nil {
			return nil, err
		}
		l.words = words
		l.printer = message.NewPrinter(language.MustParse(l.Tag))
	}
	return set, nil
}

// Read joins the files of a language's folder.
func Read(folder string) (all Catalogue, err error) {
	entries, err := files.ReadDir(folder)
	if err != nil {
		return all, err
	}
	all = Catalogue{map[string]string{}, map[string]map[string]string{}, map[string]string{}}
	for _, entry := range entries {
		name := folder + "/" + entry.Name()
		data, err := files.ReadFile(name)
		if err != nil {
			return all, err
		}
		var part Catalogue
		if err := yaml.Unmarshal(data, &part); err != nil {
			return all, fmt.Errorf("read the catalogue %s: %w", name, err)
		}
		all.add(part)
	}
	return all, nil
}

func (c Catalogue) add(part Catalogue) {
	maps.Copy(c.Sentences, part.Sentences)
	maps.Copy(c.Errors, part.Errors)
	for kind, terms := range part.Terms {
		maps.Copy(terms, c.Terms[kind])
		c.Terms[kind] = terms
	}
}

func primary(tag string) string {
	first, _, _ := strings.Cut(tag, "-")
	return first
}

// Choose returns the locale for the first preference that one suits. Each is a
// tag or an Accept-Language header.
func (s Set) Choose(preferences ...string) *Locale {
	for _, preference := range preferences {
		for _, tag := range link.AcceptedLanguages(preference) {
			for _, l := range s {
				if primary(tag.String()) == primary(l.Tag) {
					return l
				}
			}
		}
	}
	return s[0]
}

// T translates a sentence, and fills in its verbs as fmt.Sprintf does.
// Numbers get their separators.
func (l *Locale) T(sentence string, values ...any) string {
	if translated, ok := l.words.Sentences[sentence]; ok {
		sentence = translated
	}
	if len(values) == 0 {
		return sentence
	}
	return l.printer.Sprintf(sentence, values...)
}

// N is T for a sentence about n things. Only its plural is translated, since
// Chinese has one form.
func (l *Locale) N(n int64, singular, plural string) string {
	if _, translated := l.words.Sentences[plural]; n == 1 && !translated {
		return l.printer.Sprintf(singular, n)
	}
	return l.T(plural, n)
}

// Term names a value of an enumeration. One that it does not know, as a newer
// process may have stored, stands for itself.
func (l *Locale) Term(kind string, value any) string {
	id := fmt.Sprint(value)
	if name, ok := l.words.Terms[kind][id]; ok {
		return name
	}
	return id
}

// Country names the place with an ISO 3166 code.
func (l *Locale) Country(code string) string {
	if name, ok := l.words.Terms["country"][code]; ok {
		return name
	}
	if region, err := language.ParseRegion(code); err == nil && l.regions.Name(region) != "" {
		return l.regions.Name(region)
	}
	return code
}
