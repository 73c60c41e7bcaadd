// Package message makes each recipient's text from the sender's, and measures it
// as an SMS.
package message

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/campaign/placeholder"
	"github.com/hopline/hopline/services/internal/problem"
)

// The limits of the sender's text.
const (
	MaxCharacters   = 2000
	MaxPlaceholders = 60
)

const (
	field    = "message"
	linkWord = "link"
	codeWord = "code"
)

// Scope says what the names in a message may stand for.
type Scope struct {
	// Links has the names of a row's links in order. It is empty for one unnamed link.
	Links []string
	// Bare leaves the scheme out of the links.
	Bare bool
	// Find returns the column that a header, a letter or a number names.
	Find      func(name string) (column int, err error)
	HasHeader func(name string) bool
	// OwnCode says that the sheet has a column "code" of the sender's own, such as
	// a voucher, which makes {code} ambiguous.
	OwnCode bool
}

// Link is one of a row's short links.
type Link struct{ URL, Code string }

// Cell is a use of a column in a message.
type Cell struct {
	Column int
	Name   string
	// Optional says that there is a default for an empty cell.
	Optional bool
}

// Template is a message with its placeholders resolved. It is safe for concurrent use.
type Template struct {
	text  string
	scope Scope
	parts []part
	after string
}

type part struct {
	placeholder.Part
	word  string // linkWord, codeWord, or empty for a cell
	index int    // of the link or the column
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// Tidy returns a message as the person who typed it saw it. A browser sends each
// line break as two characters, and the second would be billed.
func Tidy(text string) string { return strings.TrimSpace(placeholder.Braces(lineEnds.Replace(text))) }

// Parse reads a tidied message. Its errors are a *problem.Error.
func Parse(text string, scope Scope) (*Template, error) {
	if n := utf8.RuneCountInString(text); n > MaxCharacters {
		return nil, problem.Field(field, "invalid_message:long", "has {count} characters, over the limit of {limit}", n, MaxCharacters)
	}
	if strings.ContainsRune(text, utf8.RuneError) {
		return nil, problem.Field(field, "invalid_message:broken", "has a character that was lost in a change of encoding; send the text as UTF-8")
	}
	found, after, ok := placeholder.Parse(text)
	if !ok {
		return nil, problem.Field(field, "invalid_template:brace", "a brace has no partner; write placeholders as {column}")
	}
	if len(found) > MaxPlaceholders {
		return nil, problem.Field(field, "invalid_message:placeholders", "has {count} placeholders, over the limit of {limit}", len(found), MaxPlaceholders)
	}
	if p := checkSign(text); p != nil {
		return nil, p
	}
	if err := scope.checkLiterals(text); err != nil {
		return nil, err
	}
	t := &Template{text: text, scope: scope, after: after}
	for _, p := range found {
		resolved, err := scope.resolve(p)
		if err != nil {
			return nil, err
		}
		t.parts = append(t.parts, resolved)
	}
	return t, nil
}

// checkLiterals refuses fixed text that was meant to be filled, and would so go
// to every recipient as it stands.
func (s Scope) checkLiterals(text string) error {
	if found := placeholder.AfterDollar(text); found != "" {
		name := strings.Trim(found, "${}")
		return problem.Field(field, "invalid_message:dollar", "{text:.60q} may or may not be meant to show a dollar sign; write {without:.60s} for none, or {with:.64s} to keep it",
			found, "{"+name+"}", "${{"+name+"}}")
	}
	isName := func(name string) bool {
		word, _ := splitName(name)
		return word == linkWord || s.HasHeader(name) || slices.Contains([]string{"url", "链接", "短链", "短链接"}, strings.ToLower(name))
	}
	if found := placeholder.DisguisedInProse(text, isName); found != "" {
		return problem.Field(field, "invalid_message:disguised", "{text:.60q} looks like a placeholder but would not be filled; use plain braces, as in {example}, or reword it", found, "{name} and {link}")
	}
	return nil
}

// checkSign refuses a message that a CSV file could hold only behind an apostrophe,
// which a gateway would send.
func checkSign(text string) *problem.Error {
	text = strings.TrimLeftFunc(text, isBlank)
	if text == "" || !strings.ContainsAny(text[:1], "=@+-") {
		return nil
	}
	return problem.Field(field, "invalid_message:sign", "would start with {sign}, which makes it a formula in a spreadsheet; put a word before that", text[:1])
}

func isBlank(r rune) bool { return r < ' ' || unicode.IsSpace(r) }

// CheckStart refuses a row whose cells make its message start like a formula, and
// returns the column at fault.
func (t *Template) CheckStart(cell func(column int) string) (int, *problem.Error) {
	column := -1
	for _, p := range t.parts {
		start := p.Before
		if p.word != "" || strings.TrimFunc(start, isBlank) != "" {
			return column, checkSign(start)
		}
		if column, start = p.index, cmp.Or(cell(p.index), p.Default); strings.TrimFunc(start, isBlank) != "" {
			return column, checkSign(start)
		}
	}
	return column, checkSign(t.after)
}

// splitName returns linkWord or codeWord with the name that follows it, if any.
// word is empty for anything else.
func splitName(name string) (word, linkName string) {
	word, linkName, _ = strings.Cut(strings.Replace(name, "：", ":", 1), ":")
	if word = strings.ToLower(strings.TrimSpace(word)); word != linkWord && word != codeWord {
		return "", ""
	}
	return word, strings.TrimSpace(linkName)
}

func (s Scope) resolve(p placeholder.Part) (part, error) {
	word, linkName := splitName(p.Name)
	if word == "" {
		if p.Optional && s.HasHeader(p.Whole) && !s.HasHeader(p.Name) {
			p = placeholder.Part{Before: p.Before, Name: p.Whole}
		}
		column, err := s.Find(p.Name)
		return part{Part: p, index: column}, err
	}
	if word == codeWord && linkName == "" && s.OwnCode {
		return part{}, problem.Field(field, "invalid_message:code",
			"{text} could be the link's code or the sheet's column; write {link} for the first, or the column's letter in braces for the second", "{"+p.Name+"}", "{code:"+s.names()[0]+"}")
	}
	names := s.names()
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, linkName) })
	switch {
	case linkName == "" && len(names) == 1:
		i = 0
	case i < 0:
		return part{}, problem.Field(field, "invalid_message:link", "{text:.60s} does not name one of the row's links; write one of {links}",
			"{"+p.Name+"}", s.choices(word))
	}
	return part{Part: p, word: word, index: i}, nil
}

// names calls an unnamed link "link", so that {code:link} can say what {code} may not.
func (s Scope) names() []string {
	if len(s.Links) == 0 || s.Links[0] == "" {
		return []string{linkWord}
	}
	return s.Links
}

func (s Scope) choices(word string) string {
	if names := s.names(); len(names) > 1 || names[0] != linkWord {
		return "{" + word + ":" + strings.Join(names, "}, {"+word+":") + "}"
	}
	return "{" + word + "}"
}

// ColumnNames returns the names by which a message refers to columns.
func ColumnNames(text string) []string {
	return slices.DeleteFunc(placeholder.Names(text), func(name string) bool {
		word, _ := splitName(name)
		return word != ""
	})
}

// Cells returns the message's uses of columns, in order.
func (t *Template) Cells() []Cell {
	var cells []Cell
	for _, p := range t.parts {
		if p.word == "" {
			cells = append(cells, Cell{p.index, p.Name, p.Optional})
		}
	}
	return cells
}

// Fill returns a row's message. links has one for each of the Scope's, and cell
// gives a column's text, which goes in as it is.
func (t *Template) Fill(cell func(column int) string, links []Link) string {
	const usualLink = 32
	var out strings.Builder
	out.Grow(len(t.text) + usualLink*len(links))
	for i := range t.parts {
		p := &t.parts[i]
		out.WriteString(p.Before)
		switch {
		case p.word == "":
			out.WriteString(cmp.Or(cell(p.index), p.Default))
		case p.word == codeWord:
			out.WriteString(links[p.index].Code)
		case t.scope.Bare:
			out.WriteString(withoutScheme(links[p.index].URL))
		default:
			out.WriteString(links[p.index].URL)
		}
	}
	out.WriteString(t.after)
	return out.String()
}

func withoutScheme(url string) string {
	return strings.TrimPrefix(strings.TrimPrefix(url, "https://"), "http://")
}
