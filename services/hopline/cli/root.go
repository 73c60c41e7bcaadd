// Package cli holds the commands of the hopline program.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// Run carries out the command line, and returns the exit status.
func Run(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand(version).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "hopline:", err)
		return 1
	}
	return 0
}

func rootCommand(version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "hopline",
		Short: "A self-hosted short-link system",
		Long: `Hopline shortens links, redirects them and counts every click.

Every flag can also be set as HOPLINE_<FLAG> or in a --config YAML file.`,
		Example: `  hopline serve
  hopline shorten https://example.com/spring-sale`,
		Version:           versionText(version),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return fillFlags(cmd) },
	}
	root.PersistentFlags().String("config", "", "YAML `file` of flags and their values")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		serveCommand(version), shortenCommand(), campaignCommand(), recipientCommand(), shareCommand(), importCommand(), exportCommand(), versionCommand(version),
		offerJSON(backupCommand()), offerJSON(restoreCommand()), offerJSON(checkCommand()), offerJSON(recoverCommand()), offerJSON(resetPasswordCommand()),
		commandFamily("shard", "List and move shards", offerJSON(shardListCommand()), offerJSON(shardMoveCommand())),
		commandFamily("spool", "Look after a redirect node's spool", offerJSON(spoolDrainCommand())),
	)
	root.AddCommand(linkCommand(), groupCommand(), keyCommand(), conversionCommand(), domainCommand())
	root.AddCommand(eventsCommand(), webhookCommand())
	root.AddCommand(scannersCommand())
	acceptDays(root)
	equipClients(root)
	return root
}

// commandFamily fails on a mistyped subcommand, where cobra would print help
// and report success.
func commandFamily(name, summary string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(members...)
	return cmd
}

func versionCommand(version string) *cobra.Command {
	return offerJSON(&cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Println("hopline", versionText(version))
			setAnswer(cmd.Context(), object{"version": versionName(version), "go": runtime.Version(), "os": runtime.GOOS, "arch": runtime.GOARCH})
			return nil
		},
	})
}

func versionName(version string) string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "dev" && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return version
}

func versionText(version string) string {
	return fmt.Sprintf("%s (%s, %s/%s)", versionName(version), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
