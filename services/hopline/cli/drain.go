package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/hopline/server"
	"github.com/hopline/hopline/services/internal/click/delivery"
)

func spoolDrainCommand() *cobra.Command {
	var patience time.Duration
	cmd := operation(&cobra.Command{
		Use:   "drain",
		Short: "Ship the clicks that a stopped redirect node has left",
		Long: `Ship what is left in the spool under --data. Give it the settings that the node
had: clicks go to Kafka if --kafka is set, and otherwise straight to the database.
A topic that the node's installation does not read is refused.
Once it has succeeded, a cluster's node needs its folder no more.`,
		Example: `  hopline spool drain --data /mnt/retired --kafka kafka0:9092`,
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, p *server.Process, _ []string) error {
		if patience <= 0 {
			return errors.New("--timeout must be above 0")
		}
		shipper, err := p.OpenShipper(ctx)
		if err != nil {
			return err
		}
		if err := drain(ctx, shipper, patience); err != nil {
			return fmt.Errorf("shipped %s, and the rest stay in the spool: %w", counted(shipper.Shipped(), "click"), err)
		}
		setAnswer(ctx, object{"shipped": shipper.Shipped()})
		fmt.Printf("Shipped %s. The spool is empty.\n", counted(shipper.Shipped(), "click"))
		return nil
	}, "kafka")
	cmd.Flags().DurationVar(&patience, "timeout", 30*time.Second, "give up after this long with no progress")
	return cmd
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
