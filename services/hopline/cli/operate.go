package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/hopline/server"
)

// operation makes cmd work on the storage of an installation. It takes every
// flag of serve, so that a server's settings serve it too, but its help shows
// only those for storage and those whose names start with one of shown.
func operation(cmd *cobra.Command, run func(ctx context.Context, p *server.Process, args []string) error, shown ...string) *cobra.Command {
	s := &server.Settings{}
	s.Bind(cmd.Flags())
	shown = append(shown, "data", "mysql")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = flag.Name == "mysql-replicas" ||
			!slices.ContainsFunc(shown, func(prefix string) bool { return strings.HasPrefix(flag.Name, prefix) })
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := server.NewProcess(s)
		if err != nil {
			return err
		}
		err = run(cmd.Context(), p, args)
		if err != nil && cmd.Context().Err() != nil {
			err = fmt.Errorf("interrupted: %w", err)
		}
		return errors.Join(err, p.Close())
	}
	return cmd
}
