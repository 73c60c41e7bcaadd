package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/click/dimension"
)

func linkStatsCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stats LINK",
		Short:   "Show a link's clicks, and where they came from",
		Example: "  hopline link stats spring --from 2027-03-01 --tz Asia/Shanghai",
	}
	flags, form := cmd.Flags(), formFlags{}
	form.add(flags, "from", "the first `day`, or an RFC 3339 time")
	form.add(flags, "to", "the last `day`, or an RFC 3339 time")
	form.add(flags, "tz", "time `zone` of days (default the workspace's)")
	form.add(flags, "interval", "`step` of the series that --json gives: hour or day")
	form.addSwitch(flags, "bots", "rank by the clicks of bots")
	for _, d := range dimension.All {
		form.add(flags, d.Name, "count only the clicks with this `value` of "+d.Name+", or (none)")
	}
	return onLink(cmd, func(ctx context.Context, ref linkRef) error {
		var report shownReport
		if err := client.get(ctx, ref.path("/stats", form.values()), &report); err != nil {
			return form.explain(err)
		}
		for _, note := range report.Notes {
			notice("%s", note.Detail)
		}
		return printRows(report.rows())
	})
}

// shownReport is a link's statistics, as the API describes them.
type shownReport struct {
	Clicks, Visitors, Conversions int64
	BotClicks                     int64 `json:"bot_clicks"`
	Revenue                       revenue
	Notes                         []struct{ Detail string }
	Breakdowns                    map[string][]struct {
		Value  string
		Clicks int64
	}
}

func (r *shownReport) rows() [][]string {
	const mostValues = 5
	rows := [][]string{{"clicks", fmt.Sprint(r.Clicks)}, {"visitors", fmt.Sprint(r.Visitors)}, {"bot_clicks", fmt.Sprint(r.BotClicks)}}
	if r.Conversions > 0 {
		rows = append(rows, []string{"conversions", fmt.Sprint(r.Conversions)})
	}
	for _, sum := range r.Revenue {
		rows = append(rows, []string{"revenue", sum.Amount + " " + sum.Currency})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Breakdowns)) {
		var values []string
		for _, share := range r.Breakdowns[name][:min(len(r.Breakdowns[name]), mostValues)] {
			values = append(values, fmt.Sprintf("%s (%d)", share.Value, share.Clicks))
		}
		if len(values) > 0 {
			rows = append(rows, []string{name, strings.Join(values, ", ")})
		}
	}
	return rows
}
