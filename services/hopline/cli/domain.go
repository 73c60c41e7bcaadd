package cli

import (
	"encoding/json"
	"net/url"

	"github.com/spf13/cobra"
)

const domainsPath = "/api/v1/domains"

func domainCommand() *cobra.Command {
	client := &jobClient{}
	return client.family("domain", "List, add and change short domains", listDomainsCommand(client), addDomainCommand(client), setDomainCommand(client),
		domainFileCommand(client), domainCertificateCommand(client))
}

func listDomainsCommand(client *jobClient) *cobra.Command {
	type domain struct {
		Host, Workspace string
		Default         bool
		BaseURL         string `json:"base_url"`
	}
	return listCommand(client, "List the domains", domainsPath, []string{"HOST", "BASE URL", "WORKSPACE"}, func(d domain) []string {
		if d.Default {
			d.Workspace = "all (the default domain)"
		}
		return []string{d.Host, d.BaseURL, d.Workspace}
	})
}

func domainFlags(cmd *cobra.Command) *jsonFlags {
	fields := newJSONFlags(cmd.Flags())
	fields.add("base_url", asText, "`URL` that its short links start with")
	fields.addAs("grant", "workspace", asText, "`id` of the workspace that may use it")
	fields.add("root_url", asText, "`URL` that its root leads to")
	fields.add("not_found_url", asText, "`URL` that unknown codes lead to")
	return fields
}

func addDomainCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{Use: "add HOST", Aliases: []string{"create"}, Short: "Add a domain, for good", Args: cobra.ExactArgs(1)}
	fields := domainFlags(cmd)
	fields.add("ignore_case", asSwitch, "let its codes ignore case")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var members map[string]json.RawMessage
		if err := fields.create(cmd.Context(), client, domainsPath, "host", args[0], &members); err != nil {
			return err
		}
		return printMembers(members)
	}
	return cmd
}

func setDomainCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set HOST", Short: "Change a domain; an option that is given as '' is cleared",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeFrom(domainsPath, "host", false),
	}
	fields := domainFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var members map[string]json.RawMessage
		if err := fields.patch(cmd.Context(), client, domainsPath+"/"+url.PathEscape(args[0]), &members); err != nil {
			return err
		}
		return printMembers(members)
	}
	return cmd
}
