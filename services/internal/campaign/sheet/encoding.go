package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/hopline/hopline/services/internal/problem"
)

const (
	byteOrderMark = "\ufeff"
	headBytes     = 4096
)

// markedEncoding returns the encoding that a byte-order mark states, or nil.
func markedEncoding(head []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case starts(byteOrderMark):
		return unicode.UTF8
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	return nil
}

// chooseEncoding returns the encoding of the file's byte-order mark, or else the
// one that label names, or else UTF-8, once all of the file is seen to fit it.
// Nothing is guessed: a short file reads without a fault in several encodings.
func chooseEncoding(file io.ReaderAt, size int64, label string) (encoding.Encoding, error) {
	enc, err := namedEncoding(label)
	if err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 64<<10)
	head, _ := text.Peek(headBytes) // a read error comes back below
	if marked := markedEncoding(head); marked != nil {
		enc, label = marked, ""
		if enc != unicode.UTF8 {
			return enc, nil
		}
	} else if start, _ := enc.NewDecoder().Bytes(head); isBinary(start) { // decoders replace what does not fit
		if bytes.Count(head, []byte{0}) > len(head)/8 {
			return nil, encodingNeeded(1, label) // as UTF-16 without its mark is
		}
		return nil, unsupported("neither text nor a workbook")
	}
	line, err := firstMisfit(text, enc)
	if err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	if line > 0 {
		return nil, encodingNeeded(line, label)
	}
	return enc, nil
}

// Fits reports whether a file can be read in UTF-8, and whether it can be read,
// as other text, in the encoding that label names. Both are false for a file that
// needs no choice: a workbook, plain ASCII, or text with a byte-order mark.
func Fits(file io.ReaderAt, size int64, label string) (asUTF8, asNamed bool, err error) {
	whole := func() io.Reader { return io.NewSectionReader(file, 0, size) }
	head, _ := bufio.NewReader(whole()).Peek(headBytes) // a read error comes back below
	if markedEncoding(head) != nil || isBinary(head) {
		return false, false, nil
	}
	named, err := namedEncoding(label)
	if err != nil {
		return false, false, err
	}
	sample, err := linesBeyondASCII(whole())
	if err != nil || len(sample) == 0 {
		return false, false, err
	}
	utf8Misfit, utf8Err := firstMisfit(whole(), unicode.UTF8)
	namedMisfit, namedErr := firstMisfit(whole(), named)
	return utf8Misfit == 0, namedMisfit == 0 && named != unicode.UTF8, errors.Join(utf8Err, namedErr)
}

func namedEncoding(label string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(cmp.Or(label, "utf-8"))
	if err != nil {
		return nil, problem.Field("encoding", "unknown_encoding", "{value:.40q} is not an encoding; try utf-8, gb18030, big5 or windows-1252", label)
	}
	return enc, nil
}

func encodingNeeded(line int64, label string) error {
	if label == "" {
		return problem.Field("encoding", "encoding_needed",
			"line {line} is not UTF-8, so name the file's encoding: gb18030 is what Chinese Excel saves, windows-1252 what English Excel does, and others are big5 and shift_jis", line)
	}
	return problem.Field("encoding", "encoding_needed:named",
		"line {line} is not {encoding:.40s}, so name another encoding, or save the file as XLSX; gb18030 is what Chinese Excel saves", line, label)
}

func isBinary(head []byte) bool {
	controls := 0
	for _, c := range head {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			controls++
		}
	}
	return controls > 2 && controls > len(head)/20
}

// firstMisfit returns the first line with bytes that enc does not have, or 0.
func firstMisfit(file io.Reader, enc encoding.Encoding) (int64, error) {
	// A decoder marks such bytes with U+FFFD, which UTF-8 can also hold in its own right.
	decoder, decodes := encoding.UTF8Validator, enc != unicode.UTF8
	if decodes {
		decoder = enc.NewDecoder()
	}
	text := bufio.NewReaderSize(transform.NewReader(file, decoder), 64<<10)
	for line, last := int64(1), rune(0); ; {
		r, _, err := text.ReadRune()
		switch {
		case errors.Is(err, io.EOF):
			return 0, nil
		case errors.Is(err, encoding.ErrInvalidUTF8), decodes && r == utf8.RuneError:
			return line, nil
		case err != nil:
			return 0, err
		case r == '\r', r == '\n' && last != '\r':
			line++
		}
		last = r
	}
}

// Reading is a sample of a text file in one encoding, for a person to judge.
type Reading struct {
	Encoding string
	// Cells holds the first few that are not plain ASCII.
	Cells []string
	// Fits is false if the sample has bytes that the encoding does not.
	Fits bool
}

// Readings shows a text file in each of the encodings, or, if it has the zero
// bytes that only UTF-16 gives, in that one's two byte orders.
func Readings(file io.ReaderAt, size int64, encodings []string) ([]Reading, error) {
	text := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 64<<10)
	sample, _ := text.Peek(headBytes) // a read error comes back below
	wide := bytes.Count(sample, []byte{0}) > len(sample)/8
	switch {
	case markedEncoding(sample) != nil:
		return nil, nil // no other encoding can be chosen
	case wide:
		encodings = []string{"utf-16le", "utf-16be"}
	default:
		var err error
		if sample, err = linesBeyondASCII(text); err != nil {
			return nil, fmt.Errorf("read the file: %w", err)
		}
	}
	readings := make([]Reading, len(encodings))
	for i, label := range encodings {
		enc, err := htmlindex.Get(label)
		if err != nil {
			return nil, fmt.Errorf("find the encoding %s: %w", label, err)
		}
		read, _ := enc.NewDecoder().String(string(sample)) // decoders replace what does not fit
		readings[i] = Reading{label, tellingCells(read, wide), wide || !strings.ContainsRune(read, utf8.RuneError)}
	}
	return readings, nil
}

// linesBeyondASCII returns the first lines on which encodings can differ. The
// first of them may be the file's last.
func linesBeyondASCII(text io.Reader) ([]byte, error) {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, MaxRowBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			return end + 1, data[:end], nil
		}
		return bufio.ScanLines(data, atEOF || len(data) >= MaxRowBytes)
	})
	var sample []byte
	for len(sample) < 64<<10 && lines.Scan() {
		if slices.ContainsFunc(lines.Bytes(), func(c byte) bool { return c >= utf8.RuneSelf }) {
			sample = append(append(sample, lines.Bytes()...), '\n')
		}
	}
	return sample, lines.Err()
}

func tellingCells(text string, withASCII bool) (cells []string) {
	const most, longest = 6, 60
	for cell := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;|\t\"\r\n", r) }) {
		runes := []rune(cell)
		first := slices.IndexFunc(runes, func(r rune) bool { return r >= utf8.RuneSelf })
		if first < 0 && !withASCII {
			continue
		}
		runes = runes[max(first-longest/3, 0):]
		if cell = string(runes[:min(len(runes), longest)]); !slices.Contains(cells, cell) {
			cells = append(cells, cell)
		}
		if len(cells) == most {
			break
		}
	}
	return cells
}
