package store

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// SchemaVersion is the version of the tables that this program writes.
const SchemaVersion = 2

// Schema files are named VERSION_topic.sql. They run in the order of their
// names, whether they are for the control schema or the shards, and the control
// schema's first of two with one name. Their statements are written for MySQL:
//
//	CREATE TABLE IF NOT EXISTS $.t (columns, PRIMARY KEY (a), KEY t_by_b (b));
//	ALTER TABLE $.t ADD COLUMN c INT NOT NULL DEFAULT 0, ADD KEY t_by_c (c, a);
//	DROP TABLE IF EXISTS $.t;
//	BACKFILL t WITH UPDATE $.t SET c = b WHERE $slice;
//	BACKFILL t BY 100 WITH name;
//
// ALTER TABLE also takes DROP KEY, DROP COLUMN, RENAME COLUMN, RENAME TO and
// MODIFY COLUMN, which may only widen a type. An added TEXT or BLOB column needs
// its default in brackets. See [RegisterBackfill] for BACKFILL.
//
//go:embed schema
var schemaFiles embed.FS

// step is one statement of a schema file.
type step struct {
	// id sorts as the steps of a schema run.
	id        string
	statement string
}

func (s step) isBackfill() bool { return strings.HasPrefix(s.statement, "BACKFILL ") }

func (s step) addsIndex() bool { return addedIndex.MatchString(s.statement) }

// String says what the step does, for an operator.
func (s step) String() string {
	table := stepTable.FindStringSubmatch(s.statement)
	switch {
	case table == nil:
		return s.id
	case s.isBackfill():
		return "filling " + table[1]
	case s.addsIndex():
		return "indexing " + table[1]
	}
	return "changing " + table[1]
}

// stepFile is a schema file.
type stepFile struct {
	name    string
	control bool
	steps   []step
}

var (
	sqlComment = regexp.MustCompile(`--.*`)
	stepTable  = regexp.MustCompile(`(?:^BACKFILL |\$\.)(\w+)`)
	addedIndex = regexp.MustCompile(`\bADD (UNIQUE )?KEY `)
)

// stepFiles returns the files of one version in the order in which they run.
func stepFiles(schema fs.FS, version int) (files []stepFile, err error) {
	paths, err := fs.Glob(schema, fmt.Sprintf("schema/*/%04d_*.sql", version))
	if err != nil {
		return nil, err
	}
	for _, p := range paths {
		text, err := fs.ReadFile(schema, p)
		if err != nil {
			return nil, err
		}
		file := stepFile{name: path.Base(p), control: path.Dir(p) == "schema/control"}
		for statement := range strings.SplitSeq(sqlComment.ReplaceAllString(string(text), ""), ";") {
			if statement = strings.TrimSpace(statement); statement != "" {
				file.steps = append(file.steps, step{fmt.Sprintf("%s #%03d", file.name, len(file.steps)+1), statement})
			}
		}
		files = append(files, file)
	}
	slices.SortStableFunc(files, func(a, b stepFile) int { return cmp.Compare(a.name, b.name) })
	return files, nil
}

var (
	createTable = regexp.MustCompile(`^CREATE TABLE IF NOT EXISTS \$\.(\w+)`)
	inlineIndex = regexp.MustCompile(`,\s*(UNIQUE )?KEY (\w+) (\([^)]*\))`)
	alterTable  = regexp.MustCompile(`(?s)^ALTER TABLE \$\.(\w+)\s+(.*)`)
	alterClause = regexp.MustCompile(`,\s*(ADD|DROP|MODIFY|RENAME) `)
	addIndex    = regexp.MustCompile(`^ADD (UNIQUE )?KEY (\w+) (\([^)]*\))$`)
)

// translate adapts a statement that changes tables to db's engine.
func (db DB) translate(statement string) []string {
	created, altered := createTable.FindStringSubmatch(statement), alterTable.FindStringSubmatch(statement)
	switch {
	case created != nil && db.Server.mysql:
		return []string{statement + " ENGINE=InnoDB DEFAULT CHARSET=binary"}
	case created != nil:
		return sqliteCreate(created[1], statement)
	case altered != nil && !db.Server.mysql:
		return sqliteAlter(altered[1], altered[2])
	}
	return []string{statement}
}

// SQLite takes indexes as statements of their own, and needs telling to keep
// rows in the order of the primary key, as InnoDB does.
func sqliteCreate(table, statement string) []string {
	all := []string{inlineIndex.ReplaceAllString(statement, "") + " WITHOUT ROWID"}
	for _, index := range inlineIndex.FindAllStringSubmatch(statement, -1) {
		all = append(all, sqliteIndex(table, index))
	}
	return all
}

func sqliteIndex(table string, match []string) string {
	return fmt.Sprintf("CREATE %sINDEX IF NOT EXISTS %s ON %s %s", match[1], match[2], table, match[3])
}

// SQLite takes one change at a time.
func sqliteAlter(table, clauses string) (all []string) {
	for clause := range strings.SplitSeq(alterClause.ReplaceAllString(clauses, ";$1 "), ";") {
		if index := addIndex.FindStringSubmatch(clause); index != nil {
			all = append(all, sqliteIndex(table, index))
		} else if name, ok := strings.CutPrefix(clause, "DROP KEY "); ok {
			all = append(all, "DROP INDEX "+name)
		} else if !strings.HasPrefix(clause, "MODIFY COLUMN ") { // its types have no widths
			all = append(all, "ALTER TABLE "+table+" "+clause)
		}
	}
	return all
}
