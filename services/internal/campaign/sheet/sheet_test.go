package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/problem"
)

func readAll(file []byte, opt Options) ([]Row, error) {
	book, err := Open(bytes.NewReader(file), int64(len(file)), opt)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	rows, err := book.Rows(book.Sheets()[0])
	var all []Row
	for err == nil && len(all) < 1<<16 {
		var row Row
		if row, err = rows.Next(); err == nil {
			all = append(all, row)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

// wantCells compares with rows whose cells are joined by "¦".
func wantCells(t *testing.T, file []byte, opt Options, want ...string) []Row {
	t.Helper()
	rows, err := readAll(file, opt)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range rows {
		got = append(got, strings.Join(row.Cells, "¦"))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("read %q, want %q", got, want)
	}
	return rows
}

func wantRefusal(t *testing.T, file []byte, opt Options, code, words string) {
	t.Helper()
	_, err := readAll(file, opt)
	if err == nil || problem.From(err).Code != code || !strings.Contains(problem.From(err).Detail, words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func write(format Format, rows [][]string) []byte {
	var out bytes.Buffer
	w := NewWriter(&out, format)
	for _, row := range rows {
		_ = w.Row(row) // a buffer takes everything
	}
	_ = w.Close()
	return out.Bytes()
}

func TestCSVShapes(t *testing.T) {
	for text, want := range map[string][]string{
		"a\tb\n1,5\t2\n":                             {"a¦b", "1,5¦2"},
		"a;b\nSmith, J;1,5\n":                        {"a¦b", "Smith, J¦1,5"},
		"Smith, J;https://a.com/\n":                  {"Smith, J¦https://a.com/"},
		"Bob,https://a.com/x;id=1\n":                 {"Bob¦https://a.com/x;id=1"},
		"sep=;\r\na,1;b\r\n":                         {"a,1¦b"},
		"url\nhttps://a.com/@1,2\nhttps://a.com/3,4": {"url", "https://a.com/@1,2", "https://a.com/3,4"},
		"a,b\r1,2\r\r3,4":                            {"a¦b", "1¦2", "", "3¦4"},
		"a,b\n\"x\r\ny\",\"q\"\"q\"\n":               {"a¦b", "x\r\ny¦q\"q"},
		"a, b\n5\" nail, \"x,y\"\n":                  {"a¦ b", "5\" nail¦x,y"},
		"phone\n\t0138\n\t\n0139\t\n":                {"phone", "\t0138", "\t", "0139\t"},
		"Ann,\t0138\nBob\t,\t\"0139\"\n":             {"Ann¦\t0138", "Bob\t¦0139"},
		"\tid\turl\n\t\ta.com\n":                     {"¦id¦url", "¦¦a.com"},
		"a,b\n=\"0123\",=1+1\n":                      {"a¦b", "0123¦=1+1"},
	} {
		t.Run(text, func(t *testing.T) { wantCells(t, []byte(text), Options{}, want...) })
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	wantRefusal(t, nil, Options{}, "empty_file", "empty")
	wantRefusal(t, []byte("%PDF-1.7"), Options{}, "unsupported_file", "PDF")
	wantRefusal(t, []byte("\xd0\xcf\x11\xe0\xa1\xb1"), Options{}, "unsupported_file", ".xls")
	wantRefusal(t, []byte("\x01\x02\x03\x04\x05binary"), Options{}, "unsupported_file", "neither text")
	wantRefusal(t, []byte("a,b\n1,2\n\"x,3\n4,5\n"), Options{}, "unreadable_file", "row 3")
	wantRefusal(t, []byte("a,b\n\"x,3\n\"y\",5\n"), Options{}, "unreadable_file", "row 2")
	wantRefusal(t, []byte("a,b\n"+strings.Repeat("x", 2*MaxRowBytes)), Options{}, "row_too_large", "1 MiB")
	wantRefusal(t, []byte(strings.Repeat("x,", MaxColumns+1)), Options{Delimiter: ","}, "too_many_columns", "1024")
	for _, delimiter := range []string{",", ";", "\t"} {
		wantRefusal(t, []byte("https://a.com/"+strings.Repeat(delimiter+"x", MaxColumns)+"\n"), Options{}, "too_many_columns", "row 1")
	}
	wantRefusal(t, []byte("https://a.com/1,\"Ann\nhttps://a.com/2,Bob\n"), Options{}, "unreadable_file", "row 1")
	wantRefusal(t, []byte("a,b\n1,2\n"), Options{Limits: Limits{Bytes: 4}}, "file_too_large", "4 bytes")
	wantRefusal(t, []byte("a,b\n"), Options{Encoding: "klingon"}, "unknown_encoding", "klingon")

	book := write(XLSX, [][]string{{strings.Repeat("x", 50_000)}})
	wantRefusal(t, book, Options{Limits: Limits{Unpacked: 20_000}}, "unpacks_too_large", "19.53 KiB")
	wantRefusal(t, book[:len(book)/2], Options{}, "unreadable_file", "damaged")
}

func TestCSVOutputChangesOnlyWhatCouldRun(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "+cmd|' /C calc'!A0": "'+cmd|' /C calc'!A0", "-2+3+A1": "'-2+3+A1", "\t=1": "'\t=1",
		"+8613800138000": "+8613800138000", "+1 (555) 010-0000": "+1 (555) 010-0000", "-12.50": "-12.50", "-": "-",
		"+86-138-0013-8000": "+86-138-0013-8000", "--": "--", "-1-1": "'-1-1", "+10-2": "'+10-2", "-(3)": "'-(3)",
		"007": "007", "110101199003071234": "110101199003071234", "a;=1": "a;=1", "张三": "张三",
	} {
		text, marked := bytes.CutPrefix(write(CSV, [][]string{{cell}}), []byte(byteOrderMark))
		got, err := csv.NewReader(bytes.NewReader(text)).Read()
		if !marked || err != nil || got[0] != want {
			t.Errorf("%q came out as %q (mark %v, %v), want %q", cell, got, marked, err, want)
		}
	}
}

func TestCSVOutputQuotesWhatIsNoQuantity(t *testing.T) {
	got := write(CSV, [][]string{{"+86-138-0013-8000", "+44 20 7946 0000", "+8613800138000", "007", "110101199003071234", "12", "-1.5"}})
	if want := byteOrderMark + `"+86-138-0013-8000","+44 20 7946 0000","+8613800138000","007","110101199003071234",12,-1.5` + "\r\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	cell := rapid.OneOf(rapid.String(), rapid.StringMatching(`[-+]?[0-9.]{1,20}`), rapid.StringMatching(`(_x|0041|_|\r|\n|"|,|&|<| ){0,8}`))
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom([]Format{CSV, XLSX}).Draw(t, "format")
		table := rapid.SliceOfN(rapid.SliceOfN(cell, 1, 4), 1, 4).Draw(t, "table")
		for i := range table {
			table[i] = slices.Concat([]string{"first"}, table[i], []string{"last"})
		}
		rows, err := readAll(write(format, table), Options{Delimiter: ","})
		if err != nil || len(rows) != len(table) {
			t.Fatalf("read %d rows, %v", len(rows), err)
		}
		for i, want := range table {
			for j, text := range want {
				if format == CSV && couldRun(text) {
					want[j] = "'" + text
				}
			}
			if !slices.Equal(rows[i].Cells, want) {
				t.Fatalf("read %q, want %q", rows[i].Cells, want)
			}
		}
	})
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte("sep=;\nname;url\n\"a\"\"b\";=HYPERLINK(\"https://example.com\")\n"))
	f.Add([]byte("\xff\xfea\x00\t\x00b\x00"))
	f.Add([]byte("\xd5\xc5\x81\x30\x81\x30,x"))
	f.Add(write(XLSX, [][]string{{"a", "1"}}))
	f.Fuzz(func(t *testing.T, file []byte) { checkAnyFile(t, file) })
}

func checkAnyFile(t *testing.T, file []byte) {
	rows, err := readAll(file, Options{Limits: Limits{Unpacked: 1 << 20}})
	if problem.Is(err, problem.Internal) {
		t.Fatalf("the error blames the server: %v", err)
	}
	for i, row := range rows {
		text := strings.Join(slices.Concat(row.Cells, row.Behind), " ")
		if row.Number != int64(i+1) || len(row.Cells) > MaxColumns || strings.ToValidUTF8(text, "") != text {
			t.Fatalf("row %d is %+v", i+1, row)
		}
	}
}
