package server

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/store"
)

// DefaultDataDir is the default of --data.
const DefaultDataDir = "./hopline-data"

type storageSettings struct {
	data            string
	mysql, replicas List
	mysqlCA         string
	shards          int
	slowQuery       time.Duration
}

func (s *storageSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.data, "data", DefaultDataDir, "`folder` for SQLite files, the spool and filter snapshots")
	flags.Var(&s.mysql, "mysql", "MySQL servers, each as user:password@tcp(host:3306)/hopline, always in the same order")
	flags.Var(&s.replicas, "mysql-replicas", `a read replica, or "-", for each of --mysql`)
	flags.StringVar(&s.mysqlCA, "mysql-ca", "", "PEM `file` of the authority that signed the MySQL servers' certificates; turns TLS on")
	flags.IntVar(&s.shards, "shards", 0, "shards of a new installation (default 16 on MySQL, 1 on SQLite)")
	flags.DurationVar(&s.slowQuery, "slow-query", 500*time.Millisecond, "log SQL statements that take this long; 0 for none")
}

func (s *storageSettings) config(log *slog.Logger) (store.Config, error) {
	if s.mysqlCA != "" && len(s.mysql) == 0 {
		return store.Config{}, errors.New("--mysql-ca needs --mysql")
	}
	secure, err := tlsWithCA("--mysql-ca", s.mysqlCA)
	return store.Config{Dir: s.data, MySQL: s.mysql, Replicas: s.replicas, TLS: secure, Shards: s.shards, SlowQuery: s.slowQuery, Log: log}, err
}

// OpenStore opens the store for an operator's command, and installs a new one
// only if create is set. It is closed with the process.
func (p *Process) OpenStore(ctx context.Context, create bool) (*store.Store, error) {
	cfg, err := p.settings.storage.config(p.log)
	if err != nil {
		return nil, err
	}
	cfg.MustExist, cfg.SlowQuery = !create, 0
	if p.store, err = store.Open(ctx, cfg); err != nil {
		return nil, err
	}
	p.OnClose(p.store.Close)
	return p.store, nil
}
