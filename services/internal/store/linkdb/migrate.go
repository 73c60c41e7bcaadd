package linkdb

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// The backfills of schema/shard/0002_sends.sql.
func init() {
	for _, table := range []string{"link_tags", "link_counts"} {
		store.RegisterBackfill("setWorkspaces:"+table, func(ctx context.Context, s store.Slice) error { return setWorkspaces(ctx, s, table) })
	}
	store.RegisterBackfill("indexLinks", indexLinks)
}

// workspacesOf returns the workspace of each group that has rows in the slice.
func workspacesOf(ctx context.Context, s store.Slice, table string) (map[int64]int64, error) {
	var ids []int64
	where, args := s.Where("")
	if err := s.Tx.Select(ctx, &ids, "SELECT DISTINCT group_id FROM $."+table+" WHERE "+where, args...); err != nil || len(ids) == 0 {
		return nil, err
	}
	var groups []link.Group
	list, args := store.In(ids)
	err := s.Store.Control().Select(ctx, &groups, "SELECT id, workspace_id FROM $.link_groups WHERE id IN "+list, args...)
	workspaces := map[int64]int64{}
	for _, group := range groups {
		workspaces[group.ID] = group.WorkspaceID
	}
	return workspaces, err
}

func setWorkspaces(ctx context.Context, s store.Slice, table string) error {
	workspaces, err := workspacesOf(ctx, s, table)
	if err != nil || len(workspaces) == 0 {
		return err
	}
	var cases strings.Builder
	for group, workspace := range workspaces {
		fmt.Fprintf(&cases, " WHEN %d THEN %d", group, workspace)
	}
	where, args := s.Where("")
	_, err = s.Tx.Exec(ctx, "UPDATE $."+table+" SET workspace_id = CASE group_id"+cases.String()+" ELSE 0 END WHERE workspace_id = 0 AND "+where, args...)
	return err
}

// indexLinks fills the new columns of links, and indexes the tags in the
// recycle bin and the blocked links.
func indexLinks(ctx context.Context, s store.Slice) error {
	workspaces, err := workspacesOf(ctx, s, "links")
	if err != nil {
		return err
	}
	links, err := oldLinks(ctx, s)
	if err != nil {
		return err
	}
	var rows, tags []any
	for i := range links {
		l := &links[i]
		rows = append(rows, l.GroupID, l.ID, workspaces[l.GroupID], hostColumn(l), l.SearchText(), l.DomainID, l.Key.Code,
			"", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, "", "", "")
		if l.Life != link.Binned {
			continue
		}
		for _, tag := range l.Tags {
			tags = append(tags, l.GroupID, tag, l.CreatedAt, l.ID, workspaces[l.GroupID], int64(l.Life))
		}
	}
	// Every row exists, so this updates three columns, many rows to a statement.
	// The other values only make the statement valid.
	set := "workspace_id = " + s.Tx.Inserted("workspace_id") + ", host = " + s.Tx.Inserted("host") + ", search = " + s.Tx.Inserted("search")
	_, err = s.Tx.Insert(ctx, "links", "group_id, id, workspace_id, host, search, domain_id, code, spelling, life, blocked, disabled, starts_at, "+
		"expires_at, max_clicks, uses, version, created_at, created_by, updated_at, url, title, extra", rows, s.Tx.Upsert("group_id, id", set))
	if err != nil {
		return err
	}
	if _, err := s.Tx.Insert(ctx, "link_tags", "group_id, tag, created_at, link_id, workspace_id, life", tags, s.Tx.KeepExisting("life")); err != nil {
		return err
	}
	const lastBlock = " FROM $.link_history h WHERE h.group_id = l.group_id AND h.link_id = l.id AND h.action = 'block' ORDER BY h.version DESC LIMIT 1)"
	where, args := s.Where("l")
	_, err = s.Tx.Exec(ctx, `INSERT INTO $.blocked_links (group_id, link_id, blocked_at, blocked_by)
		SELECT l.group_id, l.id, COALESCE((SELECT h.changed_at`+lastBlock+", l.updated_at), COALESCE((SELECT h.changed_by"+lastBlock+`, 0)
		FROM $.links l WHERE l.blocked = 1 AND l.life <> 2 AND `+where, args...)
	return err
}

// oldLinks reads what indexLinks needs of the slice's links.
func oldLinks(ctx context.Context, s store.Slice) ([]link.Link, error) {
	var rows []struct {
		GroupID, ID, DomainID, CreatedAt  int64
		Life                              link.Life
		Code, Spelling, URL, Title, Extra string
	}
	where, args := s.Where("")
	err := s.Tx.Select(ctx, &rows, `SELECT group_id AS groupid, id, domain_id AS domainid, created_at AS createdat, life,
		code, spelling, url, title, extra FROM $.links WHERE `+where, args...)
	if err != nil {
		return nil, err
	}
	links := make([]link.Link, len(rows))
	for i, row := range rows {
		l := &links[i]
		l.GroupID, l.ID, l.DomainID, l.CreatedAt, l.Life = row.GroupID, row.ID, row.DomainID, row.CreatedAt, row.Life
		l.Key.Code, l.Code, l.URL, l.Title = row.Code, cmp.Or(row.Spelling, row.Code), row.URL, row.Title
		if err := json.Unmarshal([]byte(cmp.Or(row.Extra, "{}")), &l.Settings); err != nil {
			return nil, fmt.Errorf("link %d: %w", l.ID, err)
		}
	}
	return links, nil
}
