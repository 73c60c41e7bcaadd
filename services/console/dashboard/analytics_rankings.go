package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/click/useragent"
)

// ranking is a list of values with a bar behind each.
type ranking struct {
	// Key names the list in the page, and Empty says why it may have no rows.
	Key, Title, Empty string
	Rows              []rank
	// Total is what a row's share is of, and Most what a full bar stands for.
	Total, Most int64
}

type rank struct {
	// Badge is a short code that stands before Label, and Note follows it.
	Badge, Icon, Label, Note string
	Href                     string
	Value                    int64
}

// Width returns the length of a row's bar, in percent.
func (l ranking) Width(row rank) int64 { return max(100*row.Value/max(l.Most, 1), 1) }

func newRanking(key, title string, total int64, rows []rank) ranking {
	list := ranking{Key: key, Title: title, Total: total, Rows: rows}
	for _, row := range rows {
		list.Most = max(list.Most, row.Value)
	}
	return list
}

// ranker makes the rankings of one report.
type ranker struct {
	*analyticsPage
	report *stats.Report
}

func (d *Dashboard) addRankings(ctx context.Context, r *request, page *analyticsPage, report *stats.Report, bots bool) error {
	k := ranker{page, report}
	first := k.topic(dimension.Bots)
	switch {
	case bots:
	case page.Link != nil:
		first = append(k.choices(), first...)
	case report.Top != nil:
		first = []ranking{k.topLinks(report.Top)}
	default:
		top, err := d.cfg.Stats.TopLinks(ctx, r.actor, page.scope, stats.TopQuery{Period: page.Period.Period, Event: r.text("event"), Limit: breakdownRows})
		if err != nil {
			return err
		}
		if first = []ranking{k.topLinks(top)}; !top.Exact {
			page.Notes = append(page.Notes, r.T("The top links of this period may be incomplete. Choose one group to narrow the search."))
		}
	}
	page.Cards = [][]ranking{first, k.topic(dimension.Source), k.topic(dimension.Place), k.topic(dimension.Client)}
	return nil
}

func (k ranker) topLinks(top *stats.Top) ranking {
	var rows []rank
	for _, l := range top.Items {
		row := rank{Label: "/" + l.Code, Note: k.r.T("Deleted for good"), Value: l.Clicks}
		if !l.Purged {
			row.Note, row.Href = cmp.Or(l.Title, bare(l.URL)), k.Scoped("/-/analytics", "group", "", "code", l.Code, "domain", l.Domain)
		}
		if k.report.Events != nil { // their amounts may be the same money
			l.Sales = &stats.Sales{Conversions: l.Conversions}
		}
		if sold := salesNote(k.r.Locale, l.Sales); sold != "" {
			row.Note = sold + " · " + row.Note
		}
		rows = append(rows, row)
	}
	return newRanking("links", k.r.Term("ranking", "links"), k.report.Clicks, rows)
}

// choices ranks a link's variants and rules, if it has or had any. A variant's
// share is of the clicks that took part in the test, and a rule's of all clicks.
func (k ranker) choices() (lists []ranking) {
	var tested int64
	for _, v := range k.report.Variants {
		tested += v.Clicks
	}
	add := func(key string, choices []stats.Choice, total int64) {
		var rows []rank
		for _, c := range choices {
			rows = append(rows, k.choice(c))
		}
		if len(rows) > 0 {
			lists = append(lists, newRanking(key, k.r.Term("ranking", key), total, rows))
		}
	}
	add("variants", k.report.Variants, tested)
	add("rules", k.report.Rules, k.report.Clicks)
	return lists
}

func (k ranker) choice(c stats.Choice) rank {
	row := rank{Badge: k.r.Number(int64(c.Number)), Label: bare(c.URL), Value: c.Clicks}
	if c.Removed {
		row.Badge = k.r.T("Removed")
	}
	var clauses []string
	for _, clause := range c.Clauses() {
		names := make([]string, len(clause.Values))
		for i, value := range clause.Values {
			names[i] = k.r.valueName(clause.Name, value)
		}
		clauses = append(clauses, strings.Join(names, " / "))
	}
	if len(clauses) > 0 {
		row.Label, row.Note = joinKnown(clauses...), row.Label
	}
	return row
}

// topic returns the rankings that share a card.
func (k ranker) topic(topic dimension.Topic) (lists []ranking) {
	for _, d := range dimension.All {
		if d.Topic == topic {
			lists = append(lists, k.breakdown(d))
		}
	}
	return lists
}

func (k ranker) breakdown(d dimension.Dimension) ranking {
	total, bots := k.report.Clicks, k.report.CountsBots(d)
	if bots {
		total = k.report.BotClicks
	}
	var rows []rank
	for _, s := range k.report.Breakdowns[d.Name] {
		row := rank{
			Badge: s.Country, Label: k.r.valueName(d.Name, s.Value), Value: s.Clicks,
			Href: k.narrowed(d, s.Value, s.Country),
		}
		switch {
		case d.Name == "country":
			row.Badge = s.Value
		case d.Name == "device":
			row.Icon = s.Value
		case d.Topic == dimension.Source:
			row.Icon = "globe"
		case d.Topic == dimension.Bots:
			row.Icon = "bot"
		}
		rows = append(rows, row)
	}
	if direct := k.report.Unknown[d.Name]; direct > 0 && d.Number == tally.Referrer {
		rows = append(rows, rank{Icon: "message", Label: k.r.T("Direct, SMS or e-mail"), Value: direct, Href: k.narrowed(d, dimension.None, "")})
		slices.SortStableFunc(rows, func(a, b rank) int { return cmp.Compare(b.Value, a.Value) })
	}
	list := newRanking(d.List, k.r.Term("ranking", d.List), total, rows)
	switch {
	case d.Topic != dimension.Place || total == 0:
	case d.InCountry:
		list.Empty = k.r.T("Regions and cities come from a location database, which an administrator can add with --geo-db.")
	default:
		list.Empty = k.r.T("Nothing is known of these addresses. Behind a proxy, an administrator must set --trusted-proxies.")
	}
	return list
}

// valueName words a value of a dimension, or of a list in a rule's condition.
func (r *request) valueName(kind, value string) string {
	switch kind {
	case "country":
		return r.Country(value)
	case "device":
		return r.Term("device", value)
	case "browser":
		return r.Term("product", value)
	case "os", "app":
		return r.Term("product", useragent.DisplayName(value))
	case "bot_reason":
		return r.Term("bot", value)
	}
	return value
}
