package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func exportCommand() *cobra.Command {
	client := &jobClient{}
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write links to a file that imports back whole",
		Example: "  hopline export --tag spring -o spring.csv",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	output := flags.StringP("output", "o", "-", sheetOutputUsage)
	filter := linkFilterFlags(flags)
	client.bind(flags)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return client.save(cmd.Context(), "/api/v1/export", filter.values(), *output)
	}
	return cmd
}

func linkFilterFlags(flags *pflag.FlagSet) formFlags {
	filter := formFlags{"q": flags.String("search", "", "only links with this `text` in their code, title, external id or URL")}
	filter.add(flags, "group", "only the group with this `id`")
	filter.add(flags, "tag", "only links with this `tag`")
	filter.add(flags, "domain", "only links on this `host`")
	filter.add(flags, "state", "only links in this `state`, such as active or expired")
	return filter
}
