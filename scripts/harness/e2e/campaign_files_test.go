package e2e

import (
	"archive/zip"
	"bufio"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"testing"
)

// recipientURL is the destination of row i, from 1, of a large sheet.
func recipientURL(i int) string {
	return fmt.Sprintf("https://shop.example.com/spring/offer?u=%09d&t=%08x", i, uint32(i)*2654435761)
}

func recipientCells(i int) []string {
	if i == 0 {
		return []string{"姓名", "phone", "url"}
	}
	return []string{fmt.Sprint("客户", i), fmt.Sprintf("0138%07d", i), recipientURL(i)}
}

// recipientsFile writes a sheet of n recipients in the given format.
func recipientsFile(t testing.TB, format string, n int) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "recipients."+format))
	sheetCheck(t, err)
	out := bufio.NewWriter(file)
	if format == "xlsx" {
		writeRecipientsWorkbook(t, out, n)
	}
	for i := 0; format == "csv" && i <= n; i++ {
		cells := recipientCells(i)
		fmt.Fprintf(out, "%s,%s,%s\r\n", cells[0], cells[1], cells[2])
	}
	sheetCheck(t, out.Flush(), file.Close())
	return file.Name()
}

// writeRecipientsWorkbook writes what costs a reader most: as in Excel's own
// files every text is a shared string, and every URL is a hyperlink too.
func writeRecipientsWorkbook(t testing.TB, out *bufio.Writer, n int) {
	const (
		office    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		spaces    = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + office + `"`
		relations = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	)
	archive := zip.NewWriter(out)
	part := bufio.NewWriter(nil)
	begin := func(name, text string) {
		sheetCheck(t, part.Flush())
		w, err := archive.Create(name)
		sheetCheck(t, err)
		part.Reset(w)
		fmt.Fprint(part, text)
	}
	repeat := func(first int, each func(i int), end string) {
		for i := first; i <= n; i++ {
			each(i)
		}
		fmt.Fprint(part, end)
	}
	begin("_rels/.rels", relations+`<Relationship Id="a" Type="`+office+`/officeDocument" Target="xl/workbook.xml"/></Relationships>`)
	begin("xl/workbook.xml", `<workbook`+spaces+`><sheets><sheet name="List" sheetId="1" r:id="a"/></sheets></workbook>`)
	begin("xl/_rels/workbook.xml.rels", relations+`<Relationship Id="a" Type="`+office+`/worksheet" Target="worksheets/sheet1.xml"/>`+
		`<Relationship Id="b" Type="`+office+`/sharedStrings" Target="sharedStrings.xml"/></Relationships>`)
	begin("xl/sharedStrings.xml", `<sst`+spaces+`>`)
	repeat(0, func(i int) {
		for _, cell := range recipientCells(i) {
			fmt.Fprintf(part, `<si><t>%s</t></si>`, html.EscapeString(cell))
		}
	}, `</sst>`)
	begin("xl/worksheets/sheet1.xml", `<worksheet`+spaces+`><sheetData>`)
	repeat(0, func(i int) {
		fmt.Fprintf(part, `<row r="%[1]d"><c r="A%[1]d" t="s"><v>%[2]d</v></c><c r="B%[1]d" t="s"><v>%[3]d</v></c><c r="C%[1]d" t="s"><v>%[4]d</v></c></row>`, i+1, 3*i, 3*i+1, 3*i+2)
	}, `</sheetData><hyperlinks>`)
	repeat(1, func(i int) { fmt.Fprintf(part, `<hyperlink ref="C%d" r:id="rId%d"/>`, i+1, i) }, `</hyperlinks></worksheet>`)
	begin("xl/worksheets/_rels/sheet1.xml.rels", relations)
	repeat(1, func(i int) {
		fmt.Fprintf(part, `<Relationship Id="rId%d" Type="%s/hyperlink" Target="%s" TargetMode="External"/>`, i, office, html.EscapeString(recipientURL(i)))
	}, `</Relationships>`)
	sheetCheck(t, part.Flush(), archive.Close())
}
