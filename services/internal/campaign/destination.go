package campaign

import (
	"net/url"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// hasScheme reports whether text starts like "https://" or "shopapp://".
func hasScheme(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && scheme != "" && !strings.ContainsFunc(scheme, func(r rune) bool {
		return !isAlphanumeric(r) && r != '+' && r != '-' && r != '.'
	})
}

func isAlphanumeric(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' }

func looksLikeURL(text string) bool { return hasScheme(text) || link.StartsWithHost(text) }

// withScheme adds https:// where people leave it out. Anything else is left
// for the rules of links to judge.
func withScheme(text string) string {
	if bare := strings.TrimPrefix(text, "//"); !link.HasScheme(text) && link.StartsWithHost(bare) {
		return "https://" + bare
	}
	return text
}

// urlOfCell returns the destination in a cell: its text, or the target of its
// hyperlink. When both are URLs and they differ, as after editing or filling
// down linked cells, either could be somebody else's page.
func urlOfCell(text, target string) (string, error) {
	switch {
	case text == "" && target == "":
		return "", problem.Field("url", "missing_url:cell", "the cell is empty")
	case target == "":
		return withScheme(text), nil
	case !looksLikeURL(text) || strings.Contains(text, "…") || strings.HasSuffix(text, "..."):
		return withScheme(target), nil
	}
	shown, linked := looseForm(text), looseForm(target)
	more, extends := strings.CutPrefix(linked, shown)
	switch {
	case shown == linked && hasScheme(text):
		return text, nil
	case extends && (more == "" || strings.ContainsAny(more[:1], "/?&#")):
		return withScheme(target), nil
	}
	return "", problem.Field("url", "conflicting_hyperlink", "the cell shows one URL but links to {target:.200q}; correct or remove the hyperlink", target)
}

// looseForm removes the differences that a spreadsheet program makes when it
// turns typed text into a hyperlink.
func looseForm(text string) string {
	text = withoutScheme(text)
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	end := strings.IndexAny(text+"/", "/?#")
	host, rest := strings.TrimPrefix(strings.ToLower(text[:end]), "www."), text[end:]
	return strings.TrimSuffix(host+"/"+strings.TrimPrefix(rest, "/"), "/")
}
