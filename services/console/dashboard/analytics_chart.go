package dashboard

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/console/stats"
)

const (
	gridLines = 4
	mostTicks = 7
)

// chart is a series laid out in a box of 100 by 100, which the page stretches.
type chart struct {
	Label string
	// Line, Tail and Area are SVG paths. Tail leads to a last point that is not yet complete.
	Line, Tail, Area string
	Levels, Ticks    []mark
	// Points is JSON for static/chart.js: each point's time, value and height.
	Points string
	Empty  bool
}

// mark is a label at some percentage along an axis.
type mark struct {
	At    float64
	Label string
}

// curve is what a chart shows of each point.
type curve struct {
	label string
	of    func(stats.Point) int64
	// unit is the value that the axis calls 1, and text writes a value out.
	unit int64
	text func(int64) string
}

func drawChart(l *locale.Locale, report *stats.Report, m metric) chart {
	return drawCurve(l, report, curve{l.Term("metric", m.name), func(p stats.Point) int64 { return m.of(p.Totals) }, 1, l.Number})
}

func drawCurve(l *locale.Locale, report *stats.Report, shown curve) chart {
	series, most := report.Series, int64(0)
	for _, point := range series {
		most = max(most, shown.of(point))
	}
	c := chart{Label: shown.label, Empty: most == 0}
	step := gridStep((most + shown.unit - 1) / shown.unit)
	for i := range int64(gridLines + 1) {
		c.Levels = append(c.Levels, mark{float64(100 - 100*i/gridLines), l.Short(i * step)})
	}
	if len(series) == 0 {
		return c
	} else if len(series) == 1 {
		series = slices.Repeat(series, 2) // a level line
	}
	tickLayout, pointLayout := layouts(report)
	every := (len(series) + mostTicks - 1) / mostTicks
	corners, points := make([]string, len(series)), make([][3]any, len(series))
	for i, point := range series {
		value := shown.of(point)
		x, y := 100*float64(i)/float64(len(series)-1), 100-100*float64(value)/float64(step*shown.unit*gridLines)
		corners[i], points[i] = fmt.Sprintf("%.2f %.2f", x, y), [3]any{l.Format(pointLayout, point.Start), shown.text(value), float32(y)}
		if i%every == 0 && (i == 0 || len(report.Series) > 1) {
			c.Ticks = append(c.Ticks, mark{x, l.Format(tickLayout, point.Start)})
		}
	}
	c.trace(corners, time.Since(report.To) < time.Minute)
	encoded, _ := json.Marshal(points) // strings and finite numbers always encode
	c.Points = string(encoded)
	return c
}

func (c *chart) trace(corners []string, unfinished bool) {
	c.Area = "M0 100L" + strings.Join(corners, "L") + "L100 100Z"
	if last := len(corners) - 1; unfinished && last > 1 {
		c.Tail, corners = "M"+strings.Join(corners[last-1:], "L"), corners[:last]
	}
	c.Line = "M" + strings.Join(corners, "L")
}

func layouts(report *stats.Report) (tick, point string) {
	switch hourly := report.Interval == "hour"; {
	case hourly && len(report.Series) <= 25:
		return "hour", "day_hour"
	case hourly:
		return "day_hour", "day_hour"
	case len(report.Series) > 300:
		return "month", "weekday"
	}
	return "day", "weekday"
}

// gridStep returns the least round number of which gridLines reach most.
func gridStep(most int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, tenths := range []int64{10, 15, 20, 25, 30, 40, 50, 60, 80} {
			if step := scale * tenths / 10; scale*tenths%10 == 0 && step*gridLines >= most {
				return step
			}
		}
	}
}
