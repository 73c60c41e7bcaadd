package fault

import (
	"maps"
	"net/http"
	"slices"
	"time"
)

// The breaches of a verdict.
const (
	PersonLost      Breach = "person called a scanner"
	ScannerCounted  Breach = "scanner called a person"
	FiguresDisagree Breach = "figures disagree"
)

// Sender is who made a request for a link of a Mailing.
type Sender int

// The senders.
const (
	Person       Sender = iota
	StaleScanner        // gives itself away in each request
	BurstScanner        // does so only by opening both links at once
)

// Mailing is what was seen of one campaign, whose rows each have an offer and an opt-out.
type Mailing struct {
	Rows int
	// Opens are identified by their index, which each sends as its referrer.
	Opens []Open
	// Log holds the redirects in the access log, and Figures what the other routes say,
	// once the faults are over. A figure that is missing is zero.
	Log     []Judged
	Figures map[Figure]int
}

// Open is a request for a link of a Mailing.
type Open struct {
	Sender Sender
	Row    int
	OptOut bool
	Code   string
	Status int // zero if there was no answer
}

// Judged is a row of the access log.
type Judged struct {
	Open    int
	At      time.Time
	Bot     bool
	Visitor string
}

// Figure names a number of the whole campaign, or with a Code of one link.
type Figure struct{ Name, Code string }

// CheckMailing returns the violations among the verdicts, and wherever a figure is not
// what the log comes to.
func CheckMailing(m Mailing) []Violation {
	var c checker
	logged, bursts := make([]int, len(m.Opens)), map[int][]Judged{}
	for _, row := range m.Log {
		if row.Open < 0 || row.Open >= len(m.Opens) {
			c.report(InventedClick, "the log names the request %d, which was not made", row.Open)
			return c.found
		}
		logged[row.Open]++
		switch open := m.Opens[row.Open]; {
		case open.Sender == Person && row.Bot:
			c.report(PersonLost, "%+v", open)
		case open.Sender == StaleScanner && !row.Bot:
			c.report(ScannerCounted, "%+v", open)
		case open.Sender == BurstScanner:
			bursts[open.Row] = append(bursts[open.Row], row)
		}
	}
	// A fault may have lost half of a burst, or drawn it out.
	for _, row := range slices.Sorted(maps.Keys(bursts)) {
		if b := bursts[row]; len(b) == 2 && b[0].At.Sub(b[1].At).Abs() <= 2*time.Second && (!b[0].Bot || !b[1].Bot) {
			c.report(ScannerCounted, "the burst on row %d: %+v", row, b)
		}
	}
	for i, open := range m.Opens {
		if logged[i] > 1 {
			c.report(DoubledClick, "%+v is logged %d times", open, logged[i])
		} else if logged[i] == 0 && open.Status == http.StatusFound {
			c.report(LostClick, "%+v is not logged", open)
		}
	}
	want := m.recount()
	all := maps.Clone(want)
	maps.Copy(all, m.Figures)
	for figure := range all {
		if m.Figures[figure] != want[figure] {
			c.report(FiguresDisagree, "%v is %d, and %d by the log", figure, m.Figures[figure], want[figure])
		}
	}
	return c.found
}

func (m Mailing) recount() map[Figure]int {
	want := map[Figure]int{}
	visitors, came, clicked, scanned := map[string]bool{}, map[int]bool{}, map[int]bool{}, map[int]bool{}
	optedOut := map[int]bool{}
	for _, row := range m.Log {
		open := m.Opens[row.Open]
		if row.Bot {
			scanned[open.Row] = true
			for _, f := range []Figure{{"bot_clicks", open.Code}, {Name: "bot_clicks"}, {Name: "scanners in the breakdown"}} {
				want[f]++
			}
			continue
		}
		for _, f := range []Figure{{"clicks", open.Code}, {Name: "clicks"}, {Name: "clicks in the series"}, {Name: "clicks by device"}} {
			want[f]++
		}
		if visitors[row.Visitor], came[open.Row] = true, true; open.OptOut {
			optedOut[open.Row] = true
		} else {
			clicked[open.Row] = true
		}
	}
	maps.DeleteFunc(scanned, func(row int, _ bool) bool { return came[row] })
	for name, n := range map[string]int{
		"visitors": len(visitors), "clicked": len(clicked), "opted_out": len(optedOut), "scanner_only": len(scanned),
		"who clicked": len(came) - len(optedOut), "follow-up": m.Rows - len(came),
	} {
		want[Figure{Name: name}] = n
	}
	return want
}
