package cli

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/abtest"
)

func abTestCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "ab-test ID", Short: "Say which of a campaign's variants is ahead", Args: cobra.ExactArgs(1)}
	form := formFlags{}
	form.add(cmd.Flags(), "metric", "`what` counts: clicked or converted (default converted, once anybody has)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var test abtest.Test
		if err := client.get(cmd.Context(), campaignPath(args[0])+"/ab-test?"+form.values().Encode(), &test); err != nil {
			return form.explain(err)
		}
		notice("Of the recipients who %s: %s", test.Metric, test.Summary)
		rows := [][]string{{"VARIANT", "RECIPIENTS", "SUCCESSES", "RATE", "95% INTERVAL"}}
		for _, v := range test.Variants {
			rows = append(rows, []string{v.Name, fmt.Sprint(v.Trials), fmt.Sprint(v.Successes), fmt.Sprintf("%.2f%%", 100*v.Rate), fmt.Sprintf("%.2f%% to %.2f%%", 100*v.Low, 100*v.High)})
		}
		return printRows(rows)
	}
	return cmd
}

func winnerCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "winner ID [VARIANT]", Short: "Send all of a campaign's recipients to one variant, or undo that", Args: cobra.RangeArgs(1, 2)}
	undo := cmd.Flags().Bool("undo", false, "send each recipient to their own variant again")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *undo == (len(args) == 2) {
			return errors.New("give either a variant or --undo")
		}
		method, body := http.MethodDelete, any(nil)
		if !*undo {
			method, body = http.MethodPost, map[string]string{"variant": args[1]}
		}
		var fix fixAnswer
		if err := client.callPatiently(cmd.Context(), method, campaignPath(args[0])+"/winner", body, &fix); err != nil {
			return err
		}
		notice("Fix %s is %s: %s changed, %d left as edited or erased, %d restored.", fix.ID, fix.State, counted(fix.Changed, "link"), fix.Skipped, fix.Restored)
		return nil
	}
	return cmd
}
