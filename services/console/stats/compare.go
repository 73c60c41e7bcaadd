package stats

import (
	"time"

	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// previous returns what a period is compared with: the period before it, up to
// the point that this one has reached. So today until 14:20 is compared with
// yesterday until 14:20. cut says that the period has yet to end.
func (p period) previous(now time.Time) (span clickdb.Span, cut bool) {
	from, to := time.UnixMilli(p.From).In(p.zone), time.UnixMilli(p.To).In(p.zone)
	days := calendar{p.zone, day}
	startsDay := func(t time.Time) bool { return days.floor(t).Equal(t) }
	switch {
	case p.hasTo:
	case startsDay(from):
		to = days.next(now)
	default:
		to = from.Add(now.Sub(from).Truncate(time.Hour) + time.Hour)
	}
	if !from.Before(now) || !from.Before(to) {
		return clickdb.Span{From: p.From, To: p.From}, false
	}

	start, reached := p.From-(to.UnixMilli()-p.From), now.UnixMilli()-(to.UnixMilli()-p.From)
	if startsDay(from) && startsDay(to) {
		// Whole days go back by the calendar, since some have 23 or 25 hours.
		n := int(clickdb.DayOf(to.UnixMilli(), p.zone) - clickdb.DayOf(p.From, p.zone))
		start = days.startOf(from.Year(), from.Month(), from.Day()-n).UnixMilli()
		reached = now.In(p.zone).AddDate(0, 0, -n).UnixMilli()
	}
	span = clickdb.Span{From: max(0, start), To: p.From}
	if cut = now.Before(to); cut {
		span.To = min(max(span.From, reached+1), span.To)
	}
	return span, cut
}
