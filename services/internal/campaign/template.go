package campaign

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

var (
	placeholder = regexp.MustCompile(`\{\{([^{}]*)\}\}|\{([^{}]*)\}`)
	// otherBraces are what an input method for Chinese or Japanese gives for braces.
	otherBraces = strings.NewReplacer("｛", "{", "｝", "}", "﹛", "{", "﹜", "}", "❴", "{", "❵", "}")
	// disguised matches a name as other programs mark a placeholder, or with its
	// braces escaped. The name of a parameter, as in filter[city]=, is none.
	disguised = regexp.MustCompile(`(?:^|[^\pL\pN\]])(` +
		`(?:[{\[(<«【〔「『《〈［（＜]+|\*\||%%?|##?|__|@)([\pL\pN_ .-]+?)(?:[}\])>»】〕」』》〉］）＞]+|\|\*|%%?|##?|__|@)` +
		`|\$([\pL\pN_]+))(?:[^=\pL\pN]|$)`)
	// bracketed matches a word in brackets as a whole value or part of the path.
	bracketed     = regexp.MustCompile(`[=/]([{\[<«【〔「『《〈［＜]+\pL[\pL\pN_ .-]*[}\]>»】〕」』》〉］＞]+)(?:[&/#?]|$)`)
	dollarBraces  = regexp.MustCompile(`\$\{[^{}]*\}+`)
	percentEscape = regexp.MustCompile(`(?:%[[:xdigit:]]{2})+`)
)

// template is text with placeholders that each stand for a column.
type template []templatePart

type templatePart struct {
	text   string // what comes before the placeholder
	name   string
	column int // -1 for the text at the end
}

// tidyTemplate returns a template as the person who typed it saw it.
func tidyTemplate(text string) string { return otherBraces.Replace(visible(text)) }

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

// checkLiterals refuses a template whose fixed text was meant as something
// else, and would so be the same wrong text for every recipient.
func (l *Layout) checkLiterals(param, text string) error {
	if found := dollarBraces.FindString(text); found != "" {
		return inDisguise(param, found)
	}
	literal := placeholder.ReplaceAllString(text, "0")
	unescaped := percentEscape.ReplaceAllStringFunc(literal, func(escapes string) string {
		plain, _ := url.PathUnescape(escapes) // the pattern admits only valid ones
		return otherBraces.Replace(plain)
	})
	for _, form := range []string{literal, unescaped} {
		for rest := form; ; {
			at := disguised.FindStringSubmatchIndex(rest)
			if at == nil {
				break
			}
			if found := rest[at[2]:at[3]]; l.hasHeader(string(disguised.ExpandString(nil, "$2$3", rest, at))) {
				return inDisguise(param, found)
			}
			rest = rest[at[3]:]
		}
	}
	if param != "template" {
		return nil
	}
	if m := bracketed.FindStringSubmatch(unescaped); m != nil && literal == text {
		return inDisguise(param, m[1]) // the only placeholder, and misspelt too
	}
	if i := strings.IndexAny(literal, "？＝＆"); i >= 0 {
		return problem.Field(param, "invalid_template:wide", "{text:.1q} is a full-width character, which divides no URL; type ?, = or &", literal[i:])
	}
	return nil
}

func inDisguise(param, text string) error {
	return problem.Field(param, "invalid_template:disguised", "{text:.60q} looks like a placeholder but would not be filled; put a column's header in plain braces, as in {example}", text, "{phone}")
}

// escape makes a value safe in any part of a URL.
func escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

// setParam puts an escaped value in the query. Where the URL has that parameter
// already, replace says which wins. Every other byte of the URL stays.
func setParam(destination, name, value string, replace bool) string {
	end := strings.IndexByte(destination+"#", '#')
	base, query, _ := strings.Cut(destination[:end], "?")
	var pairs []string
	found := false
	for pair := range strings.SplitSeq(query, "&") {
		key, _, _ := strings.Cut(pair, "=")
		switch {
		case key != name && (!replace || !strings.EqualFold(key, name)):
			pairs = append(pairs, pair)
		case !replace:
			return destination
		case !found:
			pairs, found = append(pairs, name+"="+value), true
		}
	}
	if !found {
		if last := len(pairs) - 1; pairs[last] == "" {
			pairs = pairs[:last]
		}
		pairs = append(pairs, name+"="+value)
	}
	return base + "?" + strings.Join(pairs, "&") + destination[end:]
}
