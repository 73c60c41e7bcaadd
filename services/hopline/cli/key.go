package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"
)

const keysPath = "/api/v1/keys"

type shownKey struct {
	ID, Name, Key, Hint string
	Admin               bool
	ReadOnly            bool   `json:"read_only"`
	ConversionsOnly     bool   `json:"conversions_only"`
	Account             string `json:"account_name"`
	ExpiresAt           string `json:"expires_at"`
	LastUsedAt          string `json:"last_used_at"`
}

func (k shownKey) rights() string {
	rights := "read-write"
	switch {
	case k.ConversionsOnly:
		rights = "conversions"
	case k.ReadOnly:
		rights = "read-only"
	}
	if k.Admin {
		return rights + ", admin"
	}
	return rights
}

func keyCommand() *cobra.Command {
	client := &jobClient{}
	header := []string{"ID", "HINT", "RIGHTS", "ACCOUNT", "EXPIRES", "LAST USED", "NAME"}
	list := listCommand(client, "List the workspace's keys", keysPath, header, func(k shownKey) []string {
		return []string{k.ID, k.Hint, k.rights(), k.Account, cmp.Or(k.ExpiresAt, "never"), cmp.Or(k.LastUsedAt, "never"), k.Name}
	})
	revoke := &cobra.Command{Use: "revoke ID", Short: "Stop a key at once", Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		if err := client.call(cmd.Context(), http.MethodDelete, keysPath+"/"+url.PathEscape(args[0]), nil, nil); err != nil {
			return err
		}
		notice("Revoked key %s.", args[0])
		return nil
	}}
	return client.family("key", "List, make and revoke API keys, with an administrator's key", list, createKeyCommand(client), revoke)
}

func createKeyCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "create NAME", Short: "Make a key and print it, which happens only once", Args: cobra.ExactArgs(1)}
	fields := newJSONFlags(cmd.Flags())
	fields.add("read_only", asSwitch, "let it change nothing")
	fields.add("conversions_only", asSwitch, "let it do nothing but record, list and delete conversions")
	fields.add("workspace_key", asSwitch, "let it belong to the workspace, and outlast your membership")
	fields.add("admin", asSwitch, "give it an administrator's rights")
	fields.add("expires_at", asText, "RFC 3339 `time` at which it stops working")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var made shownKey
		if err := fields.create(cmd.Context(), client, keysPath, "name", args[0], &made); err != nil {
			return err
		}
		fmt.Println(made.Key)
		notice("Its id is %s.", made.ID)
		return nil
	}
	return cmd
}
