// Hopline is a self-hosted short-link system. Run "hopline help" for its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // statistics and sheets take any zone, also where the system has none

	"github.com/spf13/cobra"
)

// version is set by scripts/release.
var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "hopline:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hopline",
		Short: "A self-hosted short-link system",
		Long: `Hopline shortens links, redirects them and counts every click.

Every flag can also be set as HOPLINE_<FLAG> or in a --config YAML file.`,
		Example: `  hopline serve
  hopline shorten https://example.com/spring-sale`,
		Version:           versionText(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return fillFlags(cmd) },
	}
	root.PersistentFlags().String("config", "", "YAML `file` of flags and their values")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		serveCommand(), shortenCommand(), campaignCommand(), importCommand(), exportCommand(), versionCommand(),
		backupCommand(), restoreCommand(), checkCommand(), recoverCommand(), resetPasswordCommand(),
		commandFamily("shard", "List and move shards", shardListCommand(), shardMoveCommand()),
		commandFamily("spool", "Look after a redirect node's spool", spoolDrainCommand()),
	)
	return root
}

// commandFamily fails on a mistyped subcommand, where cobra would print help
// and report success.
func commandFamily(name, summary string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(members...)
	return cmd
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Println("hopline", versionText()) },
	}
}

func versionText() string {
	text := version
	if info, ok := debug.ReadBuildInfo(); ok && version == "dev" && info.Main.Version != "" && info.Main.Version != "(devel)" {
		text = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", text, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
