package cli

import (
	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/hopline/server"
)

func serveCommand(version string) *cobra.Command {
	s := &server.Settings{}
	cmd := &cobra.Command{
		Use:   "serve [ROLE...]",
		Short: "Run the server",
		Long: `Run the named roles, or all four:

  creator    makes and changes links; serves Kitex and gRPC
  redirect   answers short links and spools their clicks
  analytics  stores clicks and adds them up
  console    serves the REST API and the dashboard

With no flags, everything runs in this process on SQLite. HOPLINE_ADMIN_KEY, if
set, is an API key of the first administrator.`,
		Example: `  hopline serve --listen :8080 --base-url https://go.example.com
  hopline serve redirect --config /etc/hopline/cluster.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.Check(args); err != nil {
				return err
			}
			return server.Serve(cmd.Context(), s, version)
		},
	}
	s.Bind(cmd.Flags())
	return cmd
}
