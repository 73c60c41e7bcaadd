package jobs

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// deleteSpentFixes removes the fixes of a group, and of its campaigns, that are in no
// link's history any more. They have nothing to undo, and one that changed only links
// that are erased may have their number or address as its text.
func deleteSpentFixes(ctx context.Context, db store.DB, groupID int64) error {
	fixes, err := campaigndb.Fixes(ctx, db, groupID)
	// An import has no recipients, and its links may be in other groups.
	fixes = slices.DeleteFunc(fixes, func(fix campaign.Job) bool { return fix.Busy() || fix.Spec.Source.Kind == campaign.KindImport })
	if len(fixes) == 0 {
		return err
	}
	recorded, err := campaigndb.RecordedFixes(ctx, db, groupID)
	if err != nil {
		return err
	}
	for _, fix := range fixes {
		if slices.Contains(recorded, fix.ID) {
			continue
		}
		if err := campaigndb.Discard(ctx, db, fix); err != nil {
			return err
		}
	}
	return nil
}
