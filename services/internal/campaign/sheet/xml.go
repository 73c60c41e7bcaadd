package sheet

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxToken bounds a tag with the text before it. Escaping makes text longer.
const maxToken = 2 * MaxRowBytes

var errLongToken = errors.New("it holds a cell or a tag of more than 2 MiB")

// xmlTags walks the tags of a workbook part, without their namespaces.
type xmlTags struct {
	decoder *xml.Decoder
	in      *meteredReader
	err     error // nil at the end of a whole document
	depth   int

	// The current tag, valid until the next call of next.
	name    string
	attrs   []xml.Attr
	closing bool
	text    []byte // what came before the tag
}

// meteredReader keeps encoding/xml from reading a token of any length into memory.
type meteredReader struct {
	io.Reader
	left int
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if m.left <= 0 {
		return 0, errLongToken
	}
	n, err := m.Reader.Read(p)
	m.left -= n
	return n, err
}

// newXMLTags takes a part that has been decoded to UTF-8.
func newXMLTags(part io.Reader) *xmlTags {
	s := &xmlTags{in: &meteredReader{Reader: part}}
	s.decoder = xml.NewDecoder(s.in)
	s.decoder.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
		if !strings.HasPrefix(strings.ToLower(label), "utf") {
			return nil, errors.New("a workbook is in Unicode")
		}
		return text, nil
	}
	return s
}

// next moves to the next opening or closing tag. <a/> is one of each.
func (s *xmlTags) next() bool {
	s.text, s.in.left = s.text[:0], maxToken
	for s.err == nil {
		token, err := s.decoder.RawToken()
		switch t := token.(type) {
		case xml.CharData:
			s.text = append(s.text, t...)
		case xml.StartElement:
			s.name, s.attrs, s.closing, s.depth = t.Name.Local, t.Attr, false, s.depth+1
			return true
		case xml.EndElement:
			s.name, s.attrs, s.closing, s.depth = t.Name.Local, nil, true, s.depth-1
			return true
		}
		if s.err = err; errors.Is(err, io.EOF) {
			if s.err = nil; s.depth > 0 {
				s.err = io.ErrUnexpectedEOF
			}
			break
		}
	}
	return false
}

func (s *xmlTags) opens(name string) bool  { return !s.closing && s.name == name }
func (s *xmlTags) closes(name string) bool { return s.closing && s.name == name }

func (s *xmlTags) attr(name string) string {
	for _, a := range s.attrs {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

// number returns a whole-number attribute, or -1.
func (s *xmlTags) number(name string) int64 {
	n, _ := cutNumber([]byte(s.attr(name)))
	return n
}

// small reports whether the tag's attributes are short enough to keep.
func (s *xmlTags) small() bool {
	size := 0
	for _, a := range s.attrs {
		size += len(a.Value)
	}
	return size <= 2048
}

// skipInto reads past the first opening tag of an element, without parsing what
// comes before it. It returns io.EOF if there is none.
func skipInto(part *bufio.Reader, element string) error {
	for {
		tag, err := part.ReadSlice('>')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if start := bytes.LastIndexByte(tag, '<'); start >= 0 && bytes.Contains(tag[start:], []byte(element)) {
			name := strings.Fields(string(tag[start+1 : len(tag)-1]))[0]
			if name[strings.IndexByte(name, ':')+1:] == element {
				return nil
			}
		}
	}
}

// cellText finishes the text of a cell: a workbook writes the characters that
// XML cannot hold as _xHHHH_.
func cellText(b []byte) string {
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
