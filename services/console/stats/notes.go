package stats

import (
	"slices"
	"time"
)

// Note is a remark on a Report.
type Note struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// The codes of notes.
const (
	NoteNoLocation   = "no_location"
	NoteUndated      = "undated_clicks"
	NoteRowsExpired  = "rows_expired"
	NoteVisitorZone  = "visitor_zone"
	NotePartial      = "partial"
	NoteNoComparison = "no_comparison"
	NoteRareValues   = "rare_values"
)

var notes = []struct {
	Note
	applies func(*Report) bool
}{
	{
		Note{NoteNoLocation, "No click here has a location. Private addresses have none, so behind a proxy set --trusted-proxies. " +
			"For regions and cities, set --geo-db to a file such as DB-IP's free City Lite."},
		func(r *Report) bool {
			return r.where.Country == "" && len(r.Breakdowns["country"]) == 0 && r.Unknown["country"] > 0
		},
	},
	{
		Note{NoteUndated, "Some clicks were imported as a total, or their log rows expired under an earlier version. " +
			"They count in clicks, but in no series or breakdown."},
		func(r *Report) bool { return r.UndatedClicks > 0 },
	},
	{
		Note{NoteRowsExpired, "The period reaches back past the access log. There, times are rounded up to a quarter of an hour, " +
			"and clicks that have lost their date are left out."},
		func(r *Report) bool { return r.pastLog && !r.Filtered() },
	},
	{
		Note{NoteRowsExpired, "The period reaches back past the access log. A filter counts from the log, so it leaves out the clicks that have expired, and their conversions."},
		func(r *Report) bool { return r.pastLog && r.Filtered() },
	},
	{
		Note{NotePartial, "The period has more requests or conversions than a filter reads, so only those since counted_from are counted. Ask for a shorter period, or one group."},
		func(r *Report) bool { return !r.CountedFrom.IsZero() },
	},
	{
		Note{NoteNoComparison, "A filter cannot count all of this period and the one before, so previous is left out."},
		func(r *Report) bool { return r.uncompared },
	},
	{
		Note{NoteRareValues, "The period has more referrers or networks than stored totals name, so those breakdowns lack the rarest, " +
			"and their counts may be too low. Filter by one for its exact count."},
		func(r *Report) bool { return r.trimmed },
	},
	{
		Note{NoteVisitorZone, "A person counts once in each day of the workspace's time zone, whose days are not this report's."},
		func(r *Report) bool { return r.Clicks > 0 && slices.ContainsFunc(r.Series, r.isOffVisitorDays) },
	},
}

// NoteCodes returns the code of every note that a report can have.
func NoteCodes() (codes []string) {
	for _, n := range notes {
		codes = append(codes, n.Code)
	}
	return codes
}

// addNotes comes last, and also settles Exact.
func (r *Report) addNotes() {
	r.Exact = !r.pastLog && !r.trimmed && r.CountedFrom.IsZero()
	for _, n := range notes {
		if n.applies(r) {
			r.Notes = append(r.Notes, n.Note)
		}
	}
}

func (r *Report) isOffVisitorDays(p Point) bool {
	offset := func(t time.Time) int {
		_, seconds := t.Zone()
		return seconds
	}
	return p.Clicks > 0 && offset(p.Start) != offset(p.Start.In(r.VisitorZone))
}
