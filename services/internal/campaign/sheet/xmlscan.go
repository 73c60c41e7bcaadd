package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// maxToken bounds a tag or a run of text. Escaping makes text longer.
const maxToken = 2 * MaxRowBytes

var errLongToken = errors.New("it holds a cell or a tag of more than 2 MiB")

// xmlScanner walks the tags of a workbook part without allocating. It stands
// in for encoding/xml, which is several times slower and reads a token of any
// length into memory. Namespace prefixes are dropped; entities of a DTD are
// never expanded.
type xmlScanner struct {
	in  *bufio.Reader
	err error // nil at the end of a whole document

	// The current tag, valid until the next call of next.
	name    []byte
	attrs   []byte
	closing bool   // </name>
	empty   bool   // <name/>
	text    []byte // what came before the tag, still escaped

	tag   []byte
	depth int
}

func newXMLScanner(part io.Reader) *xmlScanner {
	return &xmlScanner{in: bufio.NewReaderSize(part, 64<<10)}
}

// next moves to the next opening or closing tag.
func (s *xmlScanner) next() bool {
	s.text = s.text[:0]
	for s.err == nil {
		if s.text, s.err = s.readThrough(s.text, '<'); s.err != nil {
			if errors.Is(s.err, io.EOF) && s.depth == 0 {
				s.err = nil
				return false
			}
			break
		}
		s.text = s.text[:len(s.text)-1]
		if s.readTag() && s.acceptTag() {
			return true
		}
	}
	if errors.Is(s.err, io.EOF) {
		s.err = io.ErrUnexpectedEOF
	}
	return false
}

func (s *xmlScanner) readThrough(buf []byte, last byte) ([]byte, error) {
	for {
		part, err := s.in.ReadSlice(last)
		if buf = append(buf, part...); len(buf) > maxToken {
			return buf, errLongToken
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buf, err
		}
	}
}

// readTag reads up to the ">" that ends the tag, which need not be the first.
func (s *xmlScanner) readTag() bool {
	s.tag = s.tag[:0]
	var quote byte
	for {
		seen := len(s.tag)
		if s.tag, s.err = s.readThrough(s.tag, '>'); s.err != nil {
			return false
		}
		var done bool
		switch {
		case s.tag[0] != '!':
			quote = openQuote(s.tag[seen:], quote)
			done = quote == 0
		case bytes.HasPrefix(s.tag, []byte("!--")):
			done = bytes.HasSuffix(s.tag, []byte("-->"))
		default:
			done = !bytes.HasPrefix(s.tag, []byte("![CDATA[")) || bytes.HasSuffix(s.tag, []byte("]]>"))
		}
		if done {
			s.tag = s.tag[:len(s.tag)-1]
			return true
		}
	}
}

// openQuote returns the quotation mark that is still open after b, or 0.
func openQuote(b []byte, quote byte) byte {
	for _, c := range b {
		if c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		}
	}
	return quote
}

// acceptTag splits an element's tag, and returns false for any other markup.
func (s *xmlScanner) acceptTag() bool {
	tag := s.tag
	if len(tag) == 0 || tag[0] == '!' || tag[0] == '?' {
		if data, ok := bytes.CutPrefix(tag, []byte("![CDATA[")); ok {
			s.text = append(s.text, bytes.ReplaceAll(bytes.TrimSuffix(data, []byte("]]")), []byte("&"), []byte("&amp;"))...)
		}
		return false
	}
	s.closing, s.empty = tag[0] == '/', false
	switch {
	case s.closing:
		tag = tag[1:]
		s.depth--
	case tag[len(tag)-1] == '/':
		tag, s.empty = tag[:len(tag)-1], true
	default:
		s.depth++
	}
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.attrs = tag[start:end], tag[end:]
	return true
}

func (s *xmlScanner) opens(name string) bool { return !s.closing && string(s.name) == name }

func (s *xmlScanner) closes(name string) bool {
	return (s.closing || s.empty) && string(s.name) == name
}

// cutAttr splits the first attribute from a list. The name is nil at the end.
func cutAttr(attrs []byte) (name, value, rest []byte) {
	open := 0
	for open < len(attrs) && attrs[open] != '"' && attrs[open] != '\'' {
		open++
	}
	if open == len(attrs) {
		return nil, nil, nil
	}
	value, rest, _ = bytes.Cut(attrs[open+1:], attrs[open:open+1])
	end := open
	for end > 0 && (attrs[end-1] <= ' ' || attrs[end-1] == '=') {
		end--
	}
	start := end
	for start > 0 && attrs[start-1] > ' ' && attrs[start-1] != ':' {
		start--
	}
	return attrs[start:end], value, rest
}

// rawAttr returns an attribute of the current tag, still escaped.
func (s *xmlScanner) rawAttr(want string) []byte {
	for name, value, rest := cutAttr(s.attrs); name != nil; name, value, rest = cutAttr(rest) {
		if string(name) == want {
			return value
		}
	}
	return nil
}

func (s *xmlScanner) attr(name string) string { return string(appendUnescaped(nil, s.rawAttr(name))) }

// number returns a whole-number attribute, or -1.
func (s *xmlScanner) number(name string) int64 {
	n, _ := cutNumber(s.rawAttr(name))
	return n
}

// appendUnescaped appends raw with its character references resolved.
func appendUnescaped(dst, raw []byte) []byte {
	for {
		before, after, found := bytes.Cut(raw, []byte("&"))
		if dst = append(dst, withLineFeeds(before)...); !found {
			return dst
		}
		r, size := reference(after)
		dst, raw = utf8.AppendRune(dst, r), after[size:]
	}
}

// withLineFeeds makes every line end one line feed, as XML does. Excel on
// Windows writes a cell's line break as CR LF.
func withLineFeeds(raw []byte) []byte {
	if bytes.IndexByte(raw, '\r') < 0 {
		return raw
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// reference reads what follows an ampersand.
func reference(b []byte) (r rune, size int) {
	name, _, found := bytes.Cut(b[:min(len(b), 12)], []byte(";"))
	if !found {
		return '&', 0
	}
	size = len(name) + 1
	switch string(name) {
	case "amp":
		return '&', size
	case "lt":
		return '<', size
	case "gt":
		return '>', size
	case "quot":
		return '"', size
	case "apos":
		return '\'', size
	}
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	if n, err := strconv.ParseInt(string(digits), base, 32); numeric && err == nil {
		return rune(n), size
	}
	return '&', 0
}

// cellText finishes the text of a cell: a workbook writes the characters that
// XML cannot hold as _xHHHH_.
func cellText(b []byte) string {
	if !utf8.Valid(b) {
		b = bytes.ToValidUTF8(b, []byte("\ufffd"))
	}
	if !bytes.Contains(b, []byte("_x")) {
		return string(b)
	}
	var out []byte
	for len(b) > 0 {
		r, ok := escapedUnit(b)
		if !ok {
			out, b = append(out, b[0]), b[1:]
			continue
		}
		b = b[len("_x0000_"):]
		if low, ok := escapedUnit(b); ok && utf16.IsSurrogate(r) {
			r, b = utf16.DecodeRune(r, low), b[len("_x0000_"):]
		}
		out = utf8.AppendRune(out, r)
	}
	return string(out)
}

func escapedUnit[T string | []byte](b T) (rune, bool) {
	if len(b) < len("_x0000_") || b[0] != '_' || b[1] != 'x' || b[6] != '_' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(b[2:6]), 16, 16)
	return rune(n), err == nil
}
