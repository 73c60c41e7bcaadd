package campaigndb

import (
	"context"
	"encoding/json"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Candidates looks at up to limit of the group's links after j.Position, and
// returns those that the fix may match. last is zero at the group's end.
func Candidates(ctx context.Context, db store.DB, j campaign.Job, limit int) (ids []int64, last int64, err error) {
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		var possible bool
		err := rows.Scan(&last, &possible)
		if possible {
			ids = append(ids, last)
		}
		return err
	}, "SELECT id, life = 0 AND (extra <> '' OR INSTR(url, ?) > 0) FROM $.links"+db.UsePrimaryKey("links")+
		" WHERE group_id = ? AND id > ? ORDER BY id LIMIT ?", j.Spec.Needle(), j.GroupID, j.Position, limit)
	return ids, last, err
}

// Fixed returns, by link, the settings that a fix replaced, for up to
// limit links after j.Position. last is zero when there are no more. Links that
// an earlier undo put back are left out: what they hold now is a later choice.
func Fixed(ctx context.Context, db store.DB, j campaign.Job, limit int) (before map[int64]link.Settings, last int64, err error) {
	const changes = " FROM $.link_history WHERE group_id = ? AND link_id > ? AND rewrite_id = ? AND action = ?"
	before = map[int64]link.Settings{}
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		var text []byte
		if err := rows.Scan(&last, &text); err != nil {
			return err
		}
		var settings link.Settings
		err := json.Unmarshal(text, &settings)
		before[last] = settings
		return err
	}, "SELECT link_id, settings"+changes+" ORDER BY link_id LIMIT ?", j.GroupID, j.Position, j.ID, string(link.Fix), limit)
	if err != nil {
		return nil, 0, err
	}
	var restored []int64
	err = db.Select(ctx, &restored, "SELECT link_id"+changes+" AND link_id <= ?", j.GroupID, j.Position, j.ID, string(link.Undo), last)
	for _, id := range restored {
		delete(before, id)
	}
	return before, last, err
}
