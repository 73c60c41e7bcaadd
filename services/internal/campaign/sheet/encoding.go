package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/hopline/hopline/services/internal/problem"
)

const byteOrderMark = "\ufeff"

// chooseEncoding returns the encoding that label names, or else the file's.
func chooseEncoding(file io.ReaderAt, size int64, label string) (encoding.Encoding, error) {
	if label != "" {
		enc, err := htmlindex.Get(label)
		if err != nil {
			return nil, problem.Field("encoding", "unknown_encoding", "{value:.40q} is not an encoding; try utf-8, gbk, big5 or windows-1252", label)
		}
		return enc, nil
	}
	text := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 64<<10)
	head, _ := text.Peek(4096) // a read error comes back below
	if enc := unicodeEncoding(head); enc != nil {
		return enc, nil
	}
	if isBinary(head) {
		return nil, unsupported("neither text nor a workbook")
	}
	return legacyEncoding(text)
}

// unicodeEncoding recognises a byte-order mark, and UTF-16 without one.
func unicodeEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	mostly := func(side int) bool { return zeros[side] > len(head)/8 && zeros[side] > 8*zeros[1-side] }
	switch {
	case starts(byteOrderMark):
		return unicode.UTF8
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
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

// legacyEncoding decides between UTF-8, GB18030 and Windows-1252. It reads on
// until it has seen enough that is not ASCII, because the first accent may be
// on the last row.
func legacyEncoding(text *bufio.Reader) (encoding.Encoding, error) {
	var sample []byte
	for len(sample) < 256<<10 {
		line, err := text.ReadSlice('\n')
		if slices.ContainsFunc(line, func(c byte) bool { return c >= utf8.RuneSelf }) {
			sample = append(sample, line...)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, fmt.Errorf("read the file: %w", err)
		}
	}
	switch {
	case looksUTF8(sample):
		return unicode.UTF8, nil
	case looksChinese(sample):
		return simplifiedchinese.GB18030, nil
	}
	return charmap.Windows1252, nil
}

// looksUTF8 tolerates a few broken characters, which a database leaves when
// it cuts a value short.
func looksUTF8(sample []byte) bool {
	good, bad := 0, 0
	for len(sample) > 0 {
		r, n := utf8.DecodeRune(sample)
		if n > 1 {
			good++
		} else if r == utf8.RuneError {
			bad++
		}
		sample = sample[n:]
	}
	return good >= 10*bad
}

// looksChinese weighs runs of bytes that read as Chinese words against those
// that read as accents inside Latin words.
func looksChinese(sample []byte) bool {
	votes := 0
	for i := 0; i < len(sample); {
		if sample[i] < utf8.RuneSelf {
			i++
			continue
		}
		size, chars, solid := chineseRun(sample[i:])
		end := i + max(size, 1)
		inWord := i > 0 && isLetter(sample[i-1]) || end < len(sample) && isLetter(sample[end])
		switch {
		case solid && (chars > 1 || !inWord):
			votes += chars
		case size == 0:
			votes -= 4 // impossible in GB18030
		default:
			votes--
		}
		i = end
	}
	return votes > 0
}

// chineseRun measures the GB18030 characters at the start of b. The run is
// solid if one of them could not be an accent followed by a plain letter.
func chineseRun(b []byte) (size, chars int, solid bool) {
	for ; size+1 < len(b) && b[size] > 0x80 && b[size] < 0xff; chars++ {
		switch next := b[size+1]; {
		case next >= 0x40 && next != 0x7f && next != 0xff:
			solid = solid || next >= 0x80
			size += 2
		case isDigit(next) && size+3 < len(b) && b[size+2] > 0x80 && isDigit(b[size+3]):
			solid = true
			size += 4
		default:
			return size, chars, solid
		}
	}
	return size, chars, solid
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
