package locale

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/problem"
)

// Explanation is a problem as a person reads it.
type Explanation struct {
	Message string `json:"message"`
	// Detail is the service's own English, where Message leaves out its particulars.
	Detail string `json:"detail,omitempty"`
}

// Explain words a problem. A service's detail is written for the API, so the
// name of its field gives way to the label on the form.
func (l *Locale) Explain(p *problem.Error) Explanation {
	field := p.Field[strings.LastIndexByte(p.Field, '.')+1:]
	if message, ok := l.words.Errors[field+"."+p.Code]; ok {
		return Explanation{Message: message}
	}
	detail := l.relabel(p, field)
	if message, ok := l.words.Errors[p.Code]; ok {
		if l.Tag == "en" || !strings.ContainsAny(detail, `"0123456789`) {
			detail = ""
		}
		return Explanation{message, detail}
	}
	if l.Tag == "en" {
		return Explanation{Message: detail}
	}
	return Explanation{l.Term("status", p.Kind.Status()), detail}
}

func (l *Locale) relabel(p *problem.Error, field string) string {
	text, hadField := strings.CutPrefix(p.Detail, p.Field+": ")
	verb, _, _ := strings.Cut(text, " ")
	switch verb {
	case "is", "must", "has", "needs", "can", "cannot", "contains", "would", "never":
		if hadField {
			text = "this " + text
		}
	}
	if field == "expires_at" {
		text = strings.Replace(text, "starts_at", "the start", 1)
	}
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 || strings.ContainsAny(verb, "./:") { // a host or an address keeps its case
		return text
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
