package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func readCorpusFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(rig.Corpus(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// checkBrowserReads returns an error unless the link leads to what a browser writes as href.
func checkBrowserReads(node *rig.Process, code, href string) error {
	answer, err := node.TryOpen(code)
	if err != nil {
		return err
	}
	read, err := whatwg.ParseRef(node.URL()+"/"+code, answer.Location())
	if err != nil || read.Href(false) != href {
		return fmt.Errorf("%v; want what a browser reads as %s", answer, href)
	}
	return nil
}

func TestRealURLsSurvive(t *testing.T) {
	urls := strings.Split(strings.TrimSpace(string(readCorpusFile(t, "real-urls/urls.txt"))), "\n")
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t).Unchecked()
		group := api.NewGroup()
		var batch []rig.JSON
		for _, url := range urls {
			batch = append(batch, rig.JSON{"url": url, "group": group})
		}
		results := api.Batch(batch)
		rig.Concurrently(t, len(urls), 16, func(i int) error {
			url, link := urls[i], results[i].Link
			if link == nil {
				return fmt.Errorf("%s was refused: %+v", url, results[i].Error)
			}
			if !strings.ContainsFunc(url, func(r rune) bool { return r > unicode.MaxASCII || r == ' ' }) {
				return in.Node(i).CheckRedirect(link.Code, url)
			}
			given, err := whatwg.Parse(url)
			if err != nil {
				return err
			}
			return checkBrowserReads(in.Node(i), link.Code, given.Href(false))
		})
		t.Logf("%d URLs", len(urls))
	})
}

type webPlatformCase struct {
	Input, Href, Protocol string
	Base                  *string
	Failure               bool
}

// readWebPlatformCases returns the absolute cases that must fail or are of http(s).
func readWebPlatformCases(t *testing.T) (cases []webPlatformCase) {
	var entries []json.RawMessage
	if err := json.Unmarshal(readCorpusFile(t, "wpt-url/urltestdata.json"), &entries); err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		var c webPlatformCase
		isComment := json.Unmarshal(entry, &c) != nil
		if !isComment && c.Base == nil && (c.Failure || c.Protocol == "http:" || c.Protocol == "https:") {
			cases = append(cases, c)
		}
	}
	return cases
}

// isDocumentedRefusal reports whether a valid URL was refused for a reason that the manual gives.
func isDocumentedRefusal(url string, refusal *rig.Problem) bool {
	if isPunycode := strings.Contains(strings.ToLower(url), "xn--"); isPunycode && strings.Contains(refusal.Detail, "not a valid host") {
		return true
	}
	for _, reason := range []string{"control character", "host straight after", "backslash in its host"} {
		if strings.Contains(refusal.Detail, reason) {
			return true
		}
	}
	return false
}

func TestWebPlatformURLCases(t *testing.T) {
	cases := readWebPlatformCases(t)
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		var batch []rig.JSON
		for _, c := range cases {
			batch = append(batch, rig.JSON{"url": c.Input})
		}
		var invalid, kept, refused int
		for i, result := range in.API(t).Batch(batch) {
			switch c := cases[i]; {
			case c.Failure && result.Link != nil:
				t.Errorf("%q is no URL, but was accepted", c.Input)
			case c.Failure:
				invalid++
			case result.Link != nil:
				kept++
				if err := checkBrowserReads(in.Node(i), result.Link.Code, c.Href); err != nil {
					t.Errorf("%q: %v", c.Input, err)
				}
			case isDocumentedRefusal(c.Input, result.Error):
				refused++
			default:
				t.Errorf("%q is valid, but was refused: %s", c.Input, result.Error.Detail)
			}
		}
		t.Logf("%d invalid cases refused; of the valid ones, %d redirect and %d are refused", invalid, kept, refused)
		if invalid == 0 || kept == 0 {
			t.Error("the corpus lacks valid or invalid cases")
		}
	})
}
