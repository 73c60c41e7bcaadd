package sheet

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

func TestEncodings(t *testing.T) {
	chinese := []string{"姓名", "张三", "王", "陳大文", "a,T恤衫 特价", "𠮷田先生"}
	western := []string{"José", "Müller", "Conceição", "Größe", "€ 5", "O’Brien", "à Paris"}
	for name, c := range map[string]struct {
		encoding encoding.Encoding
		label    string // that the file needs
		texts    []string
	}{
		"utf-8":            {unicode.UTF8, "", slices.Concat(chinese, western, []string{"cut \ufffd"})},
		"utf-8 with mark":  {unicode.UTF8BOM, "", chinese},
		"utf-16le":         {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "", chinese},
		"utf-16be":         {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "", chinese},
		"utf-32":           {utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "", chinese},
		"utf-16le no mark": {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf-16le", chinese},
		"gb18030":          {simplifiedchinese.GB18030, "GB18030", append(chinese, "T恤")},
		"shift_jis":        {japanese.ShiftJIS, "shift_jis", []string{"山田太郎"}},
		"windows-1252":     {charmap.Windows1252, "windows-1252", western},
	} {
		for _, text := range c.texts {
			t.Run(name+"/"+text, func(t *testing.T) {
				file, err := c.encoding.NewEncoder().Bytes([]byte("name;url\r\n" + text + ";https://example.com/\r\n"))
				must(t, err)
				wantCells(t, file, Options{Encoding: c.label}, "name¦url", text+"¦https://example.com/")
				if c.label != "" {
					wantRefusal(t, file, Options{}, "encoding_needed", "gb18030 is what Chinese Excel saves")
				}
			})
		}
	}
}

func TestAByteOrderMarkOverrulesTheNamedEncoding(t *testing.T) {
	wantCells(t, []byte("\ufeff张三,x\n"), Options{Encoding: "gb18030"}, "张三¦x")
}

func TestTheFirstLineThatDoesNotFitIsNamed(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		plain := strings.Repeat("a plain name,https://example.com/"+end, 20_000)
		wantRefusal(t, []byte(plain+"\xd5\xc5\xc8\xfd,x"), Options{}, "encoding_needed", "encoding: line 20001 is not UTF-8")
		wantRefusal(t, []byte("\ufeff张三"+end+"\xe5\xbc"), Options{}, "encoding_needed", "line 2 is not UTF-8")
		wantRefusal(t, []byte(plain+"Jos\xe9,x"), Options{Encoding: "gb18030"}, "encoding_needed", "line 20001 is not gb18030")
	}
}

func TestReadingsShowTheCellsThatDiffer(t *testing.T) {
	for file, want := range map[string][]Reading{
		strings.Repeat("item,url\r", 20_000) + "T\xd0\xf4,https://example.com/": {{"gb18030", []string{"T恤"}, true}, {"windows-1252", []string{"TÐô"}, true}},
		"name\nJos\xe9\n": {{"gb18030", []string{"Jos\ufffd"}, false}, {"windows-1252", []string{"José"}, true}},
		"a\x00b\x00":      {{"utf-16le", []string{"ab"}, true}, {"utf-16be", []string{"愀戀"}, true}},
	} {
		got, err := Readings(strings.NewReader(file), int64(len(file)), []string{"gb18030", "windows-1252"})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.20q reads as %v, %v; want %v", file, got, err, want)
		}
	}
}

func TestUnnamedTextIsReadByteForByteOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := append([]byte("a"), rapid.SliceOfN(rapid.ByteMin(0x80), 1, 6).Draw(t, "cell")...)
		if rows, err := readAll(cell, Options{}); err == nil && !bytes.Equal([]byte(rows[0].Cells[0]), cell) {
			t.Fatalf("%q was read as %q", cell, rows[0].Cells[0])
		}
	})
}

func TestFitsTellsWhichEncodingsReadAFile(t *testing.T) {
	for file, want := range map[string][2]bool{
		"春节,x": {true, true}, "李,x": {true, false}, "T\xd0\xf4": {false, true}, "plain": {}, "\ufeff春节": {}, string(workbookOf("", "", "")): {},
	} {
		asUTF8, asNamed, err := Fits(strings.NewReader(file), int64(len(file)), "gb18030")
		if got := [2]bool{asUTF8, asNamed}; err != nil || got != want {
			t.Errorf("%.20q: got %v, %v; want %v", file, got, err, want)
		}
	}
}
