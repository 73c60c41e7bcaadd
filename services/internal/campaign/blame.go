package campaign

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// maxBlamedRunes is how much of a cell an error repeats.
const maxBlamedRunes = 120

// linkFields has the fields of a link whose columns go by another name.
var linkFields = map[string]Field{"expires_at": Expires, "created_at": Created, "password_hash": Password}

// Blame returns a copy of a row's error, from the mapper or from the rules of
// links, with three more values: "row", its number; "column", the header, or else
// the letter, of the cell at fault; and "value", the start of that cell. The last
// two are empty if no one cell is at fault. A password is never repeated.
func (m *Mapper) Blame(row sheet.Row, err error) *problem.Error {
	return m.BlameLink(row, 0, m.layout.Send.Main(), err)
}

// BlameLink is Blame for an error of link i of those that Drafts returned.
func (m *Mapper) BlameLink(row sheet.Row, variant, i int, err error) *problem.Error {
	p := *problem.From(err)
	if _, placed := p.Values["row"]; placed {
		return &p
	}
	return m.blameCell(row, m.columnAtFault(row, m.sourceOf(variant, i), &p), &p)
}

func (m *Mapper) blameCell(row sheet.Row, column int, cause *problem.Error) *problem.Error {
	p := *cause
	p.Values = map[string]string{"column": "", "value": ""}
	maps.Copy(p.Values, cause.Values)
	p.Values["row"] = strconv.FormatInt(row.Number, 10)
	if column < 0 {
		return &p
	}
	value := cmp.Or(row.Text(column), row.Hidden(column))
	// A row with stray cells may have its password in any of them.
	if at := m.layout.Column(Password); column == at || at >= 0 && p.Code == "extra_cells" {
		value = HiddenPassword
	}
	p.Values["column"], p.Values["value"] = shortened(m.layout.Label(column)), shortened(value)
	return &p
}

func shortened(text string) string {
	if start := fmt.Sprintf("%.*s", maxBlamedRunes, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

func (m *Mapper) columnAtFault(row sheet.Row, from source, p *problem.Error) int {
	name := p.Field[:strings.IndexAny(p.Field+"[", "[.")]
	field := cmp.Or(linkFields[name], Field(name))
	if field == "" && strings.HasPrefix(p.Code, "code_") {
		field = Code
	}
	if column, ok := m.exported[name]; ok && m.layout.Column(field) < 0 {
		return column
	}
	switch {
	case field == URL && from.template != nil:
		return from.template.likelyFault(row, p)
	case field == URL:
		return from.column
	case (field == Code || field == Domain) && row.Text(m.layout.Column(field)) == "":
		return m.layout.Column(ShortURL)
	}
	return m.layout.Column(field)
}

// likelyFault returns the column that spoilt a filled template: the longest cell
// of a URL that is too long, and else the first, which may be part of the host.
func (t template) likelyFault(row sheet.Row, p *problem.Error) int {
	column := t[0].column
	for _, part := range t {
		if p.Code == "url_too_long" && len(row.Text(part.column)) > len(row.Text(column)) {
			column = part.column
		}
	}
	return column
}

// RowErrorText words an error from Blame as one line of English, such as
// `row 3, column "phone", value "#N/A": the cell holds a spreadsheet's error`.
// Any other error gives its Detail.
func RowErrorText(p *problem.Error) string {
	row, column := p.Values["row"], p.Values["column"]
	switch {
	case row == "":
		return p.Detail
	case column == "":
		return fmt.Sprintf("row %s: %s", row, p.Detail)
	}
	return fmt.Sprintf("row %s, column %q, value %q: %s", row, column, p.Values["value"], strings.TrimPrefix(p.Detail, p.Field+": "))
}
