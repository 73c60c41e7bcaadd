package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
)

const mysqlConnections = 24

var schemaPrefix = regexp.MustCompile(`^[a-z0-9_]{1,48}$`)

func (s *Store) connectMySQL() error {
	if n := len(s.cfg.Replicas); n > 0 && n != len(s.cfg.MySQL) {
		return fmt.Errorf(`--mysql-replicas lists %d servers and --mysql %d; write "-" for a server with no replica`, n, len(s.cfg.MySQL))
	}
	for i, dsn := range s.cfg.MySQL {
		server := &Server{Index: i, mysql: true}
		s.servers = append(s.servers, server)
		if err := s.openPrimary(server, dsn); err != nil {
			return fmt.Errorf("--mysql, entry %d: %w", i+1, err)
		}
		if len(s.cfg.Replicas) == 0 || s.cfg.Replicas[i] == "-" {
			continue
		}
		if err := s.openReplica(server, s.cfg.Replicas[i]); err != nil {
			return fmt.Errorf("--mysql-replicas, entry %d: %w", i+1, err)
		}
	}
	s.control = s.schema(s.servers[0], "control", -1)
	return nil
}

func (s *Store) openPrimary(server *Server, dsn string) error {
	cfg, prefix, err := s.parseDSN(dsn)
	if err != nil {
		return err
	}
	timed, err := mysql.NewConnector(cfg)
	if err != nil {
		return err
	}
	cfg.ReadTimeout = 0
	untimed, err := mysql.NewConnector(cfg)
	if err != nil {
		return err
	}
	server.Name, server.prefix = cfg.Addr, prefix
	server.writer = newPool(sessionConnector{timed, &server.primary}, mysqlConnections)
	server.reader = server.writer
	server.urgent = newPool(sessionConnector{timed, &server.primary}, 1)
	server.untimed = newPool(sessionConnector{untimed, &server.primary}, migrationWorkers)
	server.untimed.SetConnMaxIdleTime(time.Second)
	return nil
}

func (s *Store) openReplica(server *Server, dsn string) error {
	cfg, _, err := s.parseDSN(dsn)
	if err != nil {
		return err
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return err
	}
	sessions := sessionConnector{Connector: connector}
	server.replica = &replica{pool: newPool(sessions, mysqlConnections), probes: newPool(sessions, 1)}
	server.replica.setInUse(true)
	return nil
}

// parseDSN returns settings that have no default schema, and the DSN's database
// name. Its errors never quote the DSN, since a mistyped one can have its
// password anywhere.
func (s *Store) parseDSN(dsn string) (cfg *mysql.Config, prefix string, err error) {
	cfg, err = mysql.ParseDSN(dsn)
	if err != nil || (cfg.Net != "tcp" && cfg.Net != "unix") {
		return nil, "", errors.New("not a DSN of the form user:password@tcp(host:3306)/hopline")
	}
	if prefix = cmp.Or(cfg.DBName, "hopline"); !schemaPrefix.MatchString(prefix) {
		return nil, "", errors.New("the database name must be at most 48 lower-case letters, digits and underscores")
	}
	cfg.DBName = ""
	cfg.InterpolateParams, cfg.RejectReadOnly, cfg.ClientFoundRows, cfg.ParseTime = true, true, false, false
	cfg.MaxAllowedPacket = 0 // asks the server
	cfg.Logger = &mysql.NopLogger{}
	if cfg.TLS == nil && cfg.TLSConfig == "" && s.cfg.TLS != nil {
		cfg.TLS = s.cfg.TLS.Clone()
	}
	// These end a wait on a frozen server where no context does.
	cfg.Timeout = cmp.Or(cfg.Timeout, 3*time.Second)
	cfg.ReadTimeout, cfg.WriteTimeout = cmp.Or(cfg.ReadTimeout, time.Minute), cmp.Or(cfg.WriteTimeout, time.Minute)
	return cfg, prefix, nil
}

func newPool(connector driver.Connector, connections int) *sqlx.DB {
	pool := sqlx.NewDb(sql.OpenDB(connector), "mysql")
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(30 * time.Second)
	pool.SetConnMaxLifetime(4 * time.Minute)
	return pool
}

// sessionConnector sets up each new session with statements, because no DSN
// parameter for the isolation level suits both MySQL and MariaDB.
type sessionConnector struct {
	driver.Connector
	primary *primary // nil for a replica
}

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	session, err := c.prepare(ctx, conn)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return session, nil
}

func (c sessionConnector) prepare(ctx context.Context, conn driver.Conn) (driver.Conn, error) {
	session, ok := conn.(driverConn)
	if !ok {
		return nil, errors.New("the MySQL driver's connections lack a method")
	}
	for _, statement := range []string{
		// READ COMMITTED takes no gap locks, which concurrent inserts deadlock on.
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
		// wait_timeout frees the locks of a process that froze in a transaction.
		"SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1, innodb_lock_wait_timeout = 10, wait_timeout = 60, " +
			"@hopline_session = '" + rand.Text() + "'",
	} {
		if _, err := session.ExecContext(ctx, statement, nil); err != nil {
			return nil, err
		}
	}
	if c.primary == nil {
		return session, nil
	}
	return c.primary.adopt(ctx, session)
}
