package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func saved(t *testing.T, f *excelize.File) []byte {
	t.Helper()
	buf, err := f.WriteToBuffer()
	must(t, err, f.Close())
	return buf.Bytes()
}

// workbookOf wraps the XML of a worksheet, its shared strings and its styles.
// The worksheet has one hyperlink target, "link".
func workbookOf(worksheet, shared, styles string) []byte {
	relation := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="%s/%s" Target=%q/>`, id, officeSchema, kind, target)
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"_rels/.rels":                relation("a", "officeDocument", "/xl/workbook.xml"),
		"xl/workbook.xml":            `<sheet name="S" r:id="a"/>`,
		"xl/_rels/workbook.xml.rels": relation("a", "worksheet", "s.xml") + relation("b", "sharedStrings", "t.xml") + relation("c", "styles", "y.xml"),
		"xl/_rels/s.xml.rels":        relation("link", "hyperlink", "https://example.com/?a=1&amp;b=2"),
		"xl/s.xml":                   worksheet, "xl/t.xml": shared, "xl/y.xml": styles,
	} {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(part, content)
	}
	_ = archive.Close()
	return out.Bytes()
}

func TestNumbersAndDatesAreReadAsShown(t *testing.T) {
	day := time.Date(2027, 3, 4, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value      any
		builtIn    int
		custom     string
		want, date string
	}{
		{value: 13800138000, want: "13800138000"},
		{value: 123456789012345678, want: "123456789012345678"},
		{value: 0.30000000000000004, want: "0.3"},
		{value: 123, custom: "00000", want: "00123"},
		{value: 8613800138000, custom: `\+0`, want: "+8613800138000"},
		{value: 2125551234, custom: `[<=9999999]###-####;(###) ###-####`, want: "(212) 555-1234"},
		{value: 5551234, custom: `[<=9999999]###\-####;\(###\)\ ###\-####`, want: "555-1234"},
		{value: 13800138000, custom: `"+86"General`, want: "+8613800138000"},
		{value: 13800138000, custom: `"+86 "@`, want: "+86 13800138000"},
		{value: 8613800138000, custom: `[$-409]General`, want: "8613800138000"},
		{value: 8613800138000, custom: `0.00E+00`, want: "8613800138000"},
		{value: 13800138000, custom: `000\-0000\-0000`, want: "138-0013-8000"},
		{value: 612345678, custom: `0#" "##" "##" "##" "##`, want: "06 12 34 56 78"},
		{value: 7700900001, custom: `"+44;"0`, want: "+44;7700900001"},
		{value: 1500, custom: `[>=10000]0"w";[>=1000]#,##0.0;0`, want: "1,500.0"},
		{value: 7, custom: `[>=10000]0"w";[>=1000]#,##0.0;000`, want: "007"},
		{value: -7, custom: `[>=10000]0"w";000`, want: "-007"},
		{value: -1234.5, custom: `#,##0.00;[Red](#,##0.00)`, want: "(1,234.50)"},
		{value: -1234.5, custom: `#,##0.00`, want: "-1,234.50"},
		{value: 0, custom: `0;-0;"nil"`, want: "nil"},
		{value: 2.5, custom: `00`, want: "03"},
		{value: 2.5, builtIn: 1, want: "3"},
		{value: 42, custom: `;;;`, want: "42"},
		{value: 1.10101199003071e17, want: "110101199003071000", date: "1.10101199003071E+17"},
		{value: 1234.5, builtIn: 4, want: "1,234.50"},
		{value: 0.25, builtIn: 9, want: "25%"},
		{value: 5, custom: `0 "days"`, want: "5 days"},
		{value: true, want: "TRUE"},
		{value: day, builtIn: 14, want: "2027-03-04", date: "2027-03-04 00:00:00"},
		{value: day, custom: "dd/mm/yyyy", want: "04/03/2027", date: "2027-03-04 00:00:00"},
		{value: day.Add(time.Hour), custom: `m"月"d"日"`, want: "3月4日", date: "2027-03-04 01:00:00"},
	} {
		for _, date1904 := range []bool{false, true} {
			f := excelize.NewFile()
			style := &excelize.Style{NumFmt: c.builtIn}
			if c.custom != "" {
				style.CustomNumFmt = &c.custom
			}
			id, err := f.NewStyle(style)
			must(t, err, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}),
				f.SetCellValue("Sheet1", "A1", c.value), f.SetCellStyle("Sheet1", "A1", "A1", id))
			if rows := wantCells(t, saved(t, f), Options{}, c.want); rows[0].Hidden(0) != c.date {
				t.Errorf("%q stands for %q, want %q", c.want, rows[0].Hidden(0), c.date)
			}
		}
	}
}

const trickySheet = `<?xml version="1.0"?><!-- a > b --><x:worksheet><x:sheetData>
<x:row><x:c t='s'><x:v>0</x:v></x:c><x:c t="inlineStr"><x:is><x:t><![CDATA[a&<b>]]>&#x4E2D;_x000D_</x:t></x:is></x:c></x:row>
<row r="3"><c r="A3"><v>7</v></c><c r="B3" t="str"><f t="shared" si="0">HYPERLINK("https://example.com/?u="&amp;$A3,"go")</f><v>go</v></c></row>
<row r="4"><c r="A4" s="1"><v>1.2E+1</v></c><c r="B4" t="str"><f t="shared" si="0"/><v>go</v></c><c r="XFD4" s="1"/></row>
</x:sheetData><hyperlinks><hyperlink ref="A1:A3" r:id="link" location="top"/></hyperlinks></x:worksheet>`

const (
	trickyStrings = `<sst><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si></sst>`
	trickyStyles  = `<numFmt numFmtId="164" formatCode="[>9]000;0"/><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs>`
)

func TestWorksheetMarkup(t *testing.T) {
	rows := wantCells(t, workbookOf(trickySheet, trickyStrings, trickyStyles), Options{}, "東京¦a&<b>中\r", "", "7¦go", "012¦go")
	got := []string{rows[0].Hidden(0), rows[2].Hidden(0), rows[3].Hidden(0), rows[2].Hidden(1), rows[3].Hidden(1)}
	want := []string{"https://example.com/?a=1&b=2#top", "https://example.com/?a=1&b=2#top", "", "https://example.com/?u=7", "https://example.com/?u=012"}
	if !slices.Equal(got, want) {
		t.Errorf("targets %q, want %q", got, want)
	}
}

func TestLineBreaksStayLineBreaks(t *testing.T) {
	wantCells(t, workbookOf(`<row><c t="s"><v>0</v></c></row>`, "<si><t>a\r\nb</t></si>", ""), Options{}, "a\nb")

	book := write(XLSX, [][]string{{"a\r\nb"}})
	archive, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	must(t, err)
	part, err := fs.ReadFile(archive, "xl/worksheets/sheet1.xml")
	var worksheet struct {
		Text string `xml:"sheetData>row>c>is>t"`
	}
	if must(t, err, xml.Unmarshal(part, &worksheet)); worksheet.Text != "a\r\nb" {
		t.Errorf("a reader that knows only XML gets %q", worksheet.Text)
	}
}

func TestAFormulaWithoutItsResultIsNoEmptyCell(t *testing.T) {
	rows, err := readAll(workbookOf(`<row><c><f>B9</f><v/></c><c t="str"><f>B9</f></c><c t="str"><f>B9</f><v></v></c></row>`, "", ""), Options{})
	if must(t, err); !slices.Equal(rows[0].Behind, []string{Uncalculated, Uncalculated}) {
		t.Errorf("behind the cells stands %q", rows[0].Behind)
	}
}

func TestDamagedWorksheets(t *testing.T) {
	for _, worksheet := range []string{
		trickySheet[:len(trickySheet)/2],
		`<sheetData><row r="1"/>`,
		`<row r="2"/><row r="1"/>`,
		`<row><c t="s"><v>9</v></c></row>`,
		`<row><c><v>` + strings.Repeat("1", 2*maxToken) + `</v></c></row>`,
	} {
		wantRefusal(t, workbookOf(worksheet, trickyStrings, ""), Options{}, "unreadable_file", "damaged")
	}
}

func TestStringsBeyondMemory(t *testing.T) {
	table := newStringTable(t.TempDir())
	defer table.close()
	text := func(i int64) string { return strings.Repeat(strconv.FormatInt(i, 10), int(i%13)) }
	const n = 200_000
	for i := range int64(n) {
		must(t, table.add([]byte(text(i))))
	}
	if table.text.file == nil || table.ends.file == nil {
		t.Fatal("the test is too small to reach the disk")
	}
	for step := range int64(n / 10) {
		i := (n - 1 + step*7919) % n
		if got, err := table.get(i); err != nil || string(got) != text(i) {
			t.Fatalf("string %d is %q, %v", i, got, err)
		}
	}
}

func TestAnotherReaderOpensOurWorkbook(t *testing.T) {
	header, row := []string{"姓名", "phone", "id", "note", "clicks"}, []string{"张三", "+8601", "110101199003071234", "=1+1", "12"}
	var out bytes.Buffer
	w := newXLSXWriter(&out)
	w.sheetRows = 3
	must(t, w.Header(header), w.Row(row), w.Row(row), w.Row(row), w.Close())

	f, err := excelize.OpenReader(&out)
	must(t, err)
	defer f.Close()
	for name, want := range map[string][][]string{"Sheet1": {header, row, row}, "Sheet2": {header, row}} {
		got, err := f.GetRows(name)
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
	if formula, err := f.GetCellFormula("Sheet1", "D2"); err != nil || formula != "" {
		t.Errorf("D2 is the formula %q, %v", formula, err)
	}
}

// FuzzWorksheet gets past the archive's checksums, which stop FuzzOpen.
func FuzzWorksheet(f *testing.F) {
	f.Add(trickySheet, trickyStrings, trickyStyles)
	f.Add(strings.Replace(trickySheet, `HYPERLINK("https://exam`, "HYPERLINK(\"https://\x84", 1), trickyStrings, trickyStyles)
	f.Fuzz(func(t *testing.T, worksheet, shared, styles string) {
		checkAnyFile(t, workbookOf(worksheet, shared, styles))
	})
}

func FuzzNumberFormat(f *testing.F) {
	f.Add(`[<=9999999]###-####;(###) ###-####`, "2125551234")
	f.Add(`[$€-407]General_);[Red]"x;"0.0E+00;\`, "-1.5E+17")
	f.Fuzz(func(t *testing.T, code, value string) {
		formats := newNumberFormats()
		defer formats.close()
		formats.custom[164], formats.styles = code, []int64{164}
		if text, _ := formats.display(value, 0); text == "" && value != "" {
			t.Fatalf("%q vanished under %q", value, code)
		}
	})
}

func TestAZeroInAWorkbookThatWasNeverCalculatedIsNoResult(t *testing.T) {
	for calculateOnLoad, want := range map[bool]string{true: Uncalculated, false: "0"} {
		f := excelize.NewFile()
		must(t, f.SetSheetRow("Sheet1", "A1", &[]any{0, 0, 7}), f.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &calculateOnLoad}))
		must(t, f.SetCellFormula("Sheet1", "B1", "B9"), f.SetCellFormula("Sheet1", "C1", "C9"))
		rows, err := readAll(saved(t, f), Options{})
		must(t, err)
		if got := []string{rows[0].Value(0), rows[0].Value(1), rows[0].Value(2)}; !slices.Equal(got, []string{"0", want, "7"}) {
			t.Errorf("calculate on load %v: got %q", calculateOnLoad, got)
		}
	}
}
