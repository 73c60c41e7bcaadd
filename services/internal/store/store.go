// Package store connects to the control schema and the shards, on MySQL or
// SQLite, and keeps their tables up to date.
//
// Queries live in the subpackages and are written once for both engines. They
// name tables as "$.table", which stands for the schema in use. Bind VARCHAR
// and TEXT columns as string, and VARBINARY and BLOB columns as []byte: SQLite
// never finds the two equal.
package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// MaxShards is the most shards that an installation can have.
const MaxShards = 256

// Restoring stands for the installation in the identity of a shard that a
// restore has yet to finish.
const Restoring = "restoring"

// Config says where the data is.
type Config struct {
	// Dir holds the SQLite files. With MySQL it holds a Watch's notes, if it exists.
	Dir string
	// MySQL has one DSN for each server, in the order of the recorded map. The
	// first server holds the control schema. The DSN's database name is the
	// prefix of every schema's name.
	MySQL []string
	// Replicas is empty, or has a DSN or "-" for each server in MySQL.
	Replicas []string
	// TLS, if set, is used for each DSN that has no tls parameter.
	TLS *tls.Config
	// Shards is the number to install with. Zero accepts the recorded number,
	// and installs 16 on MySQL and 1 on SQLite.
	Shards int
	// MustExist makes Open fail, and create nothing, where there is no installation.
	MustExist bool
	// SlowQuery is the time from which a query is logged. Zero logs none.
	SlowQuery time.Duration

	Log     *slog.Logger
	Metrics prometheus.Registerer
	// Upgrade, if set, is kept up to date while Open upgrades the data.
	Upgrade *UpgradeStatus

	// Version is for tests of migrations, which install an older one. Zero
	// means SchemaVersion.
	Version int
	// Those tests also replace the schema files and the size of a slice.
	schemaFiles fs.FS
	sliceRows   int
}

// Installation is what all processes of one installation share.
type Installation struct {
	ID string `db:"id"`
	// Secret is the root of every keyed hash. Use Key rather than this.
	Secret []byte `db:"secret"`
}

// Store is the control schema and the shards.
type Store struct {
	Installation Installation

	cfg     Config
	servers []*Server
	control DB
	shards  atomic.Pointer[[]DB]
	watch   atomic.Pointer[Watch] // nil until StartWatch

	queries prometheus.Counter
	slow    prometheus.Counter
}

// Open connects, installs or migrates the schemas, and checks the settings
// against the recorded map. Any number of processes may call it at once.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	if cfg.Shards < 0 || cfg.Shards > MaxShards {
		return nil, fmt.Errorf("--shards must be between 1 and %d", MaxShards)
	}
	cfg.Version = cmp.Or(cfg.Version, SchemaVersion)
	metrics := promauto.With(cfg.Metrics)
	s := &Store{
		cfg:     cfg,
		queries: metrics.NewCounter(prometheus.CounterOpts{Name: "hopline_sql_queries_total", Help: "SQL statements sent."}),
		slow:    metrics.NewCounter(prometheus.CounterOpts{Name: "hopline_sql_slow_queries_total", Help: "SQL statements slower than --slow-query."}),
	}
	connect := s.connectSQLite
	if len(cfg.MySQL) > 0 {
		connect = s.connectMySQL
	}
	if err := connect(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.install(ctx); err != nil {
		return nil, errors.Join(explain(err), s.Close())
	}
	return s, nil
}

// Close closes every connection.
func (s *Store) Close() error {
	var errs []error
	for _, server := range s.servers {
		errs = append(errs, server.close())
	}
	if len(s.cfg.MySQL) == 0 && s.Installation.ID != "" {
		s.keepReserve()
	}
	return errors.Join(errs...)
}

// Log returns the logger that the store was opened with.
func (s *Store) Log() *slog.Logger { return s.cfg.Log }

// Control returns the control schema.
func (s *Store) Control() DB { return s.control }

// Shards returns every shard, by index. Call it for each piece of work rather
// than keep the result, because a shard can move to another server.
func (s *Store) Shards() []DB { return *s.shards.Load() }

// Shard returns the shard with the given index.
func (s *Store) Shard(index int) DB { return s.Shards()[index] }

// Schemas returns the shards, and then the control schema.
func (s *Store) Schemas() []DB { return append(slices.Clone(s.Shards()), s.control) }

// Servers returns the MySQL servers, or the SQLite files, by index.
func (s *Store) Servers() []*Server { return s.servers }

// ShardOn returns the schema that a shard has, or would have, on a server.
func (s *Store) ShardOn(server *Server, index int) DB {
	return s.schema(server, fmt.Sprintf("s%02d", index), index)
}

func (s *Store) schema(server *Server, suffix string, index int) DB {
	db := DB{Index: index, Server: server, store: s}
	if server.mysql {
		db.Schema = server.prefix + "_" + suffix
		db.qualifier = "`" + db.Schema + "`."
	}
	return db
}
