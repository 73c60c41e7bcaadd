package stats

import (
	"time"

	"github.com/hopline/hopline/services/internal/click/tally"
)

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

// startOf returns the start of a date, on a calendar of days.
func (c calendar) startOf(year int, month time.Month, date int) time.Time {
	return c.floor(time.Date(year, month, date, 12, 0, 0, 0, c.zone))
}

// withVisitors returns t with a visitor on each day that has clicks and none, on
// a calendar of days. That is a day whose people had all clicked earlier in their
// own day, which runs in the workspace's zone and may have begun before the period.
func (c calendar) withVisitors(t tally.Tally) tally.Tally {
	var firsts []tally.Bucket // of the days that have had no visitor so far
	var dayEnds int64
	visited := false
	for bucket, count := range t.Buckets {
		if count.Clicks == 0 {
			continue
		}
		if bucket.Start() >= dayEnds {
			firsts, dayEnds, visited = append(firsts, bucket), c.next(time.UnixMilli(bucket.Start())).UnixMilli(), false
		}
		if count.Visitors > 0 && !visited {
			firsts, visited = firsts[:len(firsts)-1], true
		}
	}
	var missing tally.Builder
	for _, bucket := range firsts {
		missing.AddTime(bucket, tally.Count{Visitors: 1})
	}
	return tally.Sum(t, missing.Tally())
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
