package campaign

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/placeholder"
	"github.com/hopline/hopline/services/internal/problem"
)

// bracketed matches a word in brackets as a whole value or part of the path.
var bracketed = regexp.MustCompile(`[=/]([{\[<«【〔「『《〈［＜]+\pL[\pL\pN_ .-]*[}\]>»】〕」』》〉］＞]+)(?:[&/#?]|$)`)

// template is text with placeholders that each stand for a column.
type template []templatePart

type templatePart struct {
	text   string // what comes before the placeholder
	name   string
	column int // -1 for the text at the end
	// optional lets otherwise, which may be empty, stand in for an empty cell.
	optional  bool
	otherwise string
}

// tidyTemplate returns a template as the person who typed it saw it.
func tidyTemplate(text string) string { return placeholder.Braces(visible(text)) }

func parseTemplate(param, text string, layout *Layout) (template, error) {
	parts, after, ok := placeholder.Parse(text)
	if !ok {
		return nil, problem.Field(param, "invalid_template:brace", "a brace has no partner; write placeholders as {column}")
	}
	var t template
	for _, p := range parts {
		if p.Optional && layout.hasHeader(p.Whole) && !layout.hasHeader(p.Name) { // a header with a bar in it
			p = placeholder.Part{Before: p.Before, Name: p.Whole}
		}
		column, err := layout.find(param, p.Name)
		if err != nil {
			return nil, err
		}
		t = append(t, templatePart{p.Before, p.Name, column, p.Optional, p.Default})
	}
	return append(t, templatePart{text: after, column: -1}), nil
}

// templates returns those of every URL and tracking parameter.
func (l *Layout) templates() []optionText {
	all := append(l.Send.templates(), optionText{"template", l.Template})
	for _, name := range slices.Sorted(maps.Keys(l.UTM)) {
		all = append(all, optionText{name, l.UTM[name]})
	}
	return all
}

// placeholders returns the names of the columns that the templates and the message use.
func (l *Layout) placeholders() []string {
	names := message.ColumnNames(l.Send.Message)
	for _, t := range l.templates() {
		names = append(names, placeholder.Names(t.text)...)
	}
	return names
}

// checkedMapper is Mapper for options that have just been given.
func (l *Layout) checkedMapper() (*Mapper, error) {
	for _, t := range l.templates() {
		if err := l.checkLiterals(t.param, t.text); err != nil {
			return nil, err
		}
	}
	return l.Mapper()
}

// checkLiterals refuses a template whose fixed text was meant as something
// else, and would so be the same wrong text for every recipient.
func (l *Layout) checkLiterals(param, text string) error {
	if found := placeholder.Disguised(text, l.hasHeader); found != "" {
		return inDisguise(param, found)
	}
	if slices.Contains(UTMParams, param) {
		return nil
	}
	literal := placeholder.Blank(text)
	if m := bracketed.FindStringSubmatch(placeholder.Unescaped(literal)); m != nil && literal == text {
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
