package dashboard

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/stats"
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
	*stats.Breakdowns
	total int64
	who   string // the click log's filter for the clicks that are ranked
}

func (d *Dashboard) addRankings(ctx context.Context, r *request, page *analyticsPage, report *stats.Report, bots bool) error {
	k := ranker{page, &report.Breakdowns, report.Clicks, "false"}
	if bots {
		k.total, k.who = report.BotClicks, "true"
	}
	if page.Link == nil && !bots {
		top, err := d.cfg.Stats.TopLinks(ctx, r.actor, page.scope, stats.TopQuery{Period: page.Period.Period, Limit: breakdownRows})
		if err != nil {
			return err
		}
		page.Cards = append(page.Cards, []ranking{k.topLinks(top)})
	} else {
		page.Cards = append(page.Cards, k.choices(report, bots))
	}
	page.Cards = append(page.Cards, []ranking{k.referrers()}, k.locations(report), k.devices())
	return nil
}

func (k ranker) list(key string, shares []stats.Share, row func(stats.Share) rank) ranking {
	rows := make([]rank, len(shares))
	for i, share := range shares {
		rows[i] = row(share)
		rows[i].Value = share.Clicks
	}
	return newRanking(key, k.r.Term("ranking", key), k.total, rows)
}

// log returns the address of the clicks behind a row.
func (k ranker) log(filter, value string) string {
	return k.Scoped("/-/analytics/clicks", filter, value, "bot", k.who)
}

func (k ranker) topLinks(top *stats.Top) ranking {
	var rows []rank
	for _, l := range top.Items {
		href := k.Scoped("/-/analytics", "group", "", "code", l.Code, "domain", l.Domain)
		rows = append(rows, rank{Label: "/" + l.Code, Note: cmp.Or(l.Title, bare(l.URL)), Href: href, Value: l.Clicks})
	}
	return newRanking("links", k.r.Term("ranking", "links"), k.total, rows)
}

// choices ranks a link's variants and rules, if it has any, and the kinds of bot.
func (k ranker) choices(report *stats.Report, bots bool) (lists []ranking) {
	add := func(key string, choices []stats.Choice) {
		var rows []rank
		for _, c := range choices {
			rows = append(rows, rank{Badge: k.r.Number(int64(c.Number)), Label: cmp.Or(bare(c.URL), k.r.T("Removed")), Value: c.Clicks})
		}
		if len(rows) > 0 && !bots {
			lists = append(lists, newRanking(key, k.r.Term("ranking", key), k.total, rows))
		}
	}
	add("variants", report.Variants)
	add("rules", report.Rules)
	k.total = report.BotClicks
	return append(lists, k.list("bots", k.BotReason, func(s stats.Share) rank {
		return rank{Icon: "bot", Label: k.r.Term("bot", s.Value)}
	}))
}

func (k ranker) referrers() ranking {
	shares := slices.Clone(k.Referrer)
	if direct := k.Unknown["referrer"]; direct > 0 {
		shares = append(shares, stats.Share{Clicks: direct})
		slices.SortStableFunc(shares, func(a, b stats.Share) int { return cmp.Compare(b.Clicks, a.Clicks) })
	}
	return k.list("referrers", shares, func(s stats.Share) rank {
		if s.Value == "" {
			return rank{Icon: "message", Label: k.r.T("Direct, SMS or e-mail")}
		}
		return rank{Icon: "globe", Label: s.Value, Href: k.log("referrer", s.Value)}
	})
}

func (k ranker) locations(report *stats.Report) []ranking {
	place := func(s stats.Share) rank { return rank{Badge: s.Country, Label: s.Value} }
	lists := []ranking{
		k.list("countries", k.Country, func(s stats.Share) rank {
			return rank{Badge: s.Value, Label: k.r.Country(s.Value), Href: k.log("country", s.Value)}
		}),
		k.list("regions", k.Region, place), k.list("cities", k.City, place),
	}
	for i := range lists {
		if k.total > 0 || slices.ContainsFunc(report.Notes, func(n stats.Note) bool { return n.Code == stats.NoteNoLocation }) {
			lists[i].Empty = k.r.T("Places come from a location database, which an administrator can add with --geo-db.")
		}
	}
	return lists
}

func (k ranker) devices() []ranking {
	return []ranking{
		k.list("devices", k.Device, func(s stats.Share) rank {
			return rank{Icon: s.Value, Label: k.r.Term("device", s.Value), Href: k.log("device", s.Value)}
		}),
		k.list("browsers", k.Browser, func(s stats.Share) rank { return rank{Label: k.r.Term("product", s.Value)} }),
		k.list("systems", k.OS, func(s stats.Share) rank { return rank{Label: k.r.Term("product", useragent.DisplayName(s.Value))} }),
	}
}
