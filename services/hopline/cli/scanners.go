package cli

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/spf13/cobra"
)

func scannersCommand() *cobra.Command {
	client := &jobClient{}
	return client.family("scanners", "Control which clicks count as mail scanners'",
		scannerPolicyCommand(client, "status", "Show whether scanners are found by their behaviour, and the trusted networks", http.MethodGet, nil),
		scannerPolicyCommand(client, "on", "Find scanners by their behaviour", http.MethodPatch, map[string]bool{"detect": true}),
		scannerPolicyCommand(client, "off", "Tell later clicks by their user agent alone", http.MethodPatch, map[string]bool{"detect": false}),
		overruleRecipientCommand(client), trustNetworkCommand(client))
}

func scannerPolicyCommand(client *jobClient, name, summary, method string, change any) *cobra.Command {
	return &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		var policy map[string]json.RawMessage
		if err := client.call(cmd.Context(), method, "/api/v1/workspace/scanners", change, &policy); err != nil {
			return err
		}
		return printRows([][]string{{"detect", string(policy["detect"])}, {"trusted_networks", string(policy["trusted_networks"])}})
	}}
}

// overruler adds --undo to cmd, and returns the function that sends its overrule.
func overruler(cmd *cobra.Command, client *jobClient) func(context.Context, map[string]any) error {
	undo := cmd.Flags().Bool("undo", false, "let the verdicts stand again")
	return func(ctx context.Context, overrule map[string]any) error {
		overrule["people"] = !*undo
		return client.callPatiently(ctx, http.MethodPost, "/api/v1/overrules", overrule, nil)
	}
}

func overruleRecipientCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "overrule LINK", Short: "Count the clicks of a link's recipient as a person's"}
	send := overruler(cmd, client)
	return onLink(cmd, func(ctx context.Context, ref linkRef) error {
		return send(ctx, map[string]any{"code": ref.Code, "domain": ref.Domain})
	})
}

func trustNetworkCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "trust NETWORK", Short: "Count the clicks from a network, named as in the click log, as people's", Args: cobra.ExactArgs(1)}
	send := overruler(cmd, client)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return send(cmd.Context(), map[string]any{"network": args[0]})
	}
	return cmd
}
