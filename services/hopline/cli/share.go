package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"
)

const sharesPath = "/api/v1/shares"

func shareCommand() *cobra.Command {
	client := &jobClient{}
	return client.family("share", "Give someone with no account a live report of totals", createShareCommand(client), listSharesCommand(client), endShareCommand(client))
}

func createShareCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "create",
		Short:   "Share the report of a campaign, group or link, and print its address",
		Long:    "Share the report of a campaign, group or link, and print its address.\n\nHOPLINE_SHARE_PASSWORD gives the report a password.",
		Example: "  hopline share create --campaign 12 --column city --expires-in 30d",
		Args:    cobra.NoArgs,
	}
	flags, form := cmd.Flags(), formFlags{}
	form.add(flags, "campaign", "`id` of a campaign")
	form.add(flags, "group", "`id` of a group")
	form.add(flags, "code", "`code` of a link")
	form.add(flags, "domain", "`host` of that link's short domain")
	columns := flags.StringArray("column", nil, "`header` of a campaign's column to show results by; may be repeated")
	lifetime := flags.Duration("expires-in", 0, "how long the report is shared (default until it is ended)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options := map[string]any{"password": os.Getenv("HOPLINE_SHARE_PASSWORD"), "columns": *columns}
		for name, value := range form {
			options[name] = *value
		}
		if *lifetime != 0 {
			options["expires_at"] = time.Now().Add(*lifetime)
		}
		var made struct{ ID, Name, URL string }
		if err := client.postJSON(cmd.Context(), sharesPath, "", options, &made); err != nil {
			return form.explain(err)
		}
		notice("Share %s, of %q. Its address is not shown again.", made.ID, made.Name)
		_, err := fmt.Println(made.URL)
		return err
	}
	return cmd
}

func listSharesCommand(client *jobClient) *cobra.Command {
	type share struct {
		ID, Name  string
		By        string `json:"account_name"`
		ExpiresAt string `json:"expires_at"`
	}
	return listCommand(client, "List the reports that are shared", sharesPath, []string{"ID", "BY", "EXPIRES", "NAME"}, func(s share) []string {
		return []string{s.ID, s.By, cmp.Or(s.ExpiresAt, "never"), s.Name}
	})
}

func endShareCommand(client *jobClient) *cobra.Command {
	return &cobra.Command{Use: "delete ID", Aliases: []string{"end"}, Short: "Stop sharing a report", Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		return client.callPatiently(cmd.Context(), http.MethodDelete, sharesPath+"/"+url.PathEscape(args[0]), nil, nil)
	}}
}
