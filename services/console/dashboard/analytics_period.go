package dashboard

import (
	"cmp"
	"net/url"
	"time"

	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/platform/timezone"
)

// hourlyDays is the longest period that is charted by the hour.
const hourlyDays = 3

// period is the range and zone that a page's address asks for.
type period struct {
	stats.Period
	// Range is one of Ranges.
	Range string
	// FirstDay and LastDay fill the inputs of a custom range.
	FirstDay, LastDay string

	zone     *time.Location
	interval string
}

func (period) Ranges() []string {
	return []string{"today", "yesterday", "24h", "7d", "30d", "90d", "12m", "all", "custom"}
}

var rangeDays = map[string]int{"7d": 7, "30d": 30, "90d": 90, "12m": 365}

// readPeriod starts each range on a day or an hour, where totals are stored.
func readPeriod(query url.Values, usual *time.Location, now time.Time) (period, error) {
	zone, err := timezone.Load("tz", cmp.Or(query.Get("tz"), usual.String()))
	if err != nil {
		return period{}, err
	}
	now = now.In(zone)
	// In UTC no day is longer or shorter than another.
	daysAgo := func(n int) string {
		return time.Date(now.Year(), now.Month(), now.Day()-n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	p := period{Period: stats.Period{TZ: zone.String()}, Range: query.Get("range"), zone: zone, interval: "day"}
	p.FirstDay, p.LastDay = daysAgo(29), daysAgo(0)
	switch p.Range {
	case "all":
	case "custom":
		p.From, p.To = cmp.Or(query.Get("from"), p.FirstDay), cmp.Or(query.Get("to"), p.LastDay)
		p.FirstDay, p.LastDay = p.From, p.To
	case "yesterday":
		p.From, p.To, p.interval = daysAgo(1), daysAgo(1), "hour"
	case "24h":
		thisHour := now.Truncate(time.Minute).Add(-time.Duration(now.Minute()) * time.Minute)
		p.From, p.interval = thisHour.Add(-23*time.Hour).Format(time.RFC3339), "hour"
	case "today":
		p.From, p.interval = daysAgo(0), "hour"
	default:
		if rangeDays[p.Range] == 0 {
			p.Range = "30d"
		}
		p.From = daysAgo(rangeDays[p.Range] - 1)
	}
	return p, nil
}
