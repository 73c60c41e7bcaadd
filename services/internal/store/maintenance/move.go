package maintenance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/hopline/hopline/services/internal/store"
)

const (
	// moveMark is an empty table. Only a schema that has it is ever dropped.
	moveMark = "being_moved"
	// followTime is ample for every process to read a changed map.
	followTime = 2 * time.Second
	// lockWaitTimeout is an error that the store takes for an outage, and that
	// leaves the connection usable.
	lockWaitTimeout = 1205
	ddlAttempts     = 30
)

// MoveShard puts a shard on another MySQL server while it is being read.
//
// It copies the shard, refuses writes to it, copies what changed, and changes
// the map. The new copy takes writes only once the old one is gone, so a
// process with either map reads the truth. Triggers do the refusing: locks
// would end with this process, and would make writers hold every connection.
//
// Whatever interrupts it, calling it again with either server puts things right.
func MoveShard(ctx context.Context, s *store.Store, index, server int, log *slog.Logger) error {
	switch {
	case !onMySQL(s.Control()):
		return errors.New("only a shard on MySQL can be moved; to leave SQLite, use backup and restore")
	case index < 0 || index >= len(s.Shards()):
		return fmt.Errorf("there is no shard %d: they are numbered 0 to %d", index, len(s.Shards())-1)
	case server < 0 || server >= len(s.Servers()):
		return fmt.Errorf("there is no server %d: --mysql lists %d", server+1, len(s.Servers()))
	}
	return aloneMoving(ctx, s, func() error {
		if err := settle(ctx, s, index); err != nil {
			return err
		}
		from, to := s.Shard(index), s.ShardOn(s.Servers()[server], index)
		if from.Server == to.Server {
			return nil
		}
		err := transfer(ctx, s, from, to, log)
		if settleErr := settle(context.WithoutCancel(ctx), s, index); settleErr != nil {
			return errors.Join(err, fmt.Errorf("run this command again, since the shard may still refuse writes: %w", settleErr))
		}
		return err
	})
}

func transfer(ctx context.Context, s *store.Store, from, to store.DB, log *slog.Logger) error {
	tables, err := prepareCopy(ctx, from, to)
	if err != nil {
		return err
	}
	log.Info("copying the shard", "from", from.Server.Name, "to", to.Server.Name)
	if _, err := mirror(ctx, from, to, tables); err != nil {
		return err
	}
	log.Info("pausing writes to the shard")
	if err := blockWrites(ctx, from, tables); err != nil {
		return err
	}
	changed, err := mirror(ctx, from, to, tables)
	if err != nil {
		return err
	}
	if err := blockWrites(ctx, to, tables); err != nil {
		return err
	}
	if err := mark(ctx, from); err != nil {
		return err
	}
	log.Info("changing the map", "rows_changed_meanwhile", changed)
	err = s.Change(ctx, func(tx store.DB) error {
		_, err := tx.Exec(ctx, "UPDATE $.shards SET server = ? WHERE shard = ?", to.Server.Index, to.Index)
		return err
	})
	time.Sleep(followTime) // also after an error, which may have followed the commit
	return err
}

// prepareCopy creates the new schema, and returns the tables to fill.
func prepareCopy(ctx context.Context, from, to store.DB) ([]table, error) {
	if existing, err := allTables(ctx, to); err != nil {
		return nil, err
	} else if len(existing) > 0 {
		return nil, fmt.Errorf("%s already has a schema %s: is it the same server as %s?", to.Server.Name, to.Schema, from.Server.Name)
	}
	if _, err := to.Exec(ctx, "CREATE DATABASE IF NOT EXISTS `"+to.Schema+"` CHARACTER SET binary"); err != nil {
		return nil, err
	}
	if err := mark(ctx, to); err != nil {
		return nil, err
	}
	if err := (store.Migration{Schemas: []store.DB{to}, Version: store.SchemaVersion, Empty: true}).Run(ctx); err != nil {
		return nil, err
	}
	return allTables(ctx, from)
}

func mark(ctx context.Context, db store.DB) error {
	return ddl(ctx, db, "CREATE TABLE IF NOT EXISTS $."+moveMark+" (id INT NOT NULL, PRIMARY KEY (id))")
}

// settle leaves the shard only where the map says, and open to writes.
func settle(ctx context.Context, s *store.Store, index int) error {
	// An empty change waits for one whose commit may still be on its way.
	if err := s.Change(ctx, func(store.DB) error { return nil }); err != nil {
		return err
	}
	if err := s.ReloadMap(ctx); err != nil {
		return err
	}
	home := s.Shard(index)
	// First, in case two entries of --mysql are one server.
	if err := ddl(ctx, home, "DROP TABLE IF EXISTS $."+moveMark); err != nil {
		return err
	}
	var errs []error
	for _, server := range s.Servers() {
		if server != home.Server {
			errs = append(errs, dropIfMarked(ctx, s.ShardOn(server, index)))
		}
	}
	return errors.Join(append(errs, allowWrites(ctx, home))...)
}

func dropIfMarked(ctx context.Context, db store.DB) error {
	var marked bool
	err := db.Get(ctx, &marked, "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?", db.Schema, moveMark)
	if err != nil {
		return fmt.Errorf("%s: %w", db.Server.Name, err)
	}
	if !marked {
		return nil
	}
	return ddl(ctx, db, "DROP DATABASE `"+db.Schema+"`")
}

// blockWrites returns once no write to the tables is under way or can begin.
func blockWrites(ctx context.Context, db store.DB, tables []table) error {
	for _, t := range tables {
		for _, event := range []string{"INSERT", "UPDATE", "DELETE"} {
			err := ddl(ctx, db, fmt.Sprintf(`CREATE TRIGGER $.%s_%s_%s BEFORE %[3]s ON $.%[2]s FOR EACH ROW
				SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = %[4]d, MESSAGE_TEXT = 'the shard is being moved'`,
				moveMark, t.name, event, lockWaitTimeout))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func allowWrites(ctx context.Context, db store.DB) error {
	var triggers []string
	err := db.Select(ctx, &triggers, "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = ? AND trigger_name LIKE ?",
		db.Schema, moveMark+"%")
	for _, trigger := range triggers {
		err = errors.Join(err, ddl(ctx, db, "DROP TRIGGER IF EXISTS $.`"+trigger+"`"))
	}
	return err
}

// ddl waits for a table only a second at a time, because readers queue behind
// a statement that waits.
func ddl(ctx context.Context, db store.DB, statement string) error {
	for attempt := 1; ; attempt++ {
		err := db.Tx(ctx, func(session store.DB) error {
			if _, err := session.Exec(ctx, "SET SESSION lock_wait_timeout = 1"); err != nil {
				return err
			}
			_, err := session.Exec(ctx, statement)
			return err
		})
		refusal, ok := errors.AsType[*mysql.MySQLError](err)
		switch {
		case err == nil:
			return nil
		case !ok || refusal.Number != lockWaitTimeout:
			return fmt.Errorf("%s: %w", db, err)
		case attempt == ddlAttempts:
			return fmt.Errorf("a long transaction holds %s", db)
		}
		time.Sleep(time.Second)
	}
}
