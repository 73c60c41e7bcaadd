package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // registers the driver
)

// Server is one MySQL server or one SQLite file. The schemas on a server share
// its connections, and one transaction can span them.
type Server struct {
	Index int
	// Name identifies the server in messages. It holds no secret.
	Name string

	mysql  bool
	prefix string // of its MySQL schemas
	// On MySQL, writer and reader are one pool. SQLite allows one writer at a
	// time, so writes queue for a single connection instead of polling a lock.
	writer, reader *sqlx.DB
	urgent         *sqlx.DB // see DB.Urgent
	untimed        *sqlx.DB // for migrations on MySQL, where an index can take hours
	replica        *sqlx.DB // nil if there is none
}

func (s *Server) close() error {
	var errs []error
	for _, pool := range []*sqlx.DB{s.replica, s.untimed, s.urgent, s.reader, s.writer} {
		if pool != nil {
			errs = append(errs, pool.Close())
		}
	}
	return errors.Join(errs...)
}

const (
	mysqlConnections  = 24
	sqliteConnections = 8
)

func (s *Store) connectSQLite() error {
	if len(s.cfg.Replicas) > 0 {
		return errors.New("--mysql-replicas needs --mysql")
	}
	if _, err := os.Stat(filepath.Join(s.cfg.Dir, "control.db")); err != nil && s.cfg.MustExist {
		return fmt.Errorf("there is no installation in %s (check --data): %w", s.cfg.Dir, err)
	}
	if err := os.MkdirAll(s.cfg.Dir, 0o700); err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	server, err := s.addSQLite("control.db")
	if err != nil {
		return err
	}
	s.control = s.schema(server, "control", -1)
	return nil
}

func (s *Store) addSQLite(name string) (*Server, error) {
	path, err := filepath.Abs(filepath.Join(s.cfg.Dir, name))
	if err != nil {
		return nil, err
	}
	// A Windows path needs the leading slash that other paths already have.
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	dsn := file.String() + "?_pragma=busy_timeout(15000)"
	server := &Server{Index: len(s.servers), Name: name}
	s.servers = append(s.servers, server)
	// synchronous=FULL, because NORMAL can lose acknowledged links in a power cut.
	const writing = "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=cache_size(-32768)&_pragma=wal_autocheckpoint(8000)&_pragma=journal_size_limit(67108864)&_pragma=temp_store(MEMORY)"
	if server.writer, err = sqlx.Open("sqlite", dsn+writing); err != nil {
		return nil, err
	}
	server.writer.SetMaxOpenConns(1)
	if server.reader, err = sqlx.Open("sqlite", dsn+"&_pragma=query_only(1)"); err != nil {
		return nil, err
	}
	server.reader.SetMaxOpenConns(sqliteConnections)
	server.reader.SetMaxIdleConns(sqliteConnections)
	if server.urgent, err = sqlx.Open("sqlite", dsn+"&_pragma=query_only(1)"); err != nil {
		return nil, err
	}
	server.urgent.SetMaxOpenConns(1)
	return server, nil
}

var schemaPrefix = regexp.MustCompile(`^[a-z0-9_]{1,48}$`)

func (s *Store) connectMySQL() error {
	if n := len(s.cfg.Replicas); n > 0 && n != len(s.cfg.MySQL) {
		return fmt.Errorf(`--mysql-replicas lists %d servers and --mysql %d; write "-" for a server with no replica`, n, len(s.cfg.MySQL))
	}
	for i, dsn := range s.cfg.MySQL {
		pool, cfg, err := s.openMySQL(dsn, time.Minute)
		if err != nil {
			return fmt.Errorf("--mysql, entry %d: %w", i+1, err)
		}
		server := &Server{Index: i, Name: cfg.Addr, mysql: true, prefix: cfg.DBName, writer: pool, reader: pool}
		s.servers = append(s.servers, server)
		if server.urgent, _, err = s.openMySQL(dsn, time.Minute); err != nil {
			return err
		}
		server.urgent.SetMaxOpenConns(1)
		if server.untimed, _, err = s.openMySQL(dsn, 0); err != nil {
			return err
		}
		server.untimed.SetConnMaxIdleTime(time.Second)
		if len(s.cfg.Replicas) > 0 && s.cfg.Replicas[i] != "-" {
			if server.replica, _, err = s.openMySQL(s.cfg.Replicas[i], time.Minute); err != nil {
				return fmt.Errorf("--mysql-replicas, entry %d: %w", i+1, err)
			}
		}
	}
	s.control = s.schema(s.servers[0], "control", -1)
	return nil
}

// openMySQL returns a pool that has no default schema, and the parsed DSN,
// whose DBName is the prefix. Its errors never quote the DSN, since a mistyped
// one can have its password anywhere.
func (s *Store) openMySQL(dsn string, readTimeout time.Duration) (*sqlx.DB, *mysql.Config, error) {
	given, err := mysql.ParseDSN(dsn)
	if err != nil || (given.Net != "tcp" && given.Net != "unix") {
		return nil, nil, errors.New("not a DSN of the form user:password@tcp(host:3306)/hopline")
	}
	if given.DBName == "" {
		given.DBName = "hopline"
	}
	if !schemaPrefix.MatchString(given.DBName) {
		return nil, nil, errors.New("the database name must be at most 48 lower-case letters, digits and underscores")
	}
	cfg := given.Clone()
	cfg.DBName = ""
	cfg.InterpolateParams, cfg.RejectReadOnly, cfg.ClientFoundRows, cfg.ParseTime = true, true, false, false
	cfg.MaxAllowedPacket = 0 // asks the server
	cfg.Logger = &mysql.NopLogger{}
	if cfg.TLS == nil && cfg.TLSConfig == "" && s.cfg.TLS != nil {
		cfg.TLS = s.cfg.TLS.Clone()
	}
	// Commit ignores its context, so only these end a wait on a frozen server.
	cfg.Timeout, cfg.WriteTimeout = cmp.Or(cfg.Timeout, 3*time.Second), cmp.Or(cfg.WriteTimeout, time.Minute)
	if cfg.ReadTimeout == 0 || readTimeout == 0 {
		cfg.ReadTimeout = readTimeout
	}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return nil, nil, err
	}
	pool := sqlx.NewDb(sql.OpenDB(sessionConnector{connector}), "mysql")
	pool.SetMaxOpenConns(mysqlConnections)
	pool.SetMaxIdleConns(mysqlConnections)
	pool.SetConnMaxIdleTime(30 * time.Second)
	pool.SetConnMaxLifetime(4 * time.Minute)
	return pool, given, nil
}

// sessionConnector sets up each new session with statements, because no DSN
// parameter for the isolation level suits both MySQL and MariaDB.
type sessionConnector struct{ driver.Connector }

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	execer, ok := conn.(driver.ExecerContext)
	if !ok {
		return nil, errors.Join(errors.New("the MySQL driver cannot run statements directly"), conn.Close())
	}
	for _, statement := range []string{
		// READ COMMITTED takes no gap locks, which concurrent inserts deadlock on.
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
		// wait_timeout frees the locks of a process that froze in a transaction.
		"SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1, innodb_lock_wait_timeout = 10, wait_timeout = 60",
	} {
		if _, err := execer.ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}
