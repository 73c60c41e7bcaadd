package store

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jmoiron/sqlx"
	_ "modernc.org/sqlite" // registers the driver
)

const sqliteConnections = 8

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
	_ = os.Remove(s.reserveFile()) // there is none while the store is open, or new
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

// SQLite needs room for an index file beside each database even to read it, and
// frees that room when it closes. So a closed store keeps it in a reserve file,
// which lets it open on a disk that has filled up.
const reservePerFile = 128 << 10

func (s *Store) reserveFile() string { return filepath.Join(s.cfg.Dir, "reserve") }

// keepReserve takes what room there is.
func (s *Store) keepReserve() {
	_ = os.WriteFile(s.reserveFile(), make([]byte, reservePerFile*len(s.servers)), 0o600)
}
