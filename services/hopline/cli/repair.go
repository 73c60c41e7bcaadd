package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/hopline/server"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/maintenance"
)

const maxLost = 10 * 365 * 24 * time.Hour

func checkCommand() *cobra.Command {
	return operation(&cobra.Command{
		Use:   "check",
		Short: "Verify that routes, links and totals agree",
		Long: `Read every shard, and list what does not agree. It changes nothing, and the
servers may go on running. The exit status is 1 if there is a fault.`,
		Args: cobra.NoArgs,
	}, func(ctx context.Context, p *server.Process, _ []string) error {
		s, err := p.OpenStore(ctx, false)
		if err != nil {
			return err
		}
		return reportFaults(ctx, s, object{}, "if a shard was put back to an earlier state, run 'hopline recover'")
	})
}

// reportFaults adds its figures to the answer.
func reportFaults(ctx context.Context, s *store.Store, answer object, advice string) error {
	report, err := maintenance.Check(ctx, s)
	if err != nil {
		return err
	}
	answer["links"], answer["routes"], answer["unused_routes"] = report.Links, report.Routes, report.Unused
	answer["faults"], answer["findings"] = report.Faults, append([]string{}, report.Findings...)
	setAnswer(ctx, answer)
	for _, finding := range report.Findings {
		fmt.Println(finding)
	}
	if more := report.Faults - int64(len(report.Findings)); more > 0 {
		fmt.Printf("and %d more\n", more)
	}
	if report.Faults > 0 {
		return fmt.Errorf("found %s; %s", counted(report.Faults, "fault"), advice)
	}
	fmt.Printf("No faults in %s and %s (%d unused).\n", counted(report.Links, "link"), counted(report.Routes, "route"), report.Unused)
	return nil
}

func recoverCommand() *cobra.Command {
	var lost time.Duration
	cmd := operation(&cobra.Command{
		Use:   "recover",
		Short: "Make the shards agree after one was put back to an earlier state",
		Long: `Run this when a database server has gone back in time: its own backup was loaded,
or a replica that was behind took over. Hopline notices that on MySQL, and holds
the server's writes and clicks until this command has run. Stop the creator
processes first; the others may go on running. On SQLite, stop the server.

It rebuilds missing routes, retires the codes of links that were lost, makes
every node drop its cache, and has analytics read Kafka again from the start.`,
		Example: `  hopline recover --config /etc/hopline/cluster.yaml
  hopline recover --config /etc/hopline/cluster.yaml --control-lost 26h`,
		Args: cobra.NoArgs,
	}, func(ctx context.Context, p *server.Process, _ []string) error {
		if lost < 0 || lost > maxLost {
			return errors.New("--control-lost must be between 0 and 87600h")
		}
		s, err := p.OpenStore(ctx, false)
		if err != nil {
			return err
		}
		done, err := maintenance.Recover(ctx, s, lost)
		if err != nil {
			return err
		}
		fmt.Printf("Rebuilt %s, retired %s and changed every epoch.\n", counted(done.Routes, "route"), counted(done.Retired, "code"))
		return reportFaults(ctx, s, object{"rebuilt_routes": done.Routes, "retired_codes": done.Retired}, "these cannot be repaired from what is left")
	})
	cmd.Flags().DurationVar(&lost, "control-lost", 0, "if the control schema was put back and Hopline did not notice: the age of that state, or more")
	return cmd
}
