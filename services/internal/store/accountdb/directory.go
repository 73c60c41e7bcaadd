package accountdb

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
)

const domainColumns = "id, host, base_url, workspace_id, ignore_case, root_url, not_found_url, created_at"

// Domain returns the domain with a clean host.
func Domain(ctx context.Context, db store.DB, host string) (d link.Domain, err error) {
	err = db.Get(ctx, &d, "SELECT "+domainColumns+" FROM $.domains WHERE host = ?", host)
	return d, err
}

// InsertDomain gives d its id and stores it. The error is a duplicate if the
// host is taken.
func InsertDomain(ctx context.Context, tx store.DB, d *link.Domain) (err error) {
	if d.ID, err = store.Next(ctx, tx, "domain", 1); err != nil {
		return err
	}
	_, err = tx.Insert(ctx, "domains", domainColumns,
		[]any{d.ID, d.Host, d.BaseURL, d.WorkspaceID, d.IgnoreCase, d.RootURL, d.NotFoundURL, d.CreatedAt}, "")
	return err
}

// UpdateDomain stores the fields of d that can change.
func UpdateDomain(ctx context.Context, tx store.DB, d link.Domain) error {
	_, err := tx.Exec(ctx, "UPDATE $.domains SET base_url = ?, workspace_id = ?, root_url = ?, not_found_url = ? WHERE id = ?",
		d.BaseURL, d.WorkspaceID, d.RootURL, d.NotFoundURL, d.ID)
	return err
}

const banColumns = "id, cidr, reason, automatic, created_at, expires_at"

// Bans returns the bans in force at now with ids below before, newest first.
func Bans(ctx context.Context, db store.DB, now, before int64, limit int) (bans []account.Ban, err error) {
	err = db.Select(ctx, &bans, "SELECT "+banColumns+" FROM $.bans WHERE id < ? AND (expires_at = 0 OR expires_at > ?) ORDER BY id DESC LIMIT ?",
		before, now, limit)
	return bans, err
}

// AddBan gives b its id and stores it. It refuses a range that has a ban of the
// same kind, automatic or made by hand, and more than account.MaxBans of a kind.
func AddBan(ctx context.Context, s *store.Store, b *account.Ban) error {
	return s.Change(ctx, func(tx store.DB) error {
		var inForce struct {
			All  int `db:"total"`
			Same int `db:"same"`
		}
		err := tx.Get(ctx, &inForce, `SELECT COUNT(*) AS total, COUNT(CASE WHEN cidr = ? THEN 1 END) AS same
			FROM $.bans WHERE automatic = ? AND (expires_at = 0 OR expires_at > ?)`, b.CIDR, b.Automatic, b.CreatedAt)
		switch {
		case err != nil:
			return err
		case inForce.Same > 0:
			return problem.New(problem.Conflict, "already_banned", "{range} is already banned", b.CIDR)
		case inForce.All >= account.MaxBans:
			return account.TooMany("bans", account.MaxBans)
		}
		if b.ID, err = store.Next(ctx, tx, "ban", 1); err != nil {
			return err
		}
		_, err = tx.Insert(ctx, "bans", banColumns, []any{b.ID, b.CIDR, b.Reason, b.Automatic, b.CreatedAt, b.ExpiresAt}, "")
		return err
	})
}

// DeleteBan lifts a ban, and returns its range.
func DeleteBan(ctx context.Context, tx store.DB, id int64) (cidr string, err error) {
	if err := tx.Get(ctx, &cidr, "SELECT cidr FROM $.bans WHERE id = ?", id); err != nil {
		return "", err
	}
	_, err = tx.Exec(ctx, "DELETE FROM $.bans WHERE id = ?", id)
	return cidr, err
}

// BlockedHosts returns the blocked hosts that sort after a given one.
func BlockedHosts(ctx context.Context, db store.DB, after string, limit int) (hosts []account.BlockedHost, err error) {
	err = db.Select(ctx, &hosts, "SELECT host, reason, created_at FROM $.blocked_hosts WHERE host > ? ORDER BY host LIMIT ?", after, limit)
	return hosts, err
}

// InsertBlockedHost stores h. The error is a duplicate if it is blocked already.
func InsertBlockedHost(ctx context.Context, tx store.DB, h account.BlockedHost) error {
	_, err := tx.Insert(ctx, "blocked_hosts", "host, reason, created_at", []any{h.Host, h.Reason, h.CreatedAt}, "")
	return err
}

// DeleteBlockedHost unblocks a host, and reports whether it was blocked.
func DeleteBlockedHost(ctx context.Context, tx store.DB, host string) (bool, error) {
	n, err := tx.Exec(ctx, "DELETE FROM $.blocked_hosts WHERE host = ?", host)
	return n > 0, err
}
