package sheet

import (
	"bytes"
	"strings"
)

// linkFormula is the first argument of a HYPERLINK formula that joins quoted
// text and cells of its own row. A workbook stores only such a formula's
// label, so the target has to be worked out.
type linkFormula []linkTerm

type linkTerm struct {
	text   string
	column int // -1 for text
}

// parseLinkFormula returns nil for any other formula.
func parseLinkFormula(formula []byte, row int64) linkFormula {
	const name = "HYPERLINK("
	if len(formula) < len(name) || !bytes.EqualFold(formula[:len(name)], []byte(name)) {
		return nil
	}
	var terms linkFormula
	for rest := formula[len(name):]; len(terms) < 64; rest = rest[1:] {
		term, after, ok := cutTerm(bytes.TrimSpace(rest), row)
		if rest = bytes.TrimSpace(after); !ok || len(rest) == 0 {
			return nil
		}
		terms = append(terms, term)
		if rest[0] != '&' {
			if bytes.IndexByte([]byte(",;)"), rest[0]) < 0 {
				return nil
			}
			return terms
		}
	}
	return nil
}

func cutTerm(b []byte, row int64) (term linkTerm, rest []byte, ok bool) {
	if text, rest, ok := cutQuoted(b); ok {
		return linkTerm{text: text, column: -1}, rest, true
	}
	column, rest := cutColumn(bytes.TrimPrefix(b, []byte("$")))
	number, rest := cutNumber(rest)
	return linkTerm{column: column}, rest, column >= 0 && number == row
}

func cutQuoted(b []byte) (text string, rest []byte, ok bool) {
	if len(b) == 0 || b[0] != '"' {
		return "", nil, false
	}
	for i := 1; i < len(b); i++ {
		if b[i] != '"' {
			continue
		}
		if i+1 == len(b) || b[i+1] != '"' {
			return strings.ReplaceAll(string(b[1:i]), `""`, `"`), b[i+1:], true
		}
		i++
	}
	return "", nil, false
}

// cutNumber takes up to 12 digits from the start of b; -1 means none.
func cutNumber(b []byte) (number int64, rest []byte) {
	n := 0
	for ; n < len(b) && n < 12 && isDigit(b[n]); n++ {
		number = number*10 + int64(b[n]-'0')
	}
	if n == 0 {
		return -1, b
	}
	return number, b[n:]
}

// target evaluates the formula. It gives up, with "", past the size of any URL.
func (f linkFormula) target(cells []string) string {
	var url strings.Builder
	for _, term := range f {
		text := term.text
		if term.column >= 0 && term.column < len(cells) {
			text = cells[term.column]
		}
		if url.Len()+len(text) > 32<<10 {
			return ""
		}
		url.WriteString(text)
	}
	return url.String()
}

// resolveTextFormula handles the two formulas that programs write into CSV:
// ="0123", which protects leading zeros, and =HYPERLINK("...").
func resolveTextFormula(row *Row, i int) {
	formula := []byte(row.Cells[i][1:])
	if text, rest, ok := cutQuoted(formula); ok && len(rest) == 0 {
		row.Cells[i] = text
	} else if f := parseLinkFormula(formula, -2); f != nil { // no row has that number, so no references
		row.setBehind(i, f.target(nil))
	}
}
