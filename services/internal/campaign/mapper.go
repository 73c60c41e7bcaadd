package campaign

import (
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
)

// Mapper turns rows into the links that they ask for.
type Mapper struct {
	layout   Layout
	template template
	utm      []template // in the order of UTMParams; nil where not wanted
	dates    dateReader
	exported map[string]int // columns by name, if the file is one of our exports
}

// Mapper checks the layout's template, parameters and time zone.
func (l *Layout) Mapper() (*Mapper, error) {
	zone, err := timezone.Load("tz", l.Zone)
	if err != nil {
		return nil, err
	}
	m := &Mapper{layout: *l, dates: dateReader{zone, l.DateOrder}, utm: make([]template, len(UTMParams)), exported: l.exportedColumns()}
	if l.Template != "" {
		if m.template, err = parseTemplate("template", withScheme(l.Template), l); err != nil {
			return nil, err
		}
		if !hasScheme(m.template[0].text) {
			return nil, problem.Field("template", "invalid_template", "must start with a scheme, as in https://example.com/o?u={phone}")
		}
	}
	for i, name := range UTMParams {
		if l.UTM[name] == "" {
			continue
		}
		if m.utm[i], err = parseTemplate(name, l.UTM[name], l); err != nil {
			return nil, err
		}
		for j := range m.utm[i] {
			m.utm[i][j].text = escape(m.utm[i][j].text)
		}
	}
	return m, nil
}

// Draft returns the link of a campaign's row, before the rules of links judge
// it, or a *problem.Error that says why the row has none.
func (m *Mapper) Draft(row sheet.Row) (d link.Draft, err error) {
	if err := m.checkWidth(row); err != nil {
		return d, err
	}
	if d.URL, err = m.destination(row); err != nil {
		return d, err
	}
	d.Code, d.Title, d.Tags = m.text(row, Code), oneLine(m.text(row, Title)), splitTags(m.text(row, Tags), ",;|，；、\r\n")
	if strings.EqualFold(strings.TrimPrefix(d.Code, "#"), "n/a") {
		d.Code = ""
	}
	expires, err := m.dates.end(Expires, m.date(row, Expires))
	d.ExpiresAt = millis(expires)
	return d, err
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func (m *Mapper) text(row sheet.Row, f Field) string { return m.cell(row, m.layout.Column(f)) }

func (m *Mapper) cell(row sheet.Row, column int) string {
	if m.exported != nil {
		return strings.TrimPrefix(row.Text(column), "'") // see ExportRow
	}
	return row.Text(column)
}

// date prefers the value behind a workbook's date cell, whose text may leave
// out the year. Midnight there means that only a day was entered.
func (m *Mapper) date(row sheet.Row, f Field) string {
	if stored := row.Hidden(m.layout.Column(f)); stored != "" {
		return strings.TrimSuffix(stored, " 00:00:00")
	}
	return m.text(row, f)
}

// checkWidth catches a comma that should have been quoted, which cuts a URL
// short or shifts the columns.
func (m *Mapper) checkWidth(row sheet.Row) error {
	if l := &m.layout; l.Format == sheet.CSV && l.HeaderRow > 0 && len(row.Cells) > len(l.Header) && row.Width() > len(l.Header) {
		return problem.New(problem.Invalid, "extra_cells",
			"the row has {cells} cells but the header has {columns}; put quotation marks around a value that contains the delimiter", row.Width(), len(l.Header))
	}
	return nil
}

func (m *Mapper) destination(row sheet.Row) (destination string, err error) {
	if m.template != nil {
		destination, err = m.template.fill(row)
	} else {
		destination, err = cellURL(row, m.layout.Column(URL))
	}
	if err != nil {
		return "", err
	}
	if strings.Contains(destination, "\ufffd") || m.template != nil && strings.Contains(destination, escape("\ufffd")) {
		return "", problem.Field("url", "broken_text", "has a character that was lost in a change of encoding")
	}
	for i, t := range m.utm {
		if t == nil {
			continue
		}
		value, err := t.fill(row)
		if err != nil {
			return "", err
		}
		destination = addParam(destination, UTMParams[i], value)
	}
	return destination, nil
}

// oneLine turns the line breaks and tabs of a cell into spaces.
func oneLine(text string) string {
	isControl := func(r rune) bool { return r < ' ' || r == 0x7f }
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, isControl), " ")
}

func splitTags(text, separators string) []string {
	var tags []string
	for tag := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if tag = oneLine(strings.TrimSpace(tag)); tag != "" && len(tags) <= link.MaxTags {
			tags = append(tags, tag)
		}
	}
	return tags
}
