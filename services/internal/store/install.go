package store

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

// install makes the schemas ready. A process that finds them ready takes no
// lock, and starts even while a server other than the first is down.
func (s *Store) install(ctx context.Context) error {
	if err := s.control.Server.writer.PingContext(ctx); err != nil {
		return fmt.Errorf("cannot open the database %s: %w", s.control.Server.Name, err)
	}
	if _, err := s.Version(ctx); err != nil && s.cfg.MustExist {
		return fmt.Errorf("there is no installation on %s (check --mysql or --data): %w", s.control.Server.Name, err)
	}
	if s.readyVersion(ctx) < s.cfg.Version {
		if err := s.locked(ctx, func() error { return s.prepare(ctx) }); err != nil {
			return err
		}
	}
	if _, err := s.control.schemaVersion(ctx); err != nil {
		return err
	}
	if err := s.load(ctx); err != nil {
		return err
	}
	outdated, err := s.verify(ctx)
	if err != nil || !outdated {
		return err
	}
	// A shard has been put back to what it was before an upgrade.
	return s.locked(ctx, func() error { return s.upgrade(ctx) })
}

// readyVersion returns the version that every schema has reached, or zero if
// there is no installation yet.
func (s *Store) readyVersion(ctx context.Context) (version int) {
	_ = s.control.Get(ctx, &version, "SELECT ready FROM $.installation") // the table may not exist
	return version
}

func (s *Store) markReady(ctx context.Context) error {
	_, err := s.control.Exec(ctx, "UPDATE $.installation SET ready = ? WHERE ready < ?", s.cfg.Version, s.cfg.Version)
	return err
}

// locked runs fn while no other process migrates. On SQLite, transactions see
// to that.
func (s *Store) locked(ctx context.Context, fn func() error) error {
	if !s.control.Server.mysql {
		return fn()
	}
	conn, err := s.control.Server.writer.Connx(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// The lock goes with its connection, which is idle while fn runs.
	if _, err := conn.ExecContext(ctx, "SET SESSION wait_timeout = 86400"); err != nil {
		return err
	}
	for held := false; !held; {
		if err := conn.GetContext(ctx, &held, "SELECT GET_LOCK(?, 5)", s.control.Schema); err != nil {
			return fmt.Errorf("waiting for another process to migrate: %w", err)
		}
	}
	err = fn()
	_, released := conn.ExecContext(context.WithoutCancel(ctx), "SET @released = RELEASE_LOCK(?), SESSION wait_timeout = 60", s.control.Schema)
	return errors.Join(err, released)
}

// prepare makes a new installation, or upgrades an older one.
func (s *Store) prepare(ctx context.Context) error {
	if err := s.refuseStrays(ctx); err != nil {
		return err
	}
	// Version 1 has the installation's row, and its steps change nothing that exists.
	if s.readyVersion(ctx) == 0 {
		if err := (Migration{Schemas: []DB{s.control}, Version: 1, Empty: true}).Run(ctx); err != nil {
			return err
		}
	}
	if err := s.control.Tx(ctx, func(tx DB) error { return s.record(ctx, tx) }); err != nil {
		return err
	}
	var ready int
	if err := s.control.Get(ctx, &ready, "SELECT ready FROM $.installation"); err != nil || ready >= s.cfg.Version {
		return err
	}
	if ready > 0 {
		return s.upgrade(ctx)
	}
	if err := s.load(ctx); err != nil {
		return err
	}
	if err := (Migration{Schemas: s.Schemas(), Version: s.cfg.Version, Empty: true}).Run(ctx); err != nil {
		return err
	}
	if err := eachSchema(s.Shards(), func(shard DB) error { return s.recordShard(ctx, shard) }); err != nil {
		return err
	}
	return s.markReady(ctx)
}

// refuseStrays stops a second installation from being made over the shards of
// a first, which servers listed in the wrong order would cause.
func (s *Store) refuseStrays(ctx context.Context) error {
	if !s.control.Server.mysql {
		return nil
	}
	for _, server := range s.servers {
		var schemas []string
		err := s.schema(server, "control", -1).Select(ctx, &schemas,
			"SELECT schema_name FROM information_schema.schemata WHERE schema_name REGEXP ? ORDER BY 1", "^"+server.prefix+"_(control|s[0-9]+)$")
		switch {
		case err != nil:
			return fmt.Errorf("cannot open the database %s: %w", server.Name, err)
		case len(schemas) == 0:
		case server.Index == 0 && schemas[0] == s.control.Schema:
			return nil
		default:
			return fmt.Errorf("--mysql: %s holds %s, but the first server, %s, has no control schema: list the servers in their original order",
				server.Name, schemas[0], s.control.Server.Name)
		}
	}
	return nil
}

// record writes the identity and the shard map of a new installation.
func (s *Store) record(ctx context.Context, tx DB) error {
	var installed int
	if err := tx.Get(ctx, &installed, "SELECT COUNT(*) FROM $.installation"); err != nil || installed > 0 {
		return err
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	id := strings.ToLower(rand.Text()[:12])
	if _, err := tx.Exec(ctx, "INSERT INTO $.installation (id, secret, version, ready) VALUES (?, ?, 1, 0)", id, secret); err != nil {
		return err
	}
	shards := s.cfg.Shards
	if shards == 0 && tx.Server.mysql {
		shards = 16
	}
	var rows []any
	for shard := range max(shards, 1) {
		rows = append(rows, shard, shard%len(s.servers))
	}
	_, err := tx.Insert(ctx, "shards", "shard, server", rows, "")
	return err
}

func (s *Store) recordShard(ctx context.Context, shard DB) error {
	return shard.Tx(ctx, func(tx DB) error {
		_, err := tx.Insert(ctx, "shard_identity", "shard, installation", []any{shard.Index, s.Installation.ID}, tx.KeepExisting("shard"))
		if err != nil {
			return err
		}
		epoch := NewEpoch()
		_, err = tx.Insert(ctx, "log_heads", "log, epoch, position", []any{"edits", epoch, 0, "routes", epoch, 0}, tx.KeepExisting("log"))
		return err
	})
}

// NewEpoch returns a random, positive epoch for a shard's change log.
func NewEpoch() int64 {
	var b [8]byte
	rand.Read(b[:])
	return int64(binary.LittleEndian.Uint64(b[:])>>1) | 1
}

func (s *Store) load(ctx context.Context) error {
	if err := s.control.Get(ctx, &s.Installation, "SELECT id, secret FROM $.installation"); err != nil {
		return err
	}
	return s.ReloadMap(ctx)
}

// ReloadMap reads the recorded placement of shards again. The directory calls
// it after every Change.
func (s *Store) ReloadMap(ctx context.Context) error {
	var placed []int
	if err := s.control.Select(ctx, &placed, "SELECT server FROM $.shards ORDER BY shard"); err != nil {
		return err
	}
	if s.cfg.Shards != 0 && s.cfg.Shards != len(placed) {
		return fmt.Errorf("--shards is %d, but this installation has %d; only backup and restore can change that", s.cfg.Shards, len(placed))
	}
	shards := make([]DB, len(placed))
	for index, position := range placed {
		server, err := s.serverOf(index, position)
		if err != nil {
			return err
		}
		shards[index] = s.ShardOn(server, index)
	}
	s.shards.Store(&shards)
	return nil
}

func (s *Store) serverOf(shard, position int) (*Server, error) {
	switch {
	case s.control.Server.mysql && position >= len(s.servers):
		return nil, fmt.Errorf("--mysql lists %d servers, but the recorded map puts shard %d on server number %d", len(s.servers), shard, position+1)
	case s.control.Server.mysql:
		return s.servers[position], nil
	case shard+1 < len(s.servers):
		return s.servers[shard+1], nil
	}
	return s.addSQLite(fmt.Sprintf("shard-%02d.db", shard))
}

// verify checks that every shard which can be reached is where the map says,
// and reports whether one has yet to be upgraded.
func (s *Store) verify(ctx context.Context) (outdated bool, err error) {
	down := map[*Server]bool{}
	for _, shard := range s.Shards() {
		if down[shard.Server] {
			continue
		}
		current, err := s.verifyShard(ctx, shard)
		if shard.Server.mysql && problem.Is(err, problem.Unavailable) && !isMySQL(err, mysqlUnknownSchema, mysqlUnknownTable) {
			down[shard.Server] = true
			s.cfg.Log.Warn("starting while a database server does not answer", "server", shard.Server.Name, "error", err)
			continue
		}
		if err != nil {
			return false, err
		}
		outdated = outdated || !current
	}
	return outdated, nil
}

// verifyShard also reports whether the shard is up to date.
func (s *Store) verifyShard(ctx context.Context, shard DB) (current bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var owner string
	err = shard.Get(ctx, &owner, "SELECT installation FROM $.shard_identity WHERE shard = ?", shard.Index)
	switch {
	case err != nil:
		return false, fmt.Errorf("the recorded map puts %s, where it cannot be used (check --mysql or --data): %w", shard, err)
	case owner == Restoring:
		return false, fmt.Errorf("a restore into %s was interrupted: remove what it wrote and restore again", shard.Server.Name)
	case owner != s.Installation.ID:
		return false, fmt.Errorf("%s belongs to another installation: check --mysql or --data", shard)
	}
	// The first release kept no progress, and noted a version once it was finished.
	if version, err := shard.schemaVersion(ctx); err != nil || version < s.cfg.Version || version == 1 {
		return version >= s.cfg.Version, err
	}
	err = shard.Get(ctx, &current, "SELECT COUNT(*) = 0 FROM $.migration_progress")
	return current, err
}
