package campaign

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/sheet"
)

// Layout says how a file's rows become links. It is stored with a campaign,
// so that any node reads the rows alike.
type Layout struct {
	Format sheet.Format `json:"format"`
	Sheet  string       `json:"sheet,omitempty"`
	// HeaderRow is 0 if there is no header. Rows before FirstRow get no link.
	HeaderRow int64    `json:"header_row"`
	FirstRow  int64    `json:"first_row"`
	Header    []string `json:"header,omitempty"`
	// Width is the number of columns in the widest row read so far.
	Width     int               `json:"width"`
	Columns   map[Field]int     `json:"columns"`
	Template  string            `json:"template,omitempty"`
	UTM       map[string]string `json:"utm,omitempty"`
	Zone      string            `json:"zone,omitempty"`
	DateOrder DateOrder         `json:"date_order,omitempty"`
}

// Column returns the index of the field's column, or -1.
func (l *Layout) Column(f Field) int {
	if i, ok := l.Columns[f]; ok {
		return i
	}
	return -1
}

// Name returns the header of column i, or "".
func (l *Layout) Name(i int) string { return sheet.Row{Cells: l.Header}.Text(i) }

// WantsLink reports whether the row is neither a title, the header nor empty.
func (l *Layout) WantsLink(row sheet.Row) bool { return row.Number >= l.FirstRow && !row.Empty() }

// Erase returns the row without the recipient's own columns. Those that the
// link was made from stay, since the link shows them anyway.
func (l *Layout) Erase(row sheet.Row) sheet.Row {
	if row.Number == l.HeaderRow {
		return row
	}
	kept := sheet.Row{Number: row.Number, Cells: make([]string, len(row.Cells))}
	for _, i := range l.Columns {
		if i < len(row.Cells) && row.Number >= l.FirstRow {
			kept.Cells[i] = row.Cells[i]
		}
	}
	return kept
}

// find resolves a header, a column letter or a number from 1, in that order.
func (l *Layout) find(param, name string) (int, error) {
	for _, same := range []func(header string) bool{
		func(header string) bool { return header == name && name != "" },
		func(header string) bool { return fold(header) == fold(name) && fold(name) != "" },
	} {
		matches := l.where(func(i int) bool { return same(l.Name(i)) })
		if len(matches) > 1 {
			return 0, l.ambiguous(param, matches)
		}
		if len(matches) == 1 {
			return matches[0], nil
		}
	}
	if i, ok := sheet.ColumnIndex(strings.ToUpper(name)); ok && i < l.Width {
		return i, nil
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= l.Width {
		return n - 1, nil
	}
	return 0, problem.Field(param, "unknown_column", "there is no column %.60q; the columns are %s", name, l.describeAll())
}

func (l *Layout) where(match func(column int) bool) []int {
	var columns []int
	for i := range l.Width {
		if match(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (l *Layout) taken(column int) bool {
	for _, i := range l.Columns {
		if i == column {
			return true
		}
	}
	return false
}

func (l *Layout) ambiguous(param string, candidates []int) error {
	return problem.Field(param, "ambiguous_column", "it could be any of the columns %s; choose one by its header or letter", l.describe(candidates))
}

func (l *Layout) describeAll() string { return l.describe(l.where(func(int) bool { return true })) }

func (l *Layout) describe(columns []int) string {
	const most = 20
	var names []string
	for _, i := range columns[:min(len(columns), most)] {
		if name := l.Name(i); name != "" {
			names = append(names, fmt.Sprintf("%.40q (%s)", name, sheet.ColumnName(i)))
		} else {
			names = append(names, sheet.ColumnName(i))
		}
	}
	if len(columns) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// Entry is the link that a row asks for, before the rules of links judge it.
type Entry struct {
	URL       string
	Code      string
	Title     string
	Tags      []string
	ExpiresAt int64 // Unix milliseconds; 0 for never
}

// Mapper turns rows into entries.
type Mapper struct {
	layout   Layout
	template template
	utm      []template // in the order of UTMParams; nil where not wanted
	dates    dateReader
}

// Mapper checks the layout's template, parameters and time zone.
func (l *Layout) Mapper() (*Mapper, error) {
	zone, err := LoadZone(l.Zone)
	if err != nil {
		return nil, err
	}
	m := &Mapper{layout: *l, dates: dateReader{zone, l.DateOrder}, utm: make([]template, len(UTMParams))}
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

// Entry returns the row's link, or a *problem.Error that says why it has none.
func (m *Mapper) Entry(row sheet.Row) (Entry, error) {
	if err := m.checkWidth(row); err != nil {
		return Entry{}, err
	}
	destination, err := m.destination(row)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{URL: destination, Code: m.text(row, Code), Title: oneLine(m.text(row, Title)), Tags: splitTags(m.text(row, Tags))}
	if e.Code == "#N/A" || strings.EqualFold(e.Code, "n/a") {
		e.Code = ""
	}
	expires, err := m.dates.end(Expires, m.date(row, Expires))
	if !expires.IsZero() {
		e.ExpiresAt = expires.UnixMilli()
	}
	return e, err
}

func (m *Mapper) text(row sheet.Row, f Field) string { return row.Text(m.layout.Column(f)) }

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
			"the row has %d cells but the header has %d; put quotation marks around a value that contains the delimiter", row.Width(), len(l.Header))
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

func splitTags(text string) []string {
	var tags []string
	for tag := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;|，；、\r\n", r) }) {
		if tag = oneLine(strings.TrimSpace(tag)); tag != "" && (len(tags) > 100 || !slices.Contains(tags, tag)) {
			tags = append(tags, tag)
		}
	}
	return tags
}
