package campaigndb

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/store"
)

func init() { store.RegisterBackfill("hashImportPasswords", hashImportPasswords) }

// hashImportPasswords hashes and does not blank, so that a stopped import can go on.
func hashImportPasswords(ctx context.Context, s store.Slice) error {
	var imports []jobRow
	condition, args := s.Where("")
	err := s.Tx.Select(ctx, &imports, "SELECT group_id, id, state, created_at, spec FROM $.jobs WHERE "+condition+" AND kind = 'import'", args...)
	if err != nil {
		return err
	}
	for _, row := range imports {
		if err := json.Unmarshal([]byte(row.SpecJSON), &row.Spec); err != nil {
			return fmt.Errorf("job %d: %w", row.ID, err)
		}
		// A finished import hid its cells, but not the hyperlinks of a workbook behind them.
		if layout := &row.Spec.Layout; layout.Column(campaign.Password) < 0 || row.State == campaign.Done && layout.Format != sheet.XLSX {
			continue
		}
		if err := hashStoredPasswords(ctx, s.Tx, row.Job); err != nil {
			return err
		}
	}
	return nil
}

func hashStoredPasswords(ctx context.Context, tx store.DB, j campaign.Job) error {
	mapper, err := j.Spec.Layout.Mapper()
	if err != nil {
		return err
	}
	hasher := campaign.NewHasher(mapper, func(plain string, n int) (string, error) {
		return password.HashSeeded(ctx, plain, fmt.Sprint(j.ID, j.CreatedAt, n))
	})
	for seq := range j.Spec.Chunks {
		rows, err := Rows(ctx, tx, j, seq)
		if store.IsMissing(err) { // an upload that broke off
			continue
		} else if err != nil {
			return err
		}
		if err := hasher.Hash(rows); err != nil {
			return err
		}
		if err := ReplaceRows(ctx, tx, j, seq, rows); err != nil {
			return err
		}
	}
	return nil
}
