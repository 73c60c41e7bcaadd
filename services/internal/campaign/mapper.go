package campaign

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
)

// Mapper turns rows into the links that they ask for.
type Mapper struct {
	layout Layout
	sources
	utm   []template // in the order of UTMParams; nil where not wanted
	dates dateReader
	// checked is false for a layout of the first release, which let broken cells through.
	checked  bool
	exported map[string]int // columns by name, if the file is one of our exports
}

// Mapper checks the layout's template, parameters and time zone.
func (l *Layout) Mapper() (*Mapper, error) {
	zone, err := timezone.Load("tz", l.Zone)
	if err != nil {
		return nil, err
	}
	m := &Mapper{layout: *l, checked: l.Version >= layoutVersion, utm: make([]template, len(UTMParams)), exported: l.exportedColumns()}
	m.dates = dateReader{zone: zone, order: l.DateOrder, lenient: !m.checked}
	if m.sources, err = l.sources(); err != nil {
		return nil, err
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

// Draft returns the main link of a row, in its first variant, before the rules of
// links judge it, or a *problem.Error that says why the row has none.
func (m *Mapper) Draft(row sheet.Row) (link.Draft, error) {
	if err := m.checkRow(row); err != nil {
		return link.Draft{}, err
	}
	return m.draft(row, 0, m.layout.Send.Main())
}

func (m *Mapper) checkRow(row sheet.Row) error {
	if err := m.checkWidth(row); err != nil {
		return err
	}
	return m.checkCells(row)
}

const tagSeparators = ",;|，；、\r\n"

// draft returns link i of a row. What the row's own cells say comes before what
// the campaign's links share.
func (m *Mapper) draft(row sheet.Row, variant, i int) (d link.Draft, err error) {
	if d.Settings, err = m.sharedSettings(row, i); err != nil {
		return d, err
	}
	if d.URL, err = m.destination(row, m.sourceOf(variant, i)); err != nil {
		return d, err
	}
	d.Title, d.Tags = cmp.Or(oneLine(m.text(row, Title)), d.Title), append(splitTags(m.text(row, Tags), tagSeparators), d.Tags...)
	d.Metadata = cmp.Or(m.text(row, Metadata), m.layout.Send.Shared.Metadata)
	if i == m.layout.Send.Main() {
		d.Code, d.ExternalID = m.text(row, Code), m.text(row, ExternalID)
	}
	if strings.EqualFold(strings.TrimPrefix(d.Code, "#"), "n/a") || m.checksCampaign() && isMissing(d.Code) {
		d.Code = ""
	}
	if m.layout.Send.IsOptOut(i) {
		return d, nil
	}
	expires, err := m.dates.end(Expires, m.date(row, Expires))
	if err != nil || expires.IsZero() {
		return d, err
	}
	if d.ExpiresAt = millis(expires); m.checksCampaign() && d.ExpiresAt <= m.layout.UploadedAt {
		return d, problem.Field(string(Expires), "expiry_past:cell", "the date has passed, so the link would never work")
	}
	return d, nil
}

// checksCampaign is false for an import too, which takes links as they were.
func (m *Mapper) checksCampaign() bool { return m.checked && m.layout.Purpose == ForCampaign }

// checkCells refuses a row that is no recipient, or that has a broken cell in a
// column of the link's own.
func (m *Mapper) checkCells(row sheet.Row) error {
	if !m.checked {
		return nil
	}
	l := &m.layout
	if l.HeaderRow > 0 && sameCells(row, sheet.Row{Cells: l.Header}) {
		return m.blameCell(row, row.Width()-1, problem.New(problem.Invalid, "repeated_header", "the row repeats the header, and is no recipient"))
	}
	if m.checksCampaign() {
		if column := l.footerColumn(row); column >= 0 {
			return m.blameCell(row, column, problem.New(problem.Invalid, "total_row", "the row is a total or a footer, and is no recipient"))
		}
	}
	for _, f := range [...]Field{URL, Code, Expires, Title, Tags, ExternalID, Metadata} {
		if (f == Title || f == Tags) && l.Purpose == ForImport {
			continue
		}
		if p := checkResult(row, l.Column(f)); p != nil {
			return m.blameCell(row, l.Column(f), p)
		}
	}
	for _, f := range [...]Field{Code, ExternalID} {
		if p := l.checkNumber(row, l.Column(f), m.text(row, f)); p != nil {
			return m.blameCell(row, l.Column(f), p)
		}
	}
	return nil
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func (m *Mapper) text(row sheet.Row, f Field) string {
	text := m.cell(row, m.layout.Column(f))
	if f == ExternalID && m.exported == nil {
		return m.fillValue(row, m.layout.Column(f))
	}
	if f == Code && m.checked {
		return visible(text)
	}
	return text
}

func (m *Mapper) cell(row sheet.Row, column int) string {
	if m.exported != nil {
		return strings.TrimPrefix(row.Text(column), "'") // see ExportRow
	}
	text := row.Text(column)
	if len(m.layout.Stale) > 0 && m.layout.Format == sheet.CSV {
		return sheet.Unguarded(text)
	}
	return text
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
		return m.blameCell(row, row.Width()-1, problem.New(problem.Invalid, "extra_cells",
			"the row has {cells} cells but the header has {columns}; put quotation marks around a value that contains the delimiter", row.Width(), len(l.Header)))
	}
	return m.checkRagged(row)
}

// url returns the address that a source gives for a row.
func (m *Mapper) url(row sheet.Row, from source) (url string, err error) {
	switch {
	case from.template != nil:
		url, err = m.fill(from.template, row)
	case from.otherwise != "" && (row.Value(from.column) == "" || isMissing(row.Value(from.column))):
		url = from.otherwise
	default:
		url, err = m.cellURL(row, from.column)
	}
	if err == nil && (strings.Contains(url, "\ufffd") || from.template != nil && strings.Contains(url, "%EF%BF%BD")) {
		return "", brokenText()
	}
	return url, err
}

// destination is url with the tracking parameters.
func (m *Mapper) destination(row sheet.Row, from source) (string, error) {
	destination, err := m.url(row, from)
	if err != nil {
		return "", err
	}
	for i, t := range m.utm {
		if t == nil {
			continue
		}
		value, err := m.fill(t, row)
		if err != nil {
			return "", err
		}
		destination = setParam(destination, UTMParams[i], value, m.checked)
	}
	return destination, nil
}

func brokenText() *problem.Error {
	return problem.Field("url", "broken_text", "has a character that was lost in a change of encoding")
}

func (m *Mapper) cellURL(row sheet.Row, column int) (string, error) {
	if !m.checked {
		return urlOfCell(row.Text(column), row.Hidden(column))
	}
	if p := checkResult(row, column); p != nil {
		return "", m.blameCell(row, column, p)
	}
	destination, err := urlOfCell(visible(row.Text(column)), visible(row.Hidden(column)))
	if !m.checksCampaign() {
		return destination, err
	}
	if err != nil {
		return "", m.blameCell(row, column, problem.From(err))
	}
	if p := m.layout.checkJoinedURL(destination); p != nil {
		return "", m.blameCell(row, column, p)
	}
	return destination, nil
}

func (m *Mapper) fill(t template, row sheet.Row) (string, error) {
	var out strings.Builder
	for _, part := range t {
		if out.WriteString(part.text); part.column < 0 {
			break
		}
		value, err := m.neededValue(row, part.column, part.name, part.optional)
		if err != nil {
			return "", err
		}
		if p := checkMasked(value); p != nil && m.checked {
			return "", m.blameCell(row, part.column, p)
		}
		out.WriteString(escape(cmp.Or(value, part.otherwise)))
	}
	return out.String(), nil
}

// neededValue returns the cell for a placeholder, or why the row must fail.
func (m *Mapper) neededValue(row sheet.Row, column int, name string, optional bool) (string, error) {
	value, p := m.placeholderValue(row, column)
	if p == nil && value == "" && !optional {
		p = noValue(name, m.plainValue(row, column))
	}
	if p != nil {
		return "", m.blameCell(row, column, p)
	}
	return value, nil
}

func (m *Mapper) plainValue(row sheet.Row, column int) string {
	return unmarked(visible(m.cell(row, column)))
}

// firstRounded is the one spelling of a rounded number that the first release knew.
var firstRounded = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

func (m *Mapper) placeholderValue(row sheet.Row, column int) (string, *problem.Error) {
	if !m.checked && firstRounded.MatchString(row.Text(column)) {
		return "", lostDigits()
	}
	if !m.checked {
		return row.Text(column), nil
	}
	value := m.fillValue(row, column)
	if strings.Contains(value, "\ufffd") {
		return "", brokenText()
	}
	return value, cmp.Or(checkResult(row, column), m.layout.checkNumber(row, column, value))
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
