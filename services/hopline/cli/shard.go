package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hopline/hopline/services/hopline/server"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/maintenance"
)

func shardListCommand() *cobra.Command {
	return operation(&cobra.Command{
		Use:   "list",
		Short: "Show which server holds each shard",
		Args:  cobra.NoArgs,
	}, func(ctx context.Context, p *server.Process, _ []string) error {
		s, err := p.OpenStore(ctx, false)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "SHARD\tSERVER\tADDRESS")
		var items []object
		for _, shard := range s.Shards() {
			items = append(items, placeOf(shard))
			position := "-"
			if shard.Schema != "" {
				position = strconv.Itoa(shard.Server.Index + 1)
			}
			_, _ = fmt.Fprintf(table, "%d\t%s\t%s\n", shard.Index, position, shard.Server.Name)
		}
		setAnswer(ctx, object{"items": items})
		return table.Flush()
	})
}

func placeOf(shard store.DB) object {
	return object{"shard": shard.Index, "server": shard.Server.Index + 1, "address": shard.Server.Name}
}

func shardMoveCommand() *cobra.Command {
	var to int
	cmd := operation(&cobra.Command{
		Use:   "move SHARD --to SERVER",
		Short: "Move a shard to another MySQL server while redirects go on",
		Long: `Copy a shard to another server, switch every process to it, and drop the old copy.
Writes to the shard get 503 while the copies are compared and switched.

First add the server to the end of --mysql in every process, and restart them.
If this command is killed, run it again with either server.`,
		Example: `  hopline shard move 5 --to 3 --config /etc/hopline/cluster.yaml`,
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, p *server.Process, args []string) error {
		shard, err := strconv.Atoi(args[0])
		if err != nil || to < 1 {
			return errors.New("give a shard's number and --to with a server's, as 'hopline shard list' shows them")
		}
		s, err := p.OpenStore(ctx, false)
		if err != nil {
			return err
		}
		if err := maintenance.MoveShard(ctx, s, shard, to-1, p.Log()); err != nil {
			return err
		}
		setAnswer(ctx, placeOf(s.Shard(shard)))
		fmt.Printf("Shard %d is on server %d, %s.\n", shard, to, s.Shard(shard).Server.Name)
		return nil
	})
	cmd.Flags().IntVar(&to, "to", 0, "the server's `position` in --mysql, counting from 1")
	return cmd
}
