package maintenance

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/backupfile"
)

// loadWorkers is how many schemas are written at a time.
const loadWorkers = 4

// loader sends the rows of a backup to the schemas where they now belong, and
// makes a route for each link.
type loader struct {
	schemas        []store.DB // the shards, then the control schema
	shard, control []table

	table *backupfile.Table // of the rows that wait
	text  []bool            // which of its columns are bound as strings
	batch batch
	// values and routes wait to be written, by position in schemas.
	values [][]any
	routes [][]route
}

func newLoader(ctx context.Context, s *store.Store) (l *loader, err error) {
	l = &loader{schemas: s.Schemas()}
	l.values, l.routes = make([][]any, len(l.schemas)), make([][]route, len(l.schemas))
	if l.shard, err = dataTables(ctx, s.Shard(0)); err != nil {
		return nil, err
	}
	l.control, err = dataTables(ctx, s.Control())
	return l, err
}

func (l *loader) add(ctx context.Context, t *backupfile.Table, row backupfile.Row) error {
	if t != l.table {
		if err := l.flush(ctx); err != nil {
			return err
		}
		if err := l.begin(t); err != nil {
			return err
		}
	}
	to, err := l.place(row)
	if err != nil {
		return err
	}
	for i, value := range row {
		if b, ok := value.([]byte); ok && l.text[i] {
			value = string(b)
		}
		l.values[to] = append(l.values[to], value)
	}
	if l.batch.add(row) {
		return l.flush(ctx)
	}
	return nil
}

// begin accepts only names that the database has, since they become SQL.
func (l *loader) begin(t *backupfile.Table) error {
	known := l.control
	if t.Sharded {
		known = l.shard
	}
	at := slices.IndexFunc(known, func(k table) bool { return k.name == t.Name })
	if at < 0 {
		return fmt.Errorf("the backup has a table %q that this version of Hopline does not know", t.Name)
	}
	l.table, l.text = t, l.text[:0]
	for _, name := range t.Columns {
		i := slices.Index(known[at].columnNames(), name)
		if i < 0 {
			return fmt.Errorf("the backup has a column %q in %s that this version of Hopline does not know", name, t.Name)
		}
		l.text = append(l.text, known[at].columns[i].holdsText())
	}
	return nil
}

// place returns the position of the row's schema.
func (l *loader) place(row backupfile.Row) (int, error) {
	shards := len(l.schemas) - 1
	shardOf := func(group int64) int { return int(uint64(group-1) % uint64(shards)) }
	if !l.table.Sharded {
		if i := slices.Index(l.table.Columns, "shard"); i >= 0 && l.table.Name == "link_groups" {
			id, _ := l.value(row, "id").(int64)
			row[i] = int64(shardOf(id))
		}
		return shards, nil
	}
	group, ok := l.value(row, "group_id").(int64)
	if !ok {
		return 0, fmt.Errorf("a row of %s in the backup has no group", l.table.Name)
	}
	if l.table.Name == "links" {
		domain, _ := l.value(row, "domain_id").(int64)
		code, _ := l.value(row, "code").([]byte)
		r := route{link.Key{DomainID: domain, Code: string(code)}, group}
		to := link.Shard(r.Hash(), shards)
		l.routes[to] = append(l.routes[to], r)
	}
	return shardOf(group), nil
}

func (l *loader) value(row backupfile.Row, column string) any {
	if i := slices.Index(l.table.Columns, column); i >= 0 {
		return row[i]
	}
	return nil
}

func (l *loader) flush(ctx context.Context) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(loadWorkers)
	for i, db := range l.schemas {
		values, routes := l.values[i], l.routes[i]
		l.values[i], l.routes[i] = nil, nil
		if len(values)+len(routes) > 0 {
			workers.Go(func() error { return l.write(ctx, db, values, routes) })
		}
	}
	l.batch = batch{}
	return workers.Wait()
}

func (l *loader) write(ctx context.Context, db store.DB, values []any, routes []route) error {
	err := db.Tx(ctx, func(tx store.DB) error {
		if _, err := tx.Insert(ctx, l.table.Name, quoted(l.table.Columns), values, ""); err != nil {
			return err
		}
		return addRoutes(ctx, tx, routes)
	})
	if err != nil {
		return fmt.Errorf("restore %s to %s: %w", l.table.Name, db, err)
	}
	return nil
}
