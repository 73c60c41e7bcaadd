package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// SchemaVersion is the version of the tables that this program writes.
const SchemaVersion = 1

// Schema files are named VERSION_topic.sql, and a version may have several.
// They are written for MySQL, with one column or KEY on each line and a
// PRIMARY KEY line before the KEY lines. MySQL commits each DDL statement on
// its own, so every statement must be safe to run twice.
//
//go:embed schema
var schemaFiles embed.FS

// Migrate creates db's schema or brings it to SchemaVersion. It refuses a
// schema that a newer program wrote. Open calls it for every schema in the map.
func (db DB) Migrate(ctx context.Context) error {
	if db.Server.mysql {
		// In a binary schema VARCHAR and TEXT hold any bytes and compare exactly.
		if _, err := db.Exec(ctx, "CREATE DATABASE IF NOT EXISTS `"+db.Schema+"` CHARACTER SET binary"); err != nil {
			return err
		}
	}
	run := func(db DB) error {
		if _, err := db.Exec(ctx, "CREATE TABLE IF NOT EXISTS $.migrations (version BIGINT NOT NULL, PRIMARY KEY (version))"); err != nil {
			return err
		}
		have, err := db.schemaVersion(ctx)
		for version := have + 1; err == nil && version <= SchemaVersion; version++ {
			err = db.apply(ctx, version)
		}
		return err
	}
	if db.Server.mysql {
		return run(db)
	}
	return db.Tx(ctx, run)
}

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

func (db DB) apply(ctx context.Context, version int) error {
	kind := "shard"
	if db.Index < 0 {
		kind = "control"
	}
	files, err := fs.Glob(schemaFiles, fmt.Sprintf("schema/%s/%04d_*.sql", kind, version))
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := schemaFiles.ReadFile(file)
		if err != nil {
			return err
		}
		for _, statement := range db.statements(string(text)) {
			if _, err := db.Exec(ctx, statement); err != nil {
				return fmt.Errorf("migration %s: %w", path.Base(file), err)
			}
		}
	}
	_, err = db.Exec(ctx, "INSERT INTO $.migrations (version) VALUES ("+strconv.Itoa(version)+")")
	return err
}

var (
	sqlComment  = regexp.MustCompile(`--.*`)
	createTable = regexp.MustCompile(`^CREATE TABLE IF NOT EXISTS \$\.(\w+)`)
	inlineIndex = regexp.MustCompile(`,\s*(UNIQUE )?KEY (\w+) (\([^)]*\))`)
)

// statements splits a schema file and adapts it to db's engine. SQLite takes
// indexes as statements of their own, and needs telling to keep rows in the
// order of the primary key, as InnoDB does.
func (db DB) statements(file string) (all []string) {
	for statement := range strings.SplitSeq(sqlComment.ReplaceAllString(file, ""), ";") {
		statement = strings.TrimSpace(statement)
		table := createTable.FindStringSubmatch(statement)
		switch {
		case statement == "":
		case table == nil:
			all = append(all, statement)
		case db.Server.mysql:
			all = append(all, statement+" ENGINE=InnoDB DEFAULT CHARSET=binary")
		default:
			all = append(all, inlineIndex.ReplaceAllString(statement, "")+" WITHOUT ROWID")
			for _, index := range inlineIndex.FindAllStringSubmatch(statement, -1) {
				all = append(all, fmt.Sprintf("CREATE %sINDEX IF NOT EXISTS %s ON %s %s", index[1], index[2], table[1], index[3]))
			}
		}
	}
	return all
}
