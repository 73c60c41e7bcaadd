package controldb

import (
	"context"
	"strings"

	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
)

// SetScannerPolicy stores a workspace's. tx comes from Store.Change.
func SetScannerPolicy(ctx context.Context, tx store.DB, workspaceID int64, p verdict.Policy) error {
	_, err := tx.Exec(ctx, "UPDATE $.workspaces SET scanners_off = ?, trusted_networks = ? WHERE id = ?", p.Off, strings.Join(p.Networks, "\n"), workspaceID)
	return err
}
