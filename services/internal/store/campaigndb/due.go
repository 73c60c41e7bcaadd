package campaigndb

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

// withDue returns those of a server's shards that have a due job. It is all that an idle
// creator asks: putting jobs in order takes temporary tables, even when there are none.
func withDue(ctx context.Context, shards []store.DB, now time.Time) (due []store.DB, err error) {
	selects := make([]string, len(shards))
	for i, db := range shards {
		selects[i] = db.Qualify(fmt.Sprintf("SELECT %d AS place, COALESCE(MIN(due_at), 0) AS due_at FROM $.jobs WHERE due_at >= %d", i, dueNow))
	}
	var firsts []struct {
		Place int   `db:"place"`
		DueAt int64 `db:"due_at"`
	}
	if err := shards[0].Select(ctx, &firsts, strings.Join(selects, " UNION ALL ")); err != nil {
		return nil, err
	}
	for _, first := range firsts {
		if first.DueAt != 0 && first.DueAt <= now.UnixMilli() {
			due = append(due, shards[first.Place])
		}
	}
	return due, nil
}
