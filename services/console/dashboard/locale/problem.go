package locale

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/problem"
)

// Explain words a problem for a person, by its code and named values. The
// catalogue's most particular entry wins. English needs one only where the
// API's wording would not do beside a form's field.
func (l *Locale) Explain(p *problem.Error) string {
	field := p.Field[strings.LastIndexByte(p.Field, '.')+1:]
	for _, key := range []string{field + "." + p.ID(), p.ID(), p.Code} {
		if text, ok := l.words.Errors[key]; ok && hasValues(p, text) {
			return p.Fill(text)
		}
	}
	if l.Tag != "en" {
		return l.Term("status", p.Kind.Status())
	}
	return sentence(p)
}

// hasValues is false for a problem that was stored, or sent by another version,
// without a value that text needs.
func hasValues(p *problem.Error, text string) bool {
	for _, name := range problem.Names(text) {
		if _, ok := p.Values[name]; !ok {
			return false
		}
	}
	return true
}

// sentence makes one of the API's detail. The field's name gives way to its label
// on the form, and a value at the start, such as a host, keeps its case.
func sentence(p *problem.Error) string {
	text := strings.TrimSuffix(strings.TrimPrefix(p.Detail, p.Field+": "), ".") + "."
	for _, value := range p.Values {
		if strings.HasPrefix(text, value+" ") {
			return text
		}
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
