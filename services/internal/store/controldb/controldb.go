// Package controldb reads what every process needs from the control schema,
// and writes groups and idempotency keys.
package controldb

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// Domains returns every domain, oldest first.
func Domains(ctx context.Context, db store.DB) (domains []*link.Domain, err error) {
	err = db.Select(ctx, &domains, `SELECT id, host, base_url, workspace_id, ignore_case, root_url, not_found_url, created_at
		FROM $.domains ORDER BY id`)
	return domains, err
}

// SetDefaultDomain creates the default domain, and if replace is set also
// changes the address of an existing one. The error is a duplicate if another
// domain has the host.
func SetDefaultDomain(ctx context.Context, s *store.Store, host, baseURL string, replace bool) error {
	var recorded string
	const read = "SELECT base_url FROM $.domains WHERE id = ?"
	if err := s.Control().Get(ctx, &recorded, read, link.DefaultDomainID); err == nil && (recorded == baseURL || !replace) {
		return nil
	}
	return s.Change(ctx, func(tx store.DB) error {
		err := tx.Get(ctx, &recorded, read, link.DefaultDomainID)
		if err == nil && replace {
			_, err := tx.Exec(ctx, "UPDATE $.domains SET host = ?, base_url = ? WHERE id = ?", host, baseURL, link.DefaultDomainID)
			return err
		}
		if !store.IsMissing(err) {
			return err
		}
		if _, err := store.Next(ctx, tx, "domain", 1); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO $.domains (id, host, base_url, workspace_id, ignore_case, root_url, not_found_url, created_at)
			VALUES (?, ?, ?, 0, 0, '', '', ?)`, link.DefaultDomainID, host, baseURL, time.Now().UnixMilli())
		return err
	})
}

// Ban is a range of addresses that is refused.
type Ban struct {
	CIDR      string `db:"cidr"`
	Automatic bool   `db:"automatic"`
	ExpiresAt int64  `db:"expires_at"`
}

// Bans returns the bans that are in force at now.
func Bans(ctx context.Context, db store.DB, now int64) (bans []Ban, err error) {
	err = db.Select(ctx, &bans, "SELECT cidr, automatic, expires_at FROM $.bans WHERE expires_at = 0 OR expires_at > ?", now)
	return bans, err
}

// BlockedHosts returns the hosts that no link may lead to.
func BlockedHosts(ctx context.Context, db store.DB) (hosts []string, err error) {
	err = db.Select(ctx, &hosts, "SELECT host FROM $.blocked_hosts")
	return hosts, err
}

// WorkspaceColumns are those of a link.Workspace.
const WorkspaceColumns = "id, name, time_zone, default_group_id, created_at, viewers_see_recipients, erase_after_days, scanners_off, trusted_networks"

// Workspace returns a workspace, or an error that satisfies store.IsMissing.
func Workspace(ctx context.Context, db store.DB, id int64) (w link.Workspace, err error) {
	err = db.Get(ctx, &w, "SELECT "+WorkspaceColumns+" FROM $.workspaces WHERE id = ?", id)
	return w, err
}

// ErasingWorkspaces returns the workspaces that have recipients erased after some days.
func ErasingWorkspaces(ctx context.Context, db store.DB) (workspaces []link.Workspace, err error) {
	err = db.Select(ctx, &workspaces, "SELECT "+WorkspaceColumns+" FROM $.workspaces WHERE erase_after_days > 0")
	return workspaces, err
}

// InsertWorkspace stores a new workspace and its default group. tx comes from
// Store.Change.
func InsertWorkspace(ctx context.Context, s *store.Store, tx store.DB, name string) (link.Workspace, error) {
	id, err := store.Next(ctx, tx, "workspace", 1)
	if err != nil {
		return link.Workspace{}, err
	}
	group := link.Group{WorkspaceID: id, Name: "Default"}
	if err := group.Clean(); err != nil {
		return link.Workspace{}, err
	}
	if err := InsertGroup(ctx, s, tx, &group); err != nil {
		return link.Workspace{}, err
	}
	w := link.Workspace{ID: id, Name: name, DefaultGroupID: group.ID, CreatedAt: group.CreatedAt}
	_, err = tx.Exec(ctx, "INSERT INTO $.workspaces (id, name, default_group_id, created_at, group_count) VALUES (?, ?, ?, ?, 1)",
		w.ID, w.Name, w.DefaultGroupID, w.CreatedAt)
	return w, err
}
