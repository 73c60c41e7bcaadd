package store

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A schema lists a version in migrations as soon as it begins on it, which
// keeps older programs from starting, and has a row in migration_progress until
// it has finished.
var migrationTables = []string{
	"CREATE TABLE IF NOT EXISTS $.migrations (version BIGINT NOT NULL, PRIMARY KEY (version))",
	`CREATE TABLE IF NOT EXISTS $.migration_progress (
		version BIGINT NOT NULL, finished_step VARCHAR(255) NOT NULL, slice_end BLOB, PRIMARY KEY (version))`,
}

// progress is how far a schema has come with one version.
type progress struct {
	FinishedStep string `db:"finished_step"`
	// SliceEnd is the last key that the next step has filled, if it is a backfill.
	SliceEnd []byte `db:"slice_end"`
}

// migrationWorkers is how many shards are migrated at a time.
const migrationWorkers = 8

// Migration brings schemas to a version. It can be stopped at any point, and
// run again.
type Migration struct {
	Schemas []DB
	Version int
	// Empty says that the schemas have no rows, so that backfills are left out.
	Empty bool
}

// Run refuses a schema that a newer program wrote.
func (m Migration) Run(ctx context.Context) error {
	if err := eachSchema(m.Schemas, func(db DB) error { return db.createSchema(ctx) }); err != nil {
		return err
	}
	for version := 1; version <= m.Version; version++ {
		if err := m.apply(ctx, version); err != nil {
			return err
		}
	}
	return nil
}

func eachSchema(schemas []DB, fn func(DB) error) error {
	var group errgroup.Group
	group.SetLimit(migrationWorkers)
	for _, db := range schemas {
		group.Go(func() error {
			if err := fn(db); err != nil {
				return fmt.Errorf("%s: %w", db, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (db DB) createSchema(ctx context.Context) error {
	if db.Server.mysql {
		// In a binary schema VARCHAR and TEXT hold any bytes and compare exactly.
		if _, err := db.Exec(ctx, "CREATE DATABASE IF NOT EXISTS `"+db.Schema+"` CHARACTER SET binary"); err != nil {
			return err
		}
	}
	for _, statement := range migrationTables {
		if err := db.execAll(ctx, db.translate(statement)); err != nil {
			return err
		}
	}
	_, err := db.schemaVersion(ctx)
	return err
}

// schemaVersion returns the latest version that the schema has begun on.
func (db DB) schemaVersion(ctx context.Context) (version int, err error) {
	if err := db.Get(ctx, &version, "SELECT COALESCE(MAX(version), 0) FROM $.migrations"); err != nil {
		return 0, err
	}
	if version > SchemaVersion {
		return 0, fmt.Errorf("the data on %s was written by a newer Hopline (schema version %d; this program knows %d): upgrade this program",
			db.Server.Name, version, SchemaVersion)
	}
	return version, nil
}

func (m Migration) apply(ctx context.Context, version int) error {
	var schema fs.FS = schemaFiles
	if other := m.Schemas[0].store.cfg.schemaFiles; other != nil {
		schema = other
	}
	files, err := stepFiles(schema, version)
	if err != nil {
		return err
	}
	if err := eachSchema(m.Schemas, func(db DB) error { return db.beginVersion(ctx, version) }); err != nil {
		return err
	}
	run := create
	if !m.Empty {
		cfg := m.Schemas[0].store.cfg
		status := cmp.Or(cfg.Upgrade, new(UpgradeStatus))
		defer status.report(cfg.Log, files)()
		run = func(ctx context.Context, schemas []DB, version int, steps []step) error {
			return change(ctx, schemas, version, steps, status)
		}
	}
	for _, file := range files {
		schemas := slices.DeleteFunc(slices.Clone(m.Schemas), func(db DB) bool { return file.control != (db.Index < 0) })
		if err := run(ctx, schemas, version, file.steps); err != nil {
			return err
		}
	}
	return eachSchema(m.Schemas, func(db DB) error {
		_, err := db.Exec(ctx, "DELETE FROM $.migration_progress WHERE version = ?", version)
		return err
	})
}

func (db DB) beginVersion(ctx context.Context, version int) error {
	return db.Tx(ctx, func(tx DB) error {
		added, err := tx.Insert(ctx, "migrations", "version", []any{version}, tx.KeepExisting("version"))
		if err != nil || added == 0 {
			return err
		}
		_, err = tx.Insert(ctx, "migration_progress", "version, finished_step", []any{version, ""}, "")
		return err
	})
}

// progress reads how far the schema has come. A version that it has finished is
// past every step.
func (db DB) progress(ctx context.Context, version int, lock string) (at progress, err error) {
	err = db.Get(ctx, &at, "SELECT finished_step, slice_end FROM $.migration_progress WHERE version = ?"+lock, version)
	if IsMissing(err) {
		return progress{FinishedStep: "~"}, nil
	}
	return at, err
}

// create runs steps on schemas that have no rows, each at its own pace.
func create(ctx context.Context, schemas []DB, version int, steps []step) error {
	steps = slices.DeleteFunc(slices.Clone(steps), step.isBackfill)
	run := func(db DB) error {
		for _, s := range steps {
			if err := db.runWhole(ctx, version, s); err != nil {
				return err
			}
		}
		return nil
	}
	return eachSchema(schemas, func(db DB) error {
		if db.Server.mysql {
			return run(db)
		}
		return db.Tx(ctx, run) // spares a sync for each step
	})
}

// change takes all schemas through a step before the next, so that one status describes them.
func change(ctx context.Context, schemas []DB, version int, steps []step, status *UpgradeStatus) error {
	for _, s := range steps {
		status.begin(s)
		if s.isBackfill() && len(schemas) > 0 {
			if err := backfill(ctx, schemas, version, s, status); err != nil {
				return err
			}
			continue
		}
		err := eachSchema(schemas, func(db DB) error {
			return db.sortingOnDisk(ctx, s, func() error { return db.runWhole(ctx, version, s) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func backfill(ctx context.Context, schemas []DB, version int, s step, status *UpgradeStatus) error {
	w, err := schemas[0].store.parseWalk(s.statement)
	if err != nil {
		return err
	}
	if err := status.measure(ctx, schemas, version, s, w.table); err != nil {
		return err
	}
	return eachSchema(schemas, func(db DB) error {
		return db.runStep(ctx, version, s, func(tx DB, after []byte) ([]byte, error) {
			end, err := w.fill(ctx, tx, after)
			if end != nil {
				status.advance(w.rows)
			}
			return end, err
		})
	})
}

// sortingOnDisk makes SQLite sort a new index in files beside the database. In
// memory that would take room for every row of the table.
func (db DB) sortingOnDisk(ctx context.Context, s step, run func() error) error {
	if db.Server.mysql || !s.addsIndex() {
		return run()
	}
	// The writer is one connection, so these hold for its transaction.
	dir := strings.ReplaceAll(db.store.cfg.Dir, "'", "''")
	if err := db.execAll(ctx, []string{"PRAGMA temp_store = FILE", "PRAGMA temp_store_directory = '" + dir + "'"}); err != nil {
		return err
	}
	if err := run(); err != nil {
		return err
	}
	return db.execAll(ctx, []string{"PRAGMA temp_store = MEMORY"})
}

// runStep repeats one transaction, which does a piece of the step and notes
// that it has, until the step is finished. advance does the piece that follows
// a key, and returns its own last key, or nil after the last piece.
func (db DB) runStep(ctx context.Context, version int, s step, advance func(tx DB, after []byte) ([]byte, error)) error {
	db.untimed = true
	for finished := false; !finished; {
		err := db.Tx(ctx, func(tx DB) error {
			at, err := tx.progress(ctx, version, tx.ForUpdate())
			if finished = at.FinishedStep >= s.id; finished || err != nil {
				return err
			}
			if at.SliceEnd, err = advance(tx, at.SliceEnd); err != nil {
				return err
			}
			if finished = at.SliceEnd == nil; finished {
				at.FinishedStep = s.id
			}
			_, err = tx.Exec(ctx, "UPDATE $.migration_progress SET finished_step = ?, slice_end = ? WHERE version = ?", at.FinishedStep, at.SliceEnd, version)
			return err
		})
		if err != nil {
			return fmt.Errorf("migration %s: %w", s.id, err)
		}
	}
	return nil
}

// runWhole runs a step that is not a backfill.
func (db DB) runWhole(ctx context.Context, version int, s step) error {
	return db.runStep(ctx, version, s, func(tx DB, _ []byte) ([]byte, error) { return nil, tx.define(ctx, s) })
}

func (db DB) define(ctx context.Context, s step) error {
	err := db.execAll(ctx, db.translate(s.statement))
	// MySQL commits a change of tables on its own, whole or not at all, so a
	// process may have died between making it and noting it.
	renames := strings.Contains(s.statement, "RENAME ")
	if isMySQL(err, mysqlDuplicateColumn, mysqlDuplicateIndex, mysqlNothingToDrop) ||
		renames && isMySQL(err, mysqlUnknownColumn, mysqlUnknownTable, mysqlTableExists) {
		return nil
	}
	return err
}

func (db DB) execAll(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := db.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
