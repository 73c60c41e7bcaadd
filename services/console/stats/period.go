package stats

import (
	"strings"
	"time"
	_ "time/tzdata" // zones must work on a machine that has none installed

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// period is a checked Period.
type period struct {
	clickdb.Span
	zone           *time.Location
	hasFrom, hasTo bool
}

// parse takes the zone of a Period that names none.
func (p Period) parse(zone *time.Location) (out period, err error) {
	if p.TZ != "" {
		if zone, err = timezone.Load("tz", p.TZ); err != nil {
			return period{}, err
		}
	}
	out = period{Span: clickdb.AllTime(), zone: zone, hasFrom: p.From != "", hasTo: p.To != ""}
	if out.hasFrom {
		if out.From, _, err = parseTime("from", p.From, zone); err != nil {
			return period{}, err
		}
	}
	if out.hasTo {
		var toStarts int64
		if toStarts, out.To, err = parseTime("to", p.To, zone); err != nil {
			return period{}, err
		}
		if out.From > toStarts && out.From >= out.To {
			return period{}, problem.Field("to", "reversed_range", "{to} is before from, {from}", p.To, p.From)
		}
	}
	return out, nil
}

// parseTime returns where a time or a date starts and ends, in Unix
// milliseconds, held within what can be stored.
func parseTime(field, text string, zone *time.Location) (start, end int64, err error) {
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		days := calendar{zone, day}
		first := days.startOf(date.Date())
		return storable(first), storable(days.next(first)), nil
	}
	// The "+" of an offset arrives as a blank if the caller did not escape it.
	if i := len(text) - len("+08:00"); i > len(time.DateOnly) && text[i] == ' ' {
		text = text[:i] + "+" + text[i+1:]
	}
	t, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	if err != nil {
		return 0, 0, problem.Field(field, "invalid_time:date",
			"{value:.64q} is neither a date (2025-03-20) nor an RFC 3339 time (2025-03-20T08:00:00+08:00)", text)
	}
	// Clicks are timed to the millisecond, so rounding up keeps the range exact.
	at := storable(t.Add(time.Millisecond - 1))
	return at, at, nil
}

func storable(t time.Time) int64 { return min(max(t.UnixMilli(), 0), tally.EndOfTime.Start()) }
