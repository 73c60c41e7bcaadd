package sheet

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// Excel's own limits are about 64,000 styles and 250 custom formats.
const (
	maxStyles        = 1 << 17
	maxCustomFormats = 4096
)

// year10000 is the number of the first day that a spreadsheet cannot show.
const year10000 = 2958466

// numberFormats shows numbers as their cell's format does, so that the number
// 123 under the format "00000" reads "00123".
type numberFormats struct {
	date1904 bool
	custom   map[int64]string // format codes by id
	styles   []int64          // the format id of each cell style
	inStyles bool

	known map[int64]*numberFormat
	// scratch is a one-cell workbook: excelize formats only what is in a cell.
	scratch *excelize.File
}

type numberFormat struct {
	plain  bool   // General, or as good as
	date   bool   // shows a day
	clock  bool   // shows a time of day
	layout string // for the built-in dates, whose look depends on the reader's locale
	style  int    // in scratch

	// A custom format has sections, and for each a style in scratch.
	sections []section
	styles   []int

	lastValue, lastText string // columns of dates tend to repeat
}

func newNumberFormats() *numberFormats {
	return &numberFormats{custom: map[int64]string{}, known: map[int64]*numberFormat{}}
}

// visit takes in one tag of the styles part.
func (n *numberFormats) visit(s *xmlTags) error {
	switch {
	case s.name == "cellXfs":
		n.inStyles = !s.closing
	case s.opens("numFmt") && len(n.styles) == 0 && len(n.custom) < maxCustomFormats && s.small():
		n.custom[s.number("numFmtId")] = s.attr("formatCode")
	case s.opens("xf") && n.inStyles && len(n.styles) < maxStyles:
		n.styles = append(n.styles, s.number("numFmtId"))
	}
	return nil
}

// display returns the text of a stored number, and what stands behind it: its
// date, or its spelling with an exponent if it has lost digits.
func (n *numberFormats) display(value string, style int64) (text, behind string) {
	f := n.format(style)
	if f.plain && len(value) <= keptDigits && isDigits(value) {
		return value, ""
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(number) || math.Abs(number) > 1e30 {
		return value, ""
	}
	digits := strings.TrimPrefix(value, "-")
	if !isDigits(digits) {
		digits = general(math.Abs(number))
	}
	if LostDigits(digits) > 0 {
		behind = strconv.FormatFloat(number, 'E', keptDigits-1, 64)
	}
	// No day is that late, so it is a phone number or an id, typed into a column of dates.
	if (f.date || f.clock) && number >= year10000 {
		return digits, behind
	}
	if f.date && number >= 1 {
		day := n.day(number)
		if behind = day.Format(time.DateTime); f.layout != "" {
			return day.Format(f.layout), behind
		}
	}
	if value != f.lastValue {
		f.lastValue, f.lastText = value, cmp.Or(n.show(number, digits, f), sign(number < 0)+digits)
	}
	return f.lastText, behind
}

// show returns "" where the format adds nothing to the plain number, of which
// digits is the part after the sign.
func (n *numberFormats) show(number float64, digits string, f *numberFormat) string {
	if f.plain {
		return ""
	}
	if f.sections == nil {
		return n.render(number, f.style)
	}
	i, signed := chooseSection(f.sections, number)
	if i < 0 {
		return ""
	}
	text := f.sections[i].apply(digits)
	if f.sections[i].tokens == nil {
		text = n.render(math.Abs(number), f.styles[i])
	}
	if text == "" {
		return ""
	}
	return sign(signed) + text
}

func sign(negative bool) string {
	if negative {
		return "-"
	}
	return ""
}

// keptDigits is how many digits of a number a spreadsheet program keeps.
const keptDigits = 15

// LostDigits returns how many digits of a whole number are beyond those that a
// spreadsheet program keeps, if they are all the zeros that it leaves, or else 0.
func LostDigits(number string) int {
	if len(number) <= keptDigits || !isDigits(number) || strings.Trim(number[keptDigits:], "0") != "" {
		return 0
	}
	return len(number) - keptDigits
}

// general rounds to the 15 digits that Excel keeps, and never uses an
// exponent: the number is far more often an id than a quantity.
func general(number float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', keptDigits-1, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// plainNumber returns "" for what display does not take for a number either.
func plainNumber(value string) string {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(number) || math.Abs(number) > 1e30 {
		return ""
	}
	if math.Abs(number) < 1e-9 { // what a formula leaves of zero
		return "0"
	}
	return general(number)
}

func (n *numberFormats) day(serial float64) time.Time {
	if n.date1904 {
		serial += 1462
	}
	const unixEpoch = 25569
	return time.Unix(int64(math.Round((serial-unixEpoch)*86400)), 0).UTC()
}

func (n *numberFormats) format(style int64) *numberFormat {
	var id int64
	if style >= 0 && style < int64(len(n.styles)) {
		id = n.styles[style]
	}
	f := n.known[id]
	if f == nil {
		f = n.describe(id)
		n.known[id] = f
	}
	return f
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	dayTokens      = regexp.MustCompile(`(?i)[yd]|mmm`)
	clockTokens    = regexp.MustCompile(`(?i)[hms]`)
)

func (n *numberFormats) describe(id int64) *numberFormat {
	code, custom := n.custom[id]
	switch {
	case !custom:
		return n.describeBuiltIn(id)
	case code == "" || code == "@" || strings.EqualFold(code, "general"):
		return &numberFormat{plain: true}
	}
	f := &numberFormat{sections: parseSections(code)}
	for _, s := range f.sections {
		style := -1
		if s.tokens == nil && s.code != "" {
			style = n.styled(&excelize.Style{CustomNumFmt: &s.code})
			tokens := formatLiterals.ReplaceAllString(s.code, "")
			f.date, f.clock = f.date || dayTokens.MatchString(tokens), f.clock || clockTokens.MatchString(tokens)
		}
		f.styles = append(f.styles, style)
	}
	return f
}

func (n *numberFormats) describeBuiltIn(id int64) *numberFormat {
	switch {
	case id == 22:
		return &numberFormat{date: true, layout: "2006-01-02 15:04", style: -1}
	case id == 14, 27 <= id && id <= 31, id == 36, 50 <= id && id <= 54, id == 57, id == 58:
		return &numberFormat{date: true, layout: time.DateOnly, style: -1}
	case id <= 0 || id >= 48 || id == 11: // 11 and 48 are exponents, 49 is text
		return &numberFormat{plain: true}
	case id == 1:
		return &numberFormat{sections: parseSections("0")}
	}
	clock := 18 <= id && id <= 21 || 32 <= id && id <= 35 || 45 <= id && id <= 47
	return &numberFormat{date: 15 <= id && id <= 17, clock: clock, style: n.styled(&excelize.Style{NumFmt: int(id)})}
}

// styled adds a style to the scratch workbook, and returns its id or -1.
func (n *numberFormats) styled(style *excelize.Style) int {
	if n.scratch == nil {
		n.scratch = excelize.NewFile()
		_ = n.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &n.date1904}) // fails only on a damaged file
	}
	id, err := n.scratch.NewStyle(style)
	if err != nil {
		return -1
	}
	return id
}

// render returns "" for a format that excelize cannot
// apply. The format comes from the file, so that includes a panic.
func (n *numberFormats) render(number float64, style int) (text string) {
	defer func() {
		if recover() != nil {
			text = ""
		}
	}()
	const sheet, cell = "Sheet1", "A1"
	if style < 0 || n.scratch.SetCellFloat(sheet, cell, number, -1, 64) != nil || n.scratch.SetCellStyle(sheet, cell, cell, style) != nil {
		return ""
	}
	text, _ = n.scratch.GetCellValue(sheet, cell)
	return strings.ToValidUTF8(strings.TrimSpace(text), "\ufffd")
}

func (n *numberFormats) close() error {
	if n.scratch == nil {
		return nil
	}
	return n.scratch.Close()
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}
