package link

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns text as searches compare it: without case, accents or the width
// of full-width forms. Results are stored, so a change needs a migration.
func Fold(text string) string {
	if IsASCII(text) {
		return strings.ToLower(text)
	}
	// Only the accents of Latin, Greek and Cyrillic. In kana and the scripts of
	// India, a mark makes another letter.
	unaccented := strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	return norm.NFC.String(cases.Fold().String(unaccented))
}

// SearchText returns all that a search can find l by, folded, a field to a
// line. For most links it is empty, to save room: their code, title and URL are
// ASCII and read as they are stored, and they have no other destination or external id.
func (l *Link) SearchText() string {
	lines := []string{l.Code, l.Title}
	_ = l.EachURL(func(_ string, url *string) error {
		lines = append(lines, unescape(*url))
		if before, host, after, ok := UnicodeHost(*url); ok {
			lines = append(lines, unescape(before)+host+unescape(after))
		}
		return nil
	})
	if l.ExternalID != "" {
		lines = append(lines, l.ExternalID)
	}
	if len(lines) == 3 && lines[2] == l.URL && IsASCII(l.Code) && IsASCII(l.Title) {
		return ""
	}
	return Fold(strings.Join(lines, "\n"))
}

// SearchTerms returns the folded spellings of what somebody searches for. A link
// matches if it holds any of them.
func SearchTerms(text string) []string {
	read := unescape(text)
	terms := []string{Fold(text), Fold(read), Fold(strings.ReplaceAll(read, " ", "+"))}
	// A Chinese keyboard types the dots of a host as 。
	terms = append(terms, Fold(strings.ReplaceAll(read, "。", ".")))
	slices.Sort(terms)
	if terms = slices.DeleteFunc(slices.Compact(terms), func(term string) bool { return term == "" }); len(terms) == 0 {
		return []string{text} // only accents, which must not match everything
	}
	return terms
}

// unescape decodes percent escapes, and those of a URL within a URL. Escapes
// that are no printable UTF-8 stay as they are.
func unescape(text string) string {
	const deepest = 3
	for range deepest {
		if !strings.Contains(text, "%") {
			break
		}
		text = unescapeOnce(text)
	}
	return text
}

func unescapeOnce(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRune(leadingEscapes(text))
		if r == utf8.RuneError || unicode.IsControl(r) {
			out.WriteByte(text[0])
			text = text[1:]
			continue
		}
		out.WriteRune(r)
		text = text[3*size:]
	}
	return out.String()
}

// leadingEscapes decodes the escapes that text starts with, as far as one
// character can reach.
func leadingEscapes(text string) (decoded []byte) {
	for ; len(decoded) < utf8.UTFMax && len(text) >= 3 && text[0] == '%'; text = text[3:] {
		b, err := strconv.ParseUint(text[1:3], 16, 8)
		if err != nil {
			break
		}
		decoded = append(decoded, byte(b))
	}
	return decoded
}
