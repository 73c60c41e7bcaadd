package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// section is one of the parts of a number format, which semicolons divide. Those
// that phone numbers and ids use are applied here, because excelize ignores a
// section's condition and the text around General.
type section struct {
	code      string // without its condition
	condition func(number float64) bool
	// tokens is nil unless the section has only literal text and either General or
	// the placeholders of a whole number's digits.
	tokens []formatToken
}

type formatToken struct {
	kind tokenKind
	text string // of a literal, or for a digit what stands in for one that is absent
}

type tokenKind uint8

const (
	literalToken tokenKind = iota
	digitToken
	generalToken
)

var (
	formatPiece     = regexp.MustCompile(`(?is)"[^"]*"|\[[^\]]*\]|[\\_*].|general|G/通用格式|[0#]+(?:\.[0#]*)?E[-+]0+|.`)
	formatCondition = regexp.MustCompile(`^\[(<=|>=|<>|<|>|=) *(-?[\d.]+(?:[eE][-+]?\d+)?)\]$`)
)

func parseSections(code string) []section {
	var sections []section
	var pieces []string
	for _, piece := range append(formatPiece.FindAllString(code, -1), ";") {
		if piece != ";" {
			pieces = append(pieces, piece)
			continue
		}
		sections, pieces = append(sections, parseSection(pieces)), nil
	}
	return sections[:min(len(sections), 3)] // a fourth is for text
}

func parseSection(pieces []string) (s section) {
	simple := true
	for _, piece := range pieces {
		if m := formatCondition.FindStringSubmatch(piece); m != nil {
			s.condition = comparison(m[1], m[2])
			continue
		}
		token, known := parseToken(piece)
		s.code, s.tokens, simple = s.code+piece, append(s.tokens, token), simple && known
	}
	if !simple {
		s.tokens = nil
	}
	return s
}

func comparison(operator, operand string) func(float64) bool {
	limit, _ := strconv.ParseFloat(operand, 64) // Excel saves no format with a malformed one
	below, at, above := strings.Contains(operator, "<"), strings.Contains(operator, "="), strings.Contains(operator, ">")
	return func(n float64) bool { return below && n < limit || at && n == limit || above && n > limit }
}

func parseToken(piece string) (token formatToken, known bool) {
	first := piece[0]
	switch {
	case piece == "0":
		return formatToken{digitToken, "0"}, true
	case piece == "#":
		return formatToken{digitToken, ""}, true
	case piece == "?":
		return formatToken{digitToken, " "}, true
	case piece == "@", len(piece) > 1 && strings.IndexByte("Gg0#", first) >= 0: // an exponent would hide an id's digits
		return formatToken{kind: generalToken}, true
	case first == '"':
		return formatToken{text: strings.Trim(piece, `"`)}, true
	case first == '\\':
		return formatToken{text: piece[1:]}, true
	case first == '_':
		return formatToken{text: " "}, true
	case strings.HasPrefix(piece, "[$"): // a currency, and a locale
		symbol, _, _ := strings.Cut(piece[2:len(piece)-1], "-")
		return formatToken{text: symbol}, true
	case first == '[': // a colour, unless it is elapsed time
		return formatToken{}, strings.Trim(piece, "[]hHmMsS") != ""
	case first == '*':
		return formatToken{}, true
	}
	return formatToken{text: piece}, first >= 0x80 || strings.Contains(" +-()$123456789", piece)
}

// chooseSection returns the section for a number, and whether that has to be
// given a minus sign.
func chooseSection(sections []section, number float64) (index int, signed bool) {
	for i, s := range sections {
		last := i == len(sections)-1
		switch {
		case s.condition != nil:
			if s.condition(number) {
				// A section for negative numbers alone spells the sign in its own way.
				return i, number < 0 && (s.condition(0) || s.condition(math.MaxFloat64))
			}
		case i == 0:
			if last || number > 0 || number == 0 && len(sections) == 2 {
				return i, number < 0
			}
		case i == 1 && (!last || sections[0].condition == nil):
			if number < 0 {
				return i, false
			}
		default:
			return i, number < 0
		}
	}
	return -1, number < 0
}

// apply shows a number, which has no sign, by the section's tokens. Digits fill
// their places from the right, and the first place takes all that are left.
func (s section) apply(number string) string {
	digits := number
	if fraction, err := strconv.ParseFloat(number, 64); err == nil && !isDigits(number) {
		digits = general(math.Round(fraction))
	}
	digits = strings.TrimLeft(digits, "0")
	parts, first := make([]string, len(s.tokens)), -1
	for i := len(s.tokens) - 1; i >= 0; i-- {
		switch parts[i] = s.tokens[i].text; {
		case s.tokens[i].kind == generalToken:
			parts[i] = number
		case s.tokens[i].kind == digitToken && digits != "":
			parts[i], digits, first = digits[len(digits)-1:], digits[:len(digits)-1], i
		}
	}
	if first >= 0 {
		parts[first] = digits + parts[first]
	}
	return strings.TrimSpace(strings.Join(parts, ""))
}
