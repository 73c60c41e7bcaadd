package campaign

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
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

// startsWithHost reports whether text is a URL that lacks only its scheme,
// which "ann@example.com", "john.smith" and "12.50" are not.
func startsWithHost(text string) bool {
	end := strings.IndexAny(text, ":/?#")
	if end < 0 {
		end = len(text)
	}
	host := strings.ToLower(text[:end])
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || strings.ContainsFunc(host, func(r rune) bool { return r < 0x80 && !isAlphanumeric(r) && r != '.' && r != '-' && r != '_' }) {
		return false
	}
	if _, err := netip.ParseAddr(host); err == nil {
		return end < len(text)
	}
	last := host[dot+1:]
	if len(last) < 2 || last[0] <= '9' {
		return false
	}
	if end < len(text) || strings.HasPrefix(host, "www.") || last == "example" || last == "test" {
		return true
	}
	_, listed := publicsuffix.PublicSuffix("x." + last)
	return listed
}

func looksLikeURL(text string) bool { return hasScheme(text) || startsWithHost(text) }

// withScheme adds https:// where people leave it out. Anything else is left
// for the rules of links to judge.
func withScheme(text string) string {
	if bare := strings.TrimPrefix(text, "//"); !link.HasScheme(text) && startsWithHost(bare) {
		return "https://" + bare
	}
	return text
}

// cellURL returns the destination in a cell: its text, or the target of its
// hyperlink. When both are URLs and they differ, as after editing or filling
// down linked cells, either could be somebody else's page.
func cellURL(row sheet.Row, column int) (string, error) {
	text, target := row.Text(column), row.Hidden(column)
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

var (
	placeholder = regexp.MustCompile(`\{\{([^{}]*)\}\}|\{([^{}]*)\}`)
	// Excel saves 13800138000 like this when the column is narrow.
	roundedNumber = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
)

// template is text with placeholders that each stand for a column.
type template []templatePart

type templatePart struct {
	text   string // what comes before the placeholder
	name   string
	column int // -1 for the text at the end
}

func placeholders(text string) []string {
	var names []string
	for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.TrimSpace(m[1]+m[2]))
	}
	return names
}

func parseTemplate(param, text string, layout *Layout) (template, error) {
	literals := placeholder.Split(text, -1)
	if strings.ContainsAny(strings.Join(literals, ""), "{}") {
		return nil, problem.Field(param, "invalid_template:brace", "a brace has no partner; write placeholders as {column}")
	}
	var t template
	for i, name := range placeholders(text) {
		column, err := layout.find(param, name)
		if err != nil {
			return nil, err
		}
		t = append(t, templatePart{literals[i], name, column})
	}
	return append(t, templatePart{text: literals[len(literals)-1], column: -1}), nil
}

func (t template) fill(row sheet.Row) (string, error) {
	var out strings.Builder
	for _, part := range t {
		out.WriteString(part.text)
		if part.column < 0 {
			break
		}
		switch value := row.Text(part.column); {
		case value == "":
			return "", problem.New(problem.Invalid, "missing_value", "the cell for {{column}} is empty", part.name)
		case strings.Contains(value, "E+") && roundedNumber.MatchString(value):
			return "", problem.New(problem.Invalid, "rounded_number",
				"the cell for {{column}} was rounded by a spreadsheet program; format the column as text, or upload the XLSX", part.name)
		default:
			out.WriteString(escape(value))
		}
	}
	return out.String(), nil
}

// escape makes a value safe in any part of a URL.
func escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

// addParam adds an escaped value to the query, unless the URL has that
// parameter already. Every byte of the URL stays.
func addParam(destination, name, value string) string {
	end := strings.IndexByte(destination+"#", '#')
	base, fragment := destination[:end], destination[end:]
	_, query, hasQuery := strings.Cut(base, "?")
	present := slices.ContainsFunc(strings.Split(query, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return key == name
	})
	switch {
	case present:
		return destination
	case !hasQuery:
		base += "?"
	case query != "" && !strings.HasSuffix(query, "&"):
		base += "&"
	}
	return base + name + "=" + value + fragment
}
