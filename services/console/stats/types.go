// Package stats answers questions about clicks, for the REST API and the
// dashboard alike.
package stats

import (
	"time"

	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
)

// Scope says whose clicks are meant: the link with Code if that is set, else
// the group GroupID if that is set, else the actor's whole workspace.
type Scope struct {
	Code    string
	Domain  string // the link's host; empty for the default domain
	GroupID int64
}

// Period is a range of time as a user wrote it. From and To are each empty,
// an RFC 3339 time, or a date in the zone TZ. The range holds From but not To,
// except that a date in To means the end of that day.
type Period struct {
	From, To string
	TZ       string // an IANA zone; the workspace's if empty
}

// Query asks for a Report.
type Query struct {
	Period
	// Interval is "hour" or "day", the default.
	Interval string
	// Bots ranks the breakdowns by bots' clicks instead of people's.
	Bots bool
	// Compare asks for the totals of the period before. It needs From.
	Compare bool
	// Limit is the length of each breakdown; zero means DefaultBreakdown.
	Limit int
	// Where holds the value that clicks must have in each dimension.
	Where dimension.Values
	// Event, unless it is empty, is the only one whose conversions count.
	Event string
	// HourlyDays turns a series of at most that many days into one of hours.
	HourlyDays int
	// TopLinks asks a filtered report for so many links, which then cost no second pass.
	TopLinks int
}

// The limits of a query.
const (
	DefaultBreakdown = 100
	MaxBreakdown     = 10_000
	MaxPoints        = 100_000 // eleven years of hours
	DefaultTopLinks  = 10
	MaxTopLinks      = 100
	DefaultPage      = 100
)

// Totals are the three headline figures.
type Totals struct {
	Clicks    int64 `json:"clicks"`
	BotClicks int64 `json:"bot_clicks"`
	Visitors  int64 `json:"visitors"`
}

// Report is the statistics of a scope over a period.
type Report struct {
	Totals
	// Sales are, in a filtered report, the conversions whose clicks pass the filter.
	*Sales
	PreviousSales *Sales `json:"previous_sales,omitempty"`
	// Events divide Sales, if that is of more than one.
	Events []conversion.EventTotals `json:"events,omitempty"`
	// From and To are what Series spans. With no From asked for, it starts at
	// the first click; with no To, it ends now.
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	TZ       string    `json:"tz"`
	Interval string    `json:"interval"`
	// Previous covers the period before, from PreviousFrom to PreviousTo. While
	// the period asked for is still running, it stops at the same point.
	Previous     *Totals   `json:"previous,omitempty"`
	PreviousFrom time.Time `json:"previous_from,omitzero"`
	PreviousTo   time.Time `json:"previous_to,omitzero"`
	Series       []Point   `json:"series"`
	// Breakdowns divide the clicks by each dimension, under its name, commonest
	// value first. Unknown counts those that have no value, and so no Share.
	Breakdowns map[string][]Share `json:"breakdowns"`
	Unknown    map[string]int64   `json:"-"`
	// Variants and Rules are given for a link that has or had them.
	Variants []Choice `json:"variants,omitempty"`
	Rules    []Choice `json:"rules,omitempty"`
	// UndatedClicks are those of a link's all-time Clicks that are in no series
	// or breakdown: imported totals, and those whose dates format 1 let expire.
	UndatedClicks int64 `json:"undated_clicks"`
	// Exact is false when the answer needed log rows that have expired, values that
	// stored totals do not name, or more than a filter reads. In that last case nothing
	// from before CountedFrom is counted.
	Exact       bool      `json:"exact"`
	CountedFrom time.Time `json:"counted_from,omitzero"`
	// Top is given if Query.TopLinks applies.
	Top *Top `json:"-"`
	// Notes explain what is missing and how to get it.
	Notes []Note `json:"notes,omitempty"`
	// VisitorZone is that of the days in which a person counts once.
	VisitorZone *time.Location `json:"-"`

	ofBots bool
	where  dimension.Values
	// It needed clicks that have left the log; its totals lack rare values; Previous
	// was asked for and cannot be given.
	pastLog, trimmed, uncompared bool
}

// Point is one hour or day of a series.
type Point struct {
	Start time.Time `json:"start"` // in the report's zone
	Totals
	*Sales
}

// Share is one value's part of the clicks.
type Share struct {
	Value   string `json:"value"`
	Country string `json:"country,omitempty"` // of a region or city
	// Clicks counts people, or bots if the query asked for them. In the list of
	// bot reasons it always counts bots.
	Clicks int64 `json:"clicks"`
}

// Choice is the result of one of a link's variants or rules.
type Choice struct {
	ID int `json:"id"`
	// Number is its place in the link's list, from 1. Removed ones follow the list.
	Number  int  `json:"number"`
	Removed bool `json:"removed,omitempty"`
	// URL, Weight and When are today's, or the last that a removed one had.
	URL    string          `json:"url,omitempty"`
	Weight int             `json:"weight,omitempty"`
	When   *link.Condition `json:"when,omitempty"`
	Totals
	*Sales // nil for a rule
}

// TopQuery asks for the most clicked links.
type TopQuery struct {
	Period
	Where dimension.Values
	Event string // as in Query
	Limit int    // zero means DefaultTopLinks
}

// Top ranks links by people's clicks.
type Top struct {
	Items []TopLink `json:"items"`
	// Exact is false if a link may be missing from the ranking.
	Exact bool `json:"exact"`
}

// TopLink is a link and its clicks within the period.
type TopLink struct {
	LinkName
	URL       string `json:"url"`
	Title     string `json:"title,omitempty"`
	Clicks    int64  `json:"clicks"`
	BotClicks int64  `json:"bot_clicks"`
	*Sales
}

// LinkName identifies a link.
type LinkName struct {
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	ShortURL string `json:"short_url"`
	GroupID  int64  `json:"group,string"`
	// Purged means that the link was deleted for good, and cannot be looked up.
	Purged bool `json:"purged,omitempty"`
	// Hidden means that the link is a recipient's, and the reader may see only totals.
	Hidden bool `json:"hidden,omitempty"`
}

// LogQuery filters the access log. An empty field filters nothing.
type LogQuery struct {
	Period
	Bot     *bool
	Outcome string
	// Where holds the value that rows must have in each dimension.
	Where  dimension.Values
	Cursor string
	Limit  int // zero means DefaultPage
}

// Click is one request in the access log.
type Click struct {
	// ID is the same in the log and in every event about the click.
	ID string    `json:"id"`
	At time.Time `json:"at"`
	LinkName
	Outcome string `json:"outcome"`
	Bot     bool   `json:"bot"`
	IP      string `json:"ip"`
	// Visitor is the same for one person's requests within a day.
	Visitor   string `json:"visitor"`
	UserAgent string `json:"user_agent"`
	Referrer  string `json:"referrer"`
	dimension.Values
	// BotSignals names what was noticed of its behaviour, and Convicted says that this
	// was enough to call it a scanner's, even if something then outweighed it.
	BotSignals []string `json:"bot_signals"`
	Convicted  bool     `json:"-"`
	// Rule and Variant are ids.
	Rule    int `json:"rule,omitempty"`
	Variant int `json:"variant,omitempty"`
}
