package campaign

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/problem"
)

// DateOrder says how to read a date such as 03/04/2027.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

var (
	yearFirst  = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})日?(.*)$`)
	yearLast   = regexp.MustCompile(`^(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d{2})\b(.*)$`)
	dayName    = regexp.MustCompile(`^(?:[A-Z]+, )?(\d{1,2})(?:ST|ND|RD|TH|\.)?[ -]([A-Z]{3})[A-Z]*\.?,?[ -](\d{4}|\d{2})\b(.*)$`)
	nameDay    = regexp.MustCompile(`^(?:[A-Z]+, )?([A-Z]{3})[A-Z]*\.? (\d{1,2})(?:ST|ND|RD|TH)?,? (\d{4})\b(.*)$`)
	timeOfDay  = regexp.MustCompile(`^(?:T|,? ?(?:AT )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]M)? ?(Z|UTC|GMT)?(?:([-+])(\d\d?):?(\d\d)?(?: [A-Z]{3,4})?)?$`)
	bareNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)
	monthNames = map[string]int{
		"JAN": 1, "FEB": 2, "MAR": 3, "APR": 4, "MAY": 5, "JUN": 6, "JUL": 7, "AUG": 8, "SEP": 9, "OCT": 10, "NOV": 11, "DEC": 12,
	}
)

// dateReader reads the ways in which people and programs write a moment.
type dateReader struct {
	zone  *time.Location
	order DateOrder
	// lenient takes #N/A for no date, as the first release did.
	lenient bool
}

// start returns the moment that text names; a bare day means its beginning.
// The zero time stands for an empty cell.
func (d dateReader) start(field Field, text string) (time.Time, error) {
	t, _, err := d.read(field, text)
	return t, err
}

// end is like start, but a bare day lasts until midnight: an offer that
// expires on the 31st is still good on the 31st.
func (d dateReader) end(field Field, text string) (time.Time, error) {
	t, wholeDay, err := d.read(field, text)
	if wholeDay {
		t = t.AddDate(0, 0, 1)
	}
	return t, err
}

func (d dateReader) read(field Field, text string) (t time.Time, wholeDay bool, err error) {
	if !d.lenient && isSpreadsheetError(text) {
		p := failedFormula()
		p.Field = string(field)
		return time.Time{}, false, p
	}
	if isBlank(text) || text == "0" {
		return time.Time{}, false, nil
	}
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return t, false, nil
	}
	if t, wholeDay, ok := d.parse(tidyDate(text)); ok {
		return t, wholeDay, nil
	}
	return time.Time{}, false, problem.Field(string(field), "invalid_date", "{date:.40q} is not a date; write it as 2027-03-31 or 2027-03-31 18:00", text)
}

func tidyDate(text string) string {
	return strings.ToUpper(strings.Join(strings.Fields(width.Fold.String(visible(text))), " "))
}

func (d dateReader) parse(text string) (t time.Time, wholeDay, ok bool) {
	if bareNumber.MatchString(text) {
		return d.parseNumber(text)
	}
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		return d.at(atoi(m[1]), atoi(m[2]), atoi(m[3]), m[4])
	}
	if m := yearLast.FindStringSubmatch(text); m != nil {
		day, month := atoi(m[1]), atoi(m[3])
		order, _ := shownOrder(text)
		if order == MonthFirst || order == "" && d.order == MonthFirst {
			day, month = month, day
		}
		return d.at(atoi(m[4]), month, day, m[5])
	}
	if m := dayName.FindStringSubmatch(text); m != nil {
		return d.at(atoi(m[3]), monthNames[m[2]], atoi(m[1]), m[4])
	}
	if m := nameDay.FindStringSubmatch(text); m != nil {
		return d.at(atoi(m[3]), monthNames[m[1]], atoi(m[2]), m[4])
	}
	return time.Time{}, false, false
}

// shownOrder returns the order that a tidied date proves, if any, and whether
// its meaning depends on the order.
func shownOrder(text string) (order DateOrder, ambiguous bool) {
	m := yearLast.FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	switch first, second := atoi(m[1]), atoi(m[3]); {
	case first > 12 && second > 12:
		return "", false
	case second > 12:
		return MonthFirst, false
	case first > 12, m[2] == ".": // nobody writes the month first with points
		return DayFirst, false
	default:
		return "", first != second
	}
}

// parseNumber tells the kinds of number apart by size.
func (d dateReader) parseNumber(text string) (t time.Time, wholeDay, ok bool) {
	switch n, _ := strconv.ParseFloat(text, 64); {
	case 30000 <= n && n < 80000: // a spreadsheet's days since 1900
		days, fraction := math.Modf(n)
		return time.Date(1899, 12, 30+int(days), 0, 0, int(math.Round(fraction*86400)), 0, d.zone), fraction == 0, true
	case len(text) == len("20060102") && n > 1e7:
		return d.at(atoi(text[:4]), atoi(text[4:6]), atoi(text[6:]), "")
	case 1e9 <= n && n < 1e10:
		return time.UnixMilli(int64(math.Round(n * 1000))), false, true
	case 1e12 <= n && n < 1e13:
		return time.UnixMilli(int64(n)), false, true
	}
	return time.Time{}, false, false
}

func (d dateReader) at(year, month, day int, clock string) (t time.Time, wholeDay, ok bool) {
	if year < 100 {
		year += 2000
	}
	if date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); date.Day() != day || int(date.Month()) != month {
		return time.Time{}, false, false
	}
	if clock == "" {
		return time.Date(year, time.Month(month), day, 0, 0, 0, 0, d.zone), true, true
	}
	m := timeOfDay.FindStringSubmatch(clock)
	if m == nil || atoi(m[1]) > 23 || atoi(m[2]) > 59 || atoi(m[3]) > 59 {
		return time.Time{}, false, false
	}
	hour, nanos := atoi(m[1]), atoi((m[4] + "000000000")[:9])
	switch m[5] {
	case "AM":
		hour %= 12
	case "PM":
		hour = hour%12 + 12
	}
	zone := d.zone
	if m[6] != "" || m[7] != "" {
		zone = time.FixedZone("", atoi(m[7]+"1")*(atoi(m[8])*3600+atoi(m[9])*60))
	}
	return time.Date(year, time.Month(month), day, hour, atoi(m[2]), atoi(m[3]), nanos, zone), false, true
}

// atoi reads digits that a pattern has matched; a group that is absent is 0.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// isBlank reports whether a cell is one of the ways to say "no value".
func isBlank(text string) bool {
	switch strings.ToLower(text) {
	case "", "-", "n/a", "#n/a", "null", `\n`, "none", "never", "无", "永久", "永久有效", "长期", "长期有效", "永不过期", "不限", "0000-00-00", "0000-00-00 00:00:00":
		return true
	}
	return false
}

// orderSurvey works out a file's date order from the dates that show it.
type orderSurvey struct {
	seen     map[DateOrder]bool
	doubt    string // the first date that depends on the order
	doubtRow int64
}

func (s *orderSurvey) observe(row int64, text string) {
	if len(text) < len("1/2/03") || text[4] == '-' && text[2] != '-' && text[1] != '-' {
		return // too short, or ISO
	}
	order, ambiguous := shownOrder(tidyDate(text))
	if order != "" {
		s.seen[order] = true
	}
	if ambiguous && s.doubt == "" {
		s.doubt, s.doubtRow = text, row
	}
}

func (s *orderSurvey) verdict() (DateOrder, error) {
	switch {
	case s.seen[DayFirst] && !s.seen[MonthFirst]:
		return DayFirst, nil
	case s.seen[MonthFirst] && !s.seen[DayFirst]:
		return MonthFirst, nil
	case s.doubt != "":
		return "", problem.Field("date_order", "ambiguous_date",
			"in row {row}, {value:.40q} could have the day or the month first; choose {day_first:q} or {month_first:q}", s.doubtRow, s.doubt, DayFirst, MonthFirst)
	}
	return "", nil
}
