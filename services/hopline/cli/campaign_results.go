package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/campaign"
)

func campaignResultsCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "results ID",
		Short: "Rank a campaign's links, variants or the values of a column by who clicked",
		Example: `  hopline campaign results 12 --by column:city
  hopline campaign results 12 --by variant -o variants.xlsx`,
		Args: cobra.ExactArgs(1),
	}
	flags, form := cmd.Flags(), formFlags{}
	form.add(flags, "by", "`what` to rank: link, variant or column:HEADER (default link)")
	form.add(flags, "limit", "`number` of a column's values to list before the rest become one row (default 1000)")
	output := flags.StringP("output", "o", "", sheetOutputUsage+" (default a table)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := campaignPath(args[0]) + "/results"
		if *output != "" {
			return form.explain(client.save(cmd.Context(), path, form.values(), *output))
		}
		return form.explain(printResults(cmd.Context(), client, path+"?"+form.values().Encode()))
	}
	return cmd
}

func printResults(ctx context.Context, client *jobClient, address string) error {
	var results struct {
		Items []struct {
			Value                                  string
			Recipients, Clicked, Clicks, Converted int64
			Revenue                                revenue
			Rate                                   float64 `json:"click_rate"`
			OptOut                                 bool    `json:"opt_out"`
			OtherValues                            int64   `json:"other_values"`
		}
	}
	if err := client.get(ctx, address, &results); err != nil {
		return err
	}
	rows := [][]string{{"RECIPIENTS", "CLICKED", "RATE", "CLICKS", "BOUGHT", "REVENUE", "VALUE"}}
	for _, item := range results.Items {
		switch {
		case item.OtherValues > 0:
			item.Value = "(" + counted(item.OtherValues, "other value") + ")"
		case item.OptOut:
			item.Value += " (opt-out)"
		case item.Value == "":
			item.Value = "(empty)"
		}
		rows = append(rows, []string{fmt.Sprint(item.Recipients), fmt.Sprint(item.Clicked), fmt.Sprintf("%.2f%%", 100*item.Rate), fmt.Sprint(item.Clicks),
			fmt.Sprint(item.Converted), cmp.Or(item.Revenue.String(), "-"), item.Value})
	}
	return printRows(rows)
}

func followUpCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "follow-up ID",
		Short: "Make a new campaign of those who did not click, did, or did not buy, and print its id",
		Long: `Make a new campaign of those who did not click, did, or did not buy, and print its id.

Whoever has opted out in any wave is left out. Options stay as in the earlier
campaign unless they are given; one that is given as '' is taken away.`,
		Example: `  hopline campaign follow-up 12 -o remind.xlsx
  hopline campaign follow-up 12 --who clicked --message 'Thanks, {name}: {link}' -o thanks.xlsx`,
		Args: cobra.ExactArgs(1),
	}
	flags, form := cmd.Flags(), &fileOptions{formFlags: formFlags{}}
	flags.SortFlags = false
	output := flags.StringP("output", "o", "", "`file` for the sheet with its links, .xlsx or .csv (default ID-follow-up.csv)")
	form.add(flags, "who", "the `audience`: not_clicked, clicked or not_converted (default not_clicked)")
	form.add(flags, "event", "for not_converted, the only event that counts, by its `name` (default every event)")
	form.add(flags, "name", "a name (default the earlier campaign's, with the wave's number)")
	form.add(flags, "group", "`id` of an existing group for the links")
	form.add(flags, "domain", "`host` of the short domain for every link")
	form.add(flags, "tz", "time `zone` of dates that name none (default the earlier campaign's)")
	form.add(flags, campaign.Expires.Param(), "`column` of each row's expiry, or none")
	form.addCampaignFlags(flags)
	key := flags.String("idempotency-key", "", "a `key` under which running this again picks up the same job")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out, err := createOutput(cmp.Or(*output, url.PathEscape(args[0])+"-follow-up.csv"), "")
		if err != nil {
			return err
		}
		defer out.discard()
		var job sheetJob
		if err := client.postJSON(cmd.Context(), campaignPath(args[0])+"/follow-ups", *key, followUpOptions(flags, form), &job); err != nil {
			return form.explain(err)
		}
		notice("Campaign %s, group %s: %s of campaign %s.", job.ID, job.Group, counted(job.Rows, "row"), args[0])
		return finishCampaign(cmd.Context(), client, job, out)
	}
	return cmd
}

// followUpOptions returns the flags that were given, the empty ones too.
func followUpOptions(flags *pflag.FlagSet, form *fileOptions) map[string]any {
	options := map[string]any{"who": campaign.NotClicked}
	for name, value := range form.formFlags {
		if flags.Changed(flagName(name)) {
			options[name] = *value
		}
	}
	if len(form.links) > 0 {
		options["link"] = form.links
	}
	return options
}
