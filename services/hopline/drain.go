package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click/delivery"
)

func spoolDrainCommand() *cobra.Command {
	var patience time.Duration
	cmd := operation(&cobra.Command{
		Use:   "drain",
		Short: "Ship the clicks that a stopped redirect node has left",
		Long: `Ship what is left in the spool under --data. Give it the settings that the node
had: clicks go to Kafka if --kafka is set, and otherwise straight to the database.
Once it has succeeded, a cluster's node needs its folder no more.`,
		Example: `  hopline spool drain --data /mnt/retired --kafka kafka0:9092`,
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, p *process, _ []string) error {
		if patience <= 0 {
			return errors.New("--timeout must be above 0")
		}
		shipper, err := p.wireDrain(ctx)
		if err != nil {
			return err
		}
		if err := drain(ctx, shipper, patience); err != nil {
			return fmt.Errorf("shipped %s, and the rest stay in the spool: %w", counted(shipper.Shipped(), "click"), err)
		}
		fmt.Printf("Shipped %s. The spool is empty.\n", counted(shipper.Shipped(), "click"))
		return nil
	}, "kafka")
	cmd.Flags().DurationVar(&patience, "timeout", 30*time.Second, "give up after this long with no progress")
	return cmd
}

func (p *process) wireDrain(ctx context.Context) (_ *delivery.Shipper, err error) {
	s := p.settings
	if err := errors.Join(s.clicks.check(s), s.analytics.check()); err != nil {
		return nil, err
	}
	if _, err := os.Stat(spoolDir(s)); err != nil {
		return nil, fmt.Errorf("there is no spool in %s (check --data): %w", s.storage.data, err)
	}
	if s.clicks.usesKafka() {
		return p.newShipper()
	}
	if err := p.openStorage(ctx, false); err != nil {
		return nil, err
	}
	if p.directory, err = directory.Open(ctx, p.store); err != nil {
		return nil, err
	}
	if err := p.wireEnrichment(ctx); err != nil {
		return nil, err
	}
	if err := p.wireAnalytics(ctx); err != nil {
		return nil, err
	}
	return p.newShipper()
}

func drain(ctx context.Context, shipper *delivery.Shipper, patience time.Duration) error {
	for {
		before := shipper.Shipped()
		limited, cancel := context.WithTimeout(ctx, patience)
		err := shipper.Drain(limited)
		cancel()
		if err == nil || ctx.Err() != nil || shipper.Shipped() == before {
			return err
		}
	}
}
