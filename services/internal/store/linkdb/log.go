package linkdb

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/store"
)

// KeptEdits is how many of a shard's latest edits its log keeps, at least.
const KeptEdits = 50_000

// LogRoutes adds the hashes of new routes to the shard's log, at most a million
// at a time. It locks the log until commit, so it comes last in a transaction.
func LogRoutes(ctx context.Context, tx store.DB, hashes []uint64) error {
	if len(hashes) == 0 {
		return nil
	}
	packed := make([]byte, 0, 8*len(hashes))
	for _, hash := range hashes {
		packed = binary.LittleEndian.AppendUint64(packed, hash)
	}
	if _, err := tx.Exec(ctx, "UPDATE $.log_heads SET position = position + ? WHERE log = 'routes'", len(hashes)); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, "INSERT INTO $.route_log (position, hashes) SELECT position, ? FROM $.log_heads WHERE log = 'routes'", packed)
	return err
}

// LogEdits tells every node to read some links again. A subject is the hash of
// a link's key, or link.GroupHash together with the hashes of the runs concerned.
// It locks the log until commit, so it comes last in a transaction.
func LogEdits(ctx context.Context, tx store.DB, subjects []uint64) error {
	if len(subjects) == 0 {
		return nil
	}
	if _, err := tx.Exec(ctx, "UPDATE $.log_heads SET position = position + ? WHERE log = 'edits'", len(subjects)); err != nil {
		return err
	}
	var head int64
	if err := tx.Get(ctx, &head, "SELECT position FROM $.log_heads WHERE log = 'edits'"); err != nil {
		return err
	}
	before := head - int64(len(subjects))
	var values []any
	for i, subject := range subjects {
		values = append(values, before+1+int64(i), int64(subject))
	}
	if _, err := tx.Insert(ctx, "edit_log", "position, subject", values, ""); err != nil {
		return err
	}
	const trimEvery = 1000
	if before/trimEvery == head/trimEvery {
		return nil
	}
	_, err := tx.Exec(ctx, "DELETE FROM $.edit_log WHERE position <= ?", head-KeptEdits)
	return err
}

// Head is how far a shard's logs reach.
type Head struct {
	Epoch, Routes, Edits int64
}

// Heads reads the heads of shards on one server, in one query.
func Heads(ctx context.Context, shards []store.DB) ([]Head, error) {
	selects := make([]string, len(shards))
	for i, shard := range shards {
		selects[i] = shard.Qualify("SELECT " + strconv.Itoa(i) + ", log, epoch, position FROM $.log_heads")
	}
	heads, seen := make([]Head, len(shards)), 0
	err := shards[0].Each(ctx, func(rows *sqlx.Rows) error {
		var (
			i               int
			log             string
			epoch, position int64
		)
		if err := rows.Scan(&i, &log, &epoch, &position); err != nil {
			return err
		}
		if seen++; log == "routes" {
			heads[i].Routes = position
		} else {
			heads[i].Epoch, heads[i].Edits = epoch, position
		}
		return nil
	}, strings.Join(selects, " UNION ALL "))
	if err == nil && seen != 2*len(shards) {
		err = fmt.Errorf("a shard on %s has no change log", shards[0].Server.Name)
	}
	return heads, err
}

// Edit is an entry of the edit log.
type Edit struct {
	Position int64
	Subject  uint64
}

// Edits returns the edits that the log still has after one position and up to
// another, in order.
func Edits(ctx context.Context, shard store.DB, after, upTo int64) (edits []Edit, err error) {
	err = shard.Each(ctx, func(rows *sqlx.Rows) error {
		var position, subject int64
		err := rows.Scan(&position, &subject)
		edits = append(edits, Edit{position, uint64(subject)})
		return err
	}, "SELECT position, subject FROM $.edit_log WHERE position > ? AND position <= ? ORDER BY position", after, upTo)
	return edits, err
}

// Routes returns the hashes of the routes that were logged after a position: a
// few commits' worth, or none at the end of the log. The position of the last
// is after plus their number.
func Routes(ctx context.Context, shard store.DB, after int64) (hashes []uint64, err error) {
	err = shard.Each(ctx, func(rows *sqlx.Rows) error {
		var position int64
		var packed []byte
		if err := rows.Scan(&position, &packed); err != nil {
			return err
		}
		for ; len(packed) >= 8; packed = packed[8:] {
			hashes = append(hashes, binary.LittleEndian.Uint64(packed))
		}
		if position != after+int64(len(hashes)) {
			return fmt.Errorf("the route log of shard %d has a gap before position %d: run hopline recover", shard.Index, position)
		}
		return nil
	}, "SELECT position, hashes FROM $.route_log WHERE position > ? ORDER BY position LIMIT 500", after)
	return hashes, err
}
