package linkdb

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// maxRunRow is the most bytes of URL and settings that EachOfRun reads for a link.
const maxRunRow = 8 << 10

// RunRow is a link as EachOfRun reads it. Its bytes last only during the visit.
type RunRow struct {
	ID        int64
	Code, URL []byte
	Rest      Rest
}

// Rest is what the links of a send have in common, as it is stored. Rows can be
// compared by it, so that it is decoded once.
type Rest struct {
	DomainID                       int64
	startsAt, expiresAt, maxClicks int64
	extra                          string
}

// Settings returns all of a link's settings but its URL and title.
func (r Rest) Settings() (s link.Settings, err error) {
	if r.extra != "" {
		err = json.Unmarshal([]byte(r.extra), &s)
		s.NumberByPosition()
	}
	s.StartsAt, s.ExpiresAt, s.MaxClicks = r.startsAt, r.expiresAt, r.maxClicks
	return s, err
}

// EachOfRun visits a run's links in one sequential read. It leaves out those that
// are deleted, blocked, disabled or very large, so it proves no link absent.
func EachOfRun(ctx context.Context, shard store.DB, run link.Run, visit func(*RunRow) error) error {
	var row RunRow
	var code, url, extra sql.RawBytes
	rest := &row.Rest
	columns := []any{&row.ID, &code, &url, &extra, &rest.DomainID, &rest.startsAt, &rest.expiresAt, &rest.maxClicks}
	return shard.Each(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if row.Code, row.URL = code, url; string(extra) != rest.extra {
			rest.extra = string(extra)
		}
		return visit(&row)
	}, "SELECT id, code, url, extra, domain_id, starts_at, expires_at, max_clicks FROM $.links"+shard.UsePrimaryKey("links")+`
		WHERE group_id = ? AND id >= ? AND id < ? AND life + blocked + disabled = 0 AND LENGTH(url) + LENGTH(extra) <= ?
		AND NOT EXISTS (SELECT 1 FROM $.deleted_groups WHERE group_id = ?)`,
		run.GroupID, run.First(), run.First()+link.RunLength, maxRunRow, run.GroupID)
}

// maxNamedEdits is the most links of one commit that the log names one by one.
// For more, it names their groups and their runs.
const maxNamedEdits = 16

// editSubjects returns what the edit log must name for some changes.
func editSubjects(changes []Change) (subjects []uint64) {
	for i := range changes {
		if l := &changes[i].Before; len(changes) <= maxNamedEdits {
			subjects = append(subjects, l.Key.Hash())
		} else {
			subjects = append(subjects, link.GroupHash(l.GroupID), link.RunOf(l.GroupID, l.ID).Hash())
		}
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}
