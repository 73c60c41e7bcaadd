package main

import (
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/store"
)

const defaultDataDir = "./hopline-data"

// storageSettings are shared by serve and by the commands that open the store.
type storageSettings struct {
	data            string
	mysql, replicas list
	mysqlCA         string
	shards          int
	slowQuery       time.Duration
}

func (s *storageSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.data, "data", defaultDataDir, "`folder` for SQLite files, the spool and filter snapshots")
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
