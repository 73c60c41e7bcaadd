package locale

import (
	"math"
	"strconv"
	"time"

	"github.com/docker/go-units"
)

type unit struct {
	size float64
	name string
}

// Number writes n in full.
func (l *Locale) Number(n int64) string { return l.printer.Sprintf("%d", n) }

// Short rounds a large number, as in 12.5K or 1.3万.
func (l *Locale) Short(n int64) string {
	for _, u := range l.units {
		// Just under a unit, the next smaller one would round up to 1000.
		if n >= 10_000 && float64(n) >= u.size*0.99995 {
			return tenths(float64(n)/u.size) + u.name
		}
	}
	return l.Number(n)
}

func tenths(x float64) string { return strconv.FormatFloat(math.Round(x*10)/10, 'f', -1, 64) }

// Percent writes a share. It never rounds some down to none, or most up to all.
func Percent(part, whole int64) string {
	if part == 0 || whole == 0 {
		return "0%"
	}
	share := 100 * float64(part) / float64(whole)
	switch {
	case share < 0.1:
		return "<0.1%"
	case part < whole && share > 99.9:
		return "99.9%"
	}
	return tenths(share) + "%"
}

// Bytes writes a size.
func Bytes(n int64) string {
	return units.CustomSize("%.4g %s", float64(n), 1024, []string{"B", "KB", "MB", "GB", "TB"})
}

// Format writes t in a layout that the catalogue names, such as "date".
func (l *Locale) Format(layout string, t time.Time) string {
	return t.Format(l.Term("layout", layout))
}

// Ago says how long before now t was, or gives its date after a week.
func (l *Locale) Ago(t, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(t); {
	case age < time.Minute:
		return l.T("just now")
	case age < time.Hour:
		return l.T("%d min ago", int64(age/time.Minute))
	case age < day:
		return l.N(int64(age/time.Hour), "%d hour ago", "%d hours ago")
	case age < 7*day:
		return l.N(int64(age/day), "%d day ago", "%d days ago")
	case t.Year() == now.In(t.Location()).Year():
		return l.Format("day", t)
	}
	return l.Format("date", t)
}
