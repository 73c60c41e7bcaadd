package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"
)

const webhooksPath = "/api/v1/webhooks"

// webhookAnswer is a webhook, or the result of a test.
type webhookAnswer struct {
	ID, URL, Secret, Detail string
	Types                   []string
	Delivered               int64
	Lag                     int64                   `json:"lag_seconds"`
	LastError               struct{ Detail string } `json:"last_error"`
}

func webhookCommand() *cobra.Command {
	client := &jobClient{}
	// about returns a command that takes a webhook's id, and is given its path.
	about := func(use, short string, run func(cmd *cobra.Command, path string, more []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " ")), RunE: func(cmd *cobra.Command, args []string) error {
			return run(cmd, webhooksPath+"/"+url.PathEscape(args[0]), args[1:])
		}}
	}
	return client.family("webhook", "List, make and look after webhooks, with an owner's key",
		listWebhooksCommand(client), createWebhookCommand(client),
		about("test ID", "Send a webhook a test", func(cmd *cobra.Command, path string, _ []string) error {
			var result webhookAnswer
			if err := client.call(cmd.Context(), http.MethodPost, path+"/test", nil, &result); err != nil || result.Detail == "" {
				return err
			}
			return errors.New(result.Detail)
		}),
		about("replay ID SINCE", "Send the events again since an RFC 3339 time, or a while ago such as 2h", func(cmd *cobra.Command, path string, more []string) error {
			return client.call(cmd.Context(), http.MethodPost, path+"/replay", map[string]string{"since": timeSince(more[0])}, nil)
		}),
		about("rotate ID", "Give a webhook a new secret and print it", func(cmd *cobra.Command, path string, _ []string) error {
			var rotated webhookAnswer
			if err := client.call(cmd.Context(), http.MethodPost, path+"/rotate", nil, &rotated); err != nil {
				return err
			}
			fmt.Println(rotated.Secret)
			return nil
		}),
		about("delete ID", "Delete a webhook", func(cmd *cobra.Command, path string, _ []string) error {
			return client.call(cmd.Context(), http.MethodDelete, path, nil, nil)
		}),
	)
}

func listWebhooksCommand(client *jobClient) *cobra.Command {
	header := []string{"ID", "URL", "TYPES", "DELIVERED", "LAG", "LAST ERROR"}
	return listCommand(client, "List the workspace's webhooks", webhooksPath, header, func(w webhookAnswer) []string {
		return []string{w.ID, w.URL, cmp.Or(strings.Join(w.Types, ","), "all"), fmt.Sprint(w.Delivered), fmt.Sprint(w.Lag, "s"), w.LastError.Detail}
	})
}

func createWebhookCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "create URL", Short: "Make a webhook and print its secret", Args: cobra.ExactArgs(1)}
	fields := newJSONFlags(cmd.Flags())
	fields.add("types", asList, "the types of events to send (default all)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var made webhookAnswer
		if err := fields.create(cmd.Context(), client, webhooksPath, "url", args[0], &made); err != nil {
			return err
		}
		fmt.Println(made.Secret)
		notice("Its id is %s.", made.ID)
		return nil
	}
	return cmd
}
