package dashboard

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/hopline/hopline/idl"
	"github.com/hopline/hopline/services/console/admin/status"
	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/reference"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/link"
)

func readCatalogue(t *testing.T, language string) locale.Catalogue {
	c, err := locale.Read(language)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// sources returns the package's templates and Go files, by name.
func sources(t *testing.T) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if ext := path.Ext(name); err == nil && (ext == ".html" || ext == ".go" && !strings.HasSuffix(name, "_test.go")) {
			var data []byte
			data, err = os.ReadFile(name)
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

var (
	// sentence finds the text of t and T, and the plural of n and N.
	sentence = regexp.MustCompile(`(?:[{( ]t |\.T\(|(?:[{( ]n \S+ |\.N\([^"]*)"[^"]*",? )("(?:[^"\\]|\\.)*")`)
	verb     = regexp.MustCompile(`%[^a-z]*[a-z]`)
)

func TestEverySentenceIsTranslated(t *testing.T) {
	chinese := readCatalogue(t, "zh").Sentences
	unused := maps.Clone(chinese)
	for name, source := range sources(t) {
		for _, match := range sentence.FindAllStringSubmatch(source, -1) {
			english, _ := strconv.Unquote(match[1])
			delete(unused, english)
			if !strings.ContainsFunc(chinese[english], func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
				t.Errorf("%s: %q is not translated", name, english)
			} else if len(verb.FindAllString(english, -1)) != len(verb.FindAllString(chinese[english], -1)) {
				t.Errorf("%q and its translation take different values", english)
			}
		}
	}
	for english := range unused {
		t.Errorf("%q is translated but not used", english)
	}
}

func TestTemplatesHaveNoWordsOfTheirOwn(t *testing.T) {
	action, tag := regexp.MustCompile(`(?s)\{\{.*?\}\}`), regexp.MustCompile(`(?s)<[^>]*>`)
	spoken := regexp.MustCompile(`(?:title|alt|aria-label|data-confirm)="([^"]*)"`)
	names := []string{"Hopline", "API", "OpenAPI", "CSV", "PNG", "SVG", "px", "required"}
	for name, source := range sources(t) {
		if path.Ext(name) != ".html" {
			continue
		}
		source = action.ReplaceAllString(source, " ")
		text := tag.ReplaceAllString(source, " ")
		for _, match := range spoken.FindAllStringSubmatch(source, -1) {
			text += " " + match[1]
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if !slices.Contains(names, word) {
				t.Errorf("%s: %q does not go through t", name, word)
			}
		}
	}
}

func ids[T any](values []T) []string { return strings.Fields(strings.Trim(fmt.Sprint(values), "[]")) }

func TestEveryTermIsInBothLanguages(t *testing.T) {
	english, chinese := readCatalogue(t, "en"), readCatalogue(t, "zh")
	api, err := reference.Parse([]byte(idl.OpenAPI))
	if err != nil {
		t.Fatal(err)
	}
	var sections []string
	for _, section := range api.Sections {
		sections = append(sections, section.Name)
	}
	for kind, values := range map[string][]string{
		"state": ids(link.States()), "device": useragent.Devices(), "outcome": new(clicksPage).Outcomes(), "range": period{}.Ranges(),
		"column": ids(campaign.ForImport.Fields()), "utm": campaign.UTMParams, "layer": status.Layers, "role": ids(new(membersPage).Roles()),
		"api": sections,
	} {
		for _, id := range values {
			if english.Terms[kind][id] == "" {
				t.Errorf("English lacks the term %s.%s", kind, id)
			}
		}
	}
	english.Terms["errors"], chinese.Terms["errors"] = english.Errors, chinese.Errors
	for kind, terms := range english.Terms {
		for id := range terms {
			if chinese.Terms[kind][id] == "" {
				t.Errorf("Chinese lacks %s.%s", kind, id)
			}
		}
	}
}
