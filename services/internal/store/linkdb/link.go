// Package linkdb stores routes, links and the change log.
package linkdb

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const (
	// A link's row has columns that never change, those that Save writes, and
	// those that only filters read.
	fixedColumns   = "group_id, id, workspace_id, domain_id, code, spelling, created_at, created_by"
	changedColumns = "life, blocked, disabled, starts_at, expires_at, max_clicks, uses, version, updated_at, url, title, extra"
	derivedColumns = "host, search"
	linkColumns    = fixedColumns + ", " + changedColumns + ", " + derivedColumns

	// inDeletedGroup is a scalar subquery, which no planner turns into a scan.
	inDeletedGroup = "(SELECT 1 FROM $.deleted_groups d WHERE d.group_id = l.group_id) IS NOT NULL"
	onCounts       = " ON c.group_id = l.group_id AND c.link_id = l.id"

	// maxListed is the most values in one IN list.
	maxListed = 1000
)

// selectLink and selectCounted read the links table under the alias l, and
// link_counts under c.
var (
	selectLink    = "SELECT l." + strings.ReplaceAll(fixedColumns+", "+changedColumns, ", ", ", l.") + ", " + inDeletedGroup
	selectCounted = selectLink + ", c.clicks, c.bot_clicks, c.first_click, c.last_click"
)

// appendRow appends the values of linkColumns.
func appendRow(values []any, l *link.Link) []any {
	spelling := l.Code
	if spelling == l.Key.Code {
		spelling = ""
	}
	return append(values, l.GroupID, l.ID, l.WorkspaceID, l.Key.DomainID, l.Key.Code, spelling, l.CreatedAt, l.CreatedBy,
		int64(l.Life), l.Blocked, l.Disabled, l.StartsAt, l.ExpiresAt, l.MaxClicks, l.Uses, l.Version, l.UpdatedAt, l.URL, l.Title, extra(l.Settings),
		hostColumn(l), l.SearchText())
}

func hostColumn(l *link.Link) string {
	const width = 255
	if hosts := l.DestinationHosts(); len(hosts) == 1 && len(hosts[0]) < width {
		return "." + hosts[0]
	}
	return ""
}

// extra encodes every setting that has no column, so a new one needs no change here.
func extra(s link.Settings) string {
	s.URL, s.Title, s.Disabled, s.StartsAt, s.ExpiresAt, s.MaxClicks = "", "", false, 0, 0, 0
	if text := encode(s); text != "{}" {
		return text
	}
	return ""
}

func encode(s link.Settings) string {
	text, _ := json.Marshal(s) // Settings holds nothing that can fail to encode
	return string(text)
}

// queryLinks runs a query that starts with selectLink or, if counted is set,
// with selectCounted.
func queryLinks(ctx context.Context, db store.DB, counted bool, query string, args ...any) (links []link.Link, err error) {
	var l link.Link
	var more []any
	if counted {
		more = countColumns(&l)
	}
	err = eachLink(ctx, db, &l, more, func() { links = append(links, l) }, query, args...)
	return links, err
}

func countColumns(l *link.Link) []any {
	return []any{&l.Clicks, &l.BotClicks, &l.FirstClick, &l.LastClick}
}

// eachLink scans each row of a query into l, and the columns that follow those
// of selectLink into more, and calls visit.
func eachLink(ctx context.Context, db store.DB, l *link.Link, more []any, visit func(), query string, args ...any) error {
	var (
		rest, spelling string
		groupDeleted   bool
	)
	columns := append([]any{
		&l.GroupID, &l.ID, &l.WorkspaceID, &l.DomainID, &l.Key.Code, &spelling, &l.CreatedAt, &l.CreatedBy,
		&l.Life, &l.Blocked, &l.Disabled, &l.StartsAt, &l.ExpiresAt, &l.MaxClicks, &l.Uses, &l.Version, &l.UpdatedAt, &l.URL, &l.Title, &rest,
		&groupDeleted,
	}, more...)
	return db.Each(ctx, func(rows *sqlx.Rows) error {
		*l = link.Link{}
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if rest != "" {
			if err := json.Unmarshal([]byte(rest), &l.Settings); err != nil {
				return fmt.Errorf("link %d: %w", l.ID, err)
			}
			l.NumberByPosition()
		}
		if groupDeleted {
			l.Life, l.Settings = link.Purged, link.Settings{}
		}
		l.Key.DomainID, l.Code, l.HasPassword = l.DomainID, spelling, l.PasswordHash != ""
		if spelling == "" {
			l.Code = l.Key.Code
		}
		visit()
		return nil
	}, query, args...)
}

// joinLinks joins links and their counts to a table that has group_id and link_id.
func joinLinks(db store.DB, alias string) string {
	return db.OrderedJoin() + "$.links l" + db.UsePrimaryKey("links") + " ON l.group_id = " + alias + ".group_id AND l.id = " + alias + ".link_id" + joinCounts(db)
}

func joinCounts(db store.DB) string {
	return db.OrderedJoin() + "$.link_counts c" + db.UsePrimaryKey("link_counts") + onCounts
}

func fromCounted(db store.DB) string {
	return selectCounted + " FROM $.links l" + joinCounts(db)
}

// Get returns the link of a group that has a key, with its counts and even if
// it is deleted. found is false if there is none.
func Get(ctx context.Context, shard store.DB, groupID int64, key link.Key) (l link.Link, found bool, err error) {
	links, err := queryLinks(ctx, shard, true, fromCounted(shard)+" WHERE l.domain_id = ? AND l.code = ?", key.DomainID, key.Code)
	if err != nil || len(links) == 0 || links[0].GroupID != groupID {
		return link.Link{}, false, err
	}
	return links[0], true, nil
}

// ByID returns those of a group's links that exist, with their counts, in the
// order of their ids. Deleted links are among them.
func ByID(ctx context.Context, shard store.DB, groupID int64, ids []int64) ([]link.Link, error) {
	return byID(ctx, shard, true, groupID, ids, "")
}

// Uncounted is ByID without the counts.
func Uncounted(ctx context.Context, shard store.DB, groupID int64, ids []int64) ([]link.Link, error) {
	return byID(ctx, shard, false, groupID, ids, "")
}

// Lock is Uncounted, and locks the links until tx ends.
func Lock(ctx context.Context, tx store.DB, groupID int64, ids []int64) ([]link.Link, error) {
	return byID(ctx, tx, false, groupID, ids, tx.ForUpdate())
}

func byID(ctx context.Context, db store.DB, counted bool, groupID int64, ids []int64, suffix string) (all []link.Link, err error) {
	from := selectLink + " FROM $.links l"
	if counted {
		from = fromCounted(db)
	}
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), maxListed) {
		list, args := store.In(some)
		which := "IN " + list
		// A campaign's links are consecutive, and a range is far cheaper to plan and read.
		if first, last := some[0], some[len(some)-1]; last-first == int64(len(some)-1) {
			which, args = "BETWEEN ? AND ?", []any{first, last}
		}
		links, err := queryLinks(ctx, db, counted, from+" WHERE l.id "+which+" AND l.group_id = ? ORDER BY l.id"+suffix, append(args, groupID)...)
		if err != nil {
			return nil, err
		}
		all = append(all, links...)
	}
	return all, nil
}

// Spend takes one of the uses that a link's max_clicks allows, and reports
// whether one was left.
func Spend(ctx context.Context, shard store.DB, groupID, id int64) (bool, error) {
	changed, err := shard.Exec(ctx, "UPDATE $.links SET uses = uses + 1"+whereUsesLeft, groupID, id)
	return changed == 1, err
}

// HasUsesLeft reports whether Spend would succeed.
func HasUsesLeft(ctx context.Context, shard store.DB, groupID, id int64) (left bool, err error) {
	err = shard.Get(ctx, &left, "SELECT COUNT(*) FROM $.links"+whereUsesLeft, groupID, id)
	return left, err
}

const whereUsesLeft = " WHERE group_id = ? AND id = ? AND (max_clicks = 0 OR uses < max_clicks)"
