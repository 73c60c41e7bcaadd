package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/maintenance"
)

// DefaultDataDir is the default of --data.
const DefaultDataDir = "./hopline-data"

type storageSettings struct {
	data            string
	mysql, replicas dsnList
	mysqlCA         string
	mysqlVerify     string
	shards          int
	slowQuery       time.Duration
}

func (s *storageSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.data, "data", DefaultDataDir, "`folder` for SQLite files, the spool and filter snapshots")
	flags.Var(&s.mysql, "mysql", "MySQL servers, each as user:password@tcp(host:3306)/hopline, always in the same order")
	flags.Var(&s.replicas, "mysql-replicas", `a read replica, or "-", for each of --mysql`)
	flags.StringVar(&s.mysqlCA, "mysql-ca", "", "PEM `file` of the authority that signed the MySQL servers' certificates; turns TLS on")
	flags.StringVar(&s.mysqlVerify, "mysql-verify", "host", "what --mysql-ca checks: the authority and the host, or with \"ca\" the authority alone")
	flags.IntVar(&s.shards, "shards", 0, "shards of a new installation (default 16 on MySQL, 1 on SQLite)")
	flags.DurationVar(&s.slowQuery, "slow-query", 500*time.Millisecond, "log SQL statements that take this long; 0 for none")
}

func (s *storageSettings) config(log *slog.Logger) (store.Config, error) {
	secure, err := s.loadTLS()
	return store.Config{Dir: s.data, MySQL: s.mysql, Replicas: s.replicas, TLS: secure, Shards: s.shards, SlowQuery: s.slowQuery, Log: log}, err
}

func (s *storageSettings) loadTLS() (*tls.Config, error) {
	anyHost := s.mysqlVerify == "ca"
	switch {
	case s.mysqlCA != "" && len(s.mysql) == 0:
		return nil, errors.New("--mysql-ca needs --mysql")
	case !anyHost && s.mysqlVerify != "host":
		return nil, errors.New("--mysql-verify must be host or ca")
	case anyHost && s.mysqlCA == "":
		return nil, errors.New("--mysql-verify ca needs --mysql-ca")
	}
	config, err := tlsWithCA("--mysql-ca", s.mysqlCA)
	if err != nil || !anyHost {
		return config, err
	}
	// crypto/tls checks the chain and the host together, or neither.
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
	return config, nil
}

// dsnList is a List whose values may hold commas, as a password can.
type dsnList List

func (l *dsnList) String() string    { return (*List)(l).String() }
func (l *dsnList) Type() string      { return (*List)(l).Type() }
func (l *dsnList) Values() *[]string { return (*List)(l).Values() }

// wholeDSN matches text that ends in an address and a database name, or stands for no server.
var wholeDSN = regexp.MustCompile(`^-?$|((^|@)(tcp|unix)(\(.*\))?|@)/[^/@]*$`)

// Set splits text at the commas that follow a whole DSN.
func (l *dsnList) Set(text string) error {
	parts := strings.Split(Unquote(text), ",")
	start := 0
	for i := range parts {
		dsn := strings.TrimSpace(strings.Join(parts[start:i+1], ","))
		if i < len(parts)-1 && !wholeDSN.MatchString(dsn) {
			continue
		}
		if start = i + 1; dsn != "" {
			*l = append(*l, dsn)
		}
	}
	return nil
}

// wireWatch comes last, so that a process can start on a server that is held.
func (p *Process) wireWatch(ctx context.Context) error {
	p.add(stageWorkers, "database watch", p.store.StartWatch(ctx).Run)
	return nil
}

// storeReady says whether the roles other than redirect can do their work. A
// console stays ready while another server is held, since its status page says why.
func (p *Process) storeReady(ctx context.Context) error {
	if err := p.store.WentBack(); err != nil && !p.settings.roles.console {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := p.store.Version(ctx); err != nil {
		return fmt.Errorf("the control schema: %w", err)
	}
	return nil
}

// replayAfterLoss runs the consumer, and starts it anew after each recovery. The
// time of the last loss names its group, so a new group reads the whole topic
// again, which brings back the clicks that the data lacks.
func (p *Process) replayAfterLoss(consume func(ctx context.Context, lossAt int64) error) func(context.Context) error {
	once := func(ctx context.Context) error {
		ctx, cancel := p.store.UntilRecovery(ctx)
		defer cancel()
		lossAt, err := maintenance.LastLoss(ctx, p.store)
		if err == nil {
			return consume(ctx, lossAt)
		}
		if !problem.Is(err, problem.Unavailable) {
			return err
		}
		wait.For(ctx, time.Second)
		return nil
	}
	return func(ctx context.Context) error {
		for ctx.Err() == nil {
			if err := once(ctx); err != nil {
				return err
			}
		}
		return nil
	}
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
