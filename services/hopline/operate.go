package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/store"
)

// operation makes cmd work on the storage of an installation. It takes every
// flag of serve, so that a server's settings serve it too, but its help shows
// only those for storage and those whose names start with one of shown.
func operation(cmd *cobra.Command, run func(ctx context.Context, p *process, args []string) error, shown ...string) *cobra.Command {
	s := &settings{}
	s.bind(cmd.Flags())
	shown = append(shown, "data", "mysql")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = flag.Name == "mysql-replicas" ||
			!slices.ContainsFunc(shown, func(prefix string) bool { return strings.HasPrefix(flag.Name, prefix) })
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		log, err := newLogger(s.logLevel, s.logFormat)
		if err != nil {
			return err
		}
		p := &process{settings: s, log: log, metrics: prometheus.NewRegistry()}
		err = run(cmd.Context(), p, args)
		if err != nil && cmd.Context().Err() != nil {
			err = fmt.Errorf("interrupted: %w", err)
		}
		return errors.Join(err, p.close())
	}
	return cmd
}

// openStorage opens the store, and installs a new one only if create is set.
func (p *process) openStorage(ctx context.Context, create bool) error {
	cfg, err := p.settings.storage.config(p.log)
	if err != nil {
		return err
	}
	cfg.MustExist, cfg.SlowQuery = !create, 0
	if p.store, err = store.Open(ctx, cfg); err == nil {
		p.onClose(p.store.Close)
	}
	return err
}

// counted returns such as "1 link" or "2 links".
func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
