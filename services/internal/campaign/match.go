package campaign

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/link"
)

// split returns what lies around the occurrences of Find, which is written as
// people read a URL and not as it is stored. A host stays in punycode unless an
// occurrence needs it spelled out.
func (r Replacement) split(url string) []string {
	needle := r.Needle()
	if !strings.Contains(url, needle) {
		return []string{url}
	}
	if needle != "" {
		return searched{text: url}.split(needle)
	}
	kept := searched{text: url}.split(r.Find)
	if before, host, after, ok := link.UnicodeHost(url); ok {
		if more := (searched{before + host + after, len(before), len(before) + len(host)}).split(r.Find); len(more) > len(kept) {
			return more
		}
	}
	return kept
}

// searched is a URL in which a character may stand as itself or escaped, and in
// whose host, if that is marked, case does not count.
type searched struct {
	text               string
	hostStart, hostEnd int
}

func (u searched) split(find string) (kept []string) {
	edges, start := edgesOf(u.text), 0
	for at := 0; at < len(u.text); at++ {
		if !edges[at] {
			continue
		}
		if end, ok := u.match(at, find); ok && edges[end] {
			kept, start, at = append(kept, u.text[start:at]), end, end-1
		}
	}
	return append(kept, u.text[start:])
}

func (u searched) match(at int, find string) (end int, ok bool) {
	var buffer [3 * utf8.UTFMax]byte
	for _, c := range find {
		if u.hostStart <= at && at < u.hostEnd {
			c = unicode.ToLower(c)
		}
		plain, rest := string(c), u.text[at:]
		escaped := link.AppendEscaped(buffer[:0], plain)
		switch n := len(escaped); {
		case strings.HasPrefix(rest, plain):
			at += len(plain)
		case len(plain) < n && n <= len(rest) && strings.EqualFold(rest[:n], string(escaped)):
			at += n
		default:
			return 0, false
		}
	}
	return at, true
}

// edgesOf says for each offset whether a match may begin or end there, which
// is between characters as people see them and outside punycode labels.
func edgesOf(url string) []bool {
	const joiner = '\u200d' // within emoji
	edges, previous := make([]bool, len(url)+1), rune(0)
	for at := 0; at < len(url); {
		c, size := nextCharacter(url[at:])
		edges[at] = c < utf8.RuneSelf || previous != joiner && c != joiner && !unicode.IsMark(c)
		if !isAlphanumeric(previous) {
			size = max(size, punycodeLabel(url[at:]))
		}
		at, previous = at+size, c
	}
	edges[len(url)] = true
	return edges
}

// punycodeLabel returns the length of the one that text starts with, or zero.
func punycodeLabel(text string) int {
	if len(text) < 4 || !strings.EqualFold(text[:4], "xn--") {
		return 0
	}
	return len(text) - len(strings.TrimLeftFunc(text, func(c rune) bool { return isAlphanumeric(c) || c == '-' }))
}

// nextCharacter reads a character, escaped or not. Escaped bytes that are not
// UTF-8, such as GBK, cannot be told apart, so a run of them is one RuneError.
func nextCharacter(text string) (c rune, size int) {
	b, size := nextEscape(text)
	if size == 0 {
		return utf8.DecodeRuneInString(text)
	}
	bytes := append(make([]byte, 0, utf8.UTFMax), b)
	for !utf8.FullRune(bytes) {
		b, n := nextEscape(text[size:])
		if b < utf8.RuneSelf {
			break
		}
		bytes, size = append(bytes, b), size+n
	}
	if utf8.Valid(bytes) {
		c, _ = utf8.DecodeRune(bytes)
		return c, size
	}
	for {
		b, n := nextEscape(text[size:])
		if b < utf8.RuneSelf {
			return utf8.RuneError, size
		}
		size += n
	}
}

// nextEscape reads "%E6", or "%25E6" as a URL inside a URL has it. It returns
// zeros if text starts with neither.
func nextEscape(text string) (b byte, size int) {
	if !strings.HasPrefix(text, "%") {
		return 0, 0
	}
	var decoded [1]byte
	for at := 1; at+2 <= len(text) && (size == 0 || b == '%'); at += 2 {
		if _, err := hex.Decode(decoded[:], []byte(text[at:at+2])); err != nil {
			break
		}
		b, size = decoded[0], at+2
	}
	return b, size
}

// Readable returns a destination as a browser's address bar shows it: with its
// host and its visible characters beyond ASCII spelled out. It leads to the same page.
func Readable(url string) string {
	if before, host, after, ok := link.UnicodeHost(url); ok {
		url = before + host + after
	}
	var out strings.Builder
	for url != "" {
		c, size := nextCharacter(url)
		visible := c >= utf8.RuneSelf && c != utf8.RuneError && unicode.IsGraphic(c) && !unicode.IsSpace(c)
		if visible && size == len("%XX")*utf8.RuneLen(c) {
			out.WriteRune(c)
		} else {
			out.WriteString(url[:size])
		}
		url = url[size:]
	}
	return out.String()
}
