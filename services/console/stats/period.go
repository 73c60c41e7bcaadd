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

func (p Period) parse() (period, error) {
	zone, err := timezone.Load("tz", p.TZ)
	if err != nil {
		return period{}, err
	}
	out := period{Span: clickdb.AllTime(), zone: zone, hasFrom: p.From != "", hasTo: p.To != ""}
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
		first := days.floor(time.Date(date.Year(), date.Month(), date.Day(), 12, 0, 0, 0, zone))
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

const (
	day     = 24 * time.Hour
	quarter = tally.BucketMillis * time.Millisecond
)

// A calendar cuts time into the hours or days of a zone. A day starts when its
// date first shows on the clock, whether midnight is skipped or comes twice.
type calendar struct {
	zone *time.Location
	unit time.Duration // an hour or a day
}

// clock returns what the zone's clocks show at t, as if it were UTC.
func (c calendar) clock(t time.Time) time.Time {
	_, offset := t.In(c.zone).Zone()
	return t.Add(time.Duration(offset) * time.Second)
}

// next returns the first start of a unit after t.
func (c calendar) next(t time.Time) time.Time {
	clock := c.clock(t)
	target := clock.Truncate(c.unit).Add(c.unit)
	if plain := t.Add(target.Sub(clock)); c.clock(plain).Equal(target) {
		return plain.In(c.zone)
	}
	for t = t.Truncate(quarter).Add(quarter); ; t = t.Add(quarter) {
		clock := c.clock(t)
		repeatedHour := c.unit == time.Hour && clock.Equal(clock.Truncate(time.Hour))
		if repeatedHour || !clock.Before(target) {
			return t.In(c.zone)
		}
	}
}

// floor returns the start of the unit that holds t.
func (c calendar) floor(t time.Time) time.Time {
	start := c.next(t.Add(-4 * c.unit))
	for next := c.next(start); !next.After(t); next = c.next(start) {
		start = next
	}
	return start
}

// series spreads a tally over every unit that overlaps [from, to).
func (c calendar) series(t tally.Tally, from, to time.Time) []Point {
	points := []Point{}
	if !from.Before(to) {
		return points
	}
	for start := c.floor(from); start.Before(to); start = c.next(start) {
		points = append(points, Point{Start: start})
	}
	i := 0
	for bucket, count := range t.Buckets {
		for i+1 < len(points) && points[i+1].Start.UnixMilli() <= bucket.Start() {
			i++
		}
		points[i].add(count)
	}
	return points
}

func (t *Totals) add(c tally.Count) {
	t.Clicks += c.Clicks
	t.BotClicks += c.Bots
	t.Visitors += c.Visitors
}

func totalsOf(c tally.Count) (t Totals) {
	t.add(c)
	return t
}
