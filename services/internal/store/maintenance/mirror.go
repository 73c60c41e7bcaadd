package maintenance

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/store"
)

const deletesAtOnce = 200

// mirror makes the tables of one MySQL schema equal to those of another, and
// returns how many rows it wrote or removed. It reads both in key order and
// writes only the differences, so a second pass takes little more than a read.
func mirror(ctx context.Context, from, to store.DB, tables []table) (changed int64, err error) {
	for _, t := range tables {
		m := &mirroring{table: t, key: t.key(), to: to}
		err := snapshot(ctx, from, func(source store.DB) error {
			return snapshot(ctx, to, func(target store.DB) error { return m.run(ctx, source, target) })
		})
		if err != nil {
			return changed, fmt.Errorf("copy %s: %w", t.name, err)
		}
		changed += m.changed
	}
	return changed, nil
}

type mirroring struct {
	table table
	key   []int
	to    store.DB

	batch          batch
	stale, missing []any // keys to delete, then rows to insert
	changed        int64
}

func (m *mirroring) run(ctx context.Context, source, target store.DB) error {
	var targetErr error
	next, stop := iter.Pull(func(yield func([]any) bool) {
		targetErr = m.table.each(ctx, target, func(row []any) error {
			if !yield(row) {
				return context.Canceled
			}
			return nil
		})
	})
	defer stop()
	old, more := next()
	// catchUp removes the target's rows before row, or all the rest if row is nil.
	catchUp := func(row []any) error {
		for ; more && (row == nil || m.compareKeys(old, row) < 0); old, more = next() {
			if err := m.replace(ctx, old, nil); err != nil {
				return err
			}
		}
		return targetErr
	}
	err := m.table.each(ctx, source, func(row []any) (err error) {
		if err := catchUp(row); err != nil {
			return err
		}
		if !more || m.compareKeys(old, row) > 0 {
			return m.replace(ctx, nil, row)
		}
		if slices.CompareFunc(old, row, compareValues) != 0 {
			err = m.replace(ctx, old, row)
		}
		old, more = next()
		return err
	})
	if err != nil {
		return err
	}
	if err := catchUp(nil); err != nil {
		return err
	}
	return m.flush(ctx)
}

func (m *mirroring) compareKeys(a, b []any) int {
	for _, i := range m.key {
		if order := compareValues(a[i], b[i]); order != 0 {
			return order
		}
	}
	return 0
}

// compareValues orders integers and bytes as MySQL does. Other values are in
// no key, so it only has to tell them apart.
func compareValues(a, b any) int {
	switch a := a.(type) {
	case int64:
		if b, ok := b.(int64); ok {
			return cmp.Compare(a, b)
		}
	case []byte:
		if b, ok := b.([]byte); ok {
			return bytes.Compare(a, b)
		}
	default:
		if a == b {
			return 0
		}
	}
	return 1
}

// replace takes nil for a row that one side does not have.
func (m *mirroring) replace(ctx context.Context, old, row []any) error {
	if old != nil {
		for _, i := range m.key {
			m.stale = append(m.stale, old[i])
		}
	}
	m.missing = append(m.missing, row...)
	m.changed++
	if m.batch.add(row) {
		return m.flush(ctx)
	}
	return nil
}

func (m *mirroring) flush(ctx context.Context) error {
	match := "(`" + strings.Join(m.table.keyNames(), "` = ? AND `") + "` = ?)"
	for keys := range slices.Chunk(m.stale, deletesAtOnce*len(m.key)) {
		condition := match + strings.Repeat(" OR "+match, len(keys)/len(m.key)-1)
		if _, err := m.to.Exec(ctx, "DELETE FROM $."+m.table.name+" WHERE "+condition, keys...); err != nil {
			return err
		}
	}
	_, err := m.to.Insert(ctx, m.table.name, quoted(m.table.columnNames()), m.missing, "")
	m.batch, m.stale, m.missing = batch{}, nil, nil
	return err
}
