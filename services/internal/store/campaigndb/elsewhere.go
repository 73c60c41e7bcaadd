package campaigndb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// WorkspaceOf returns the one of some workspaces that has a job, or zero.
func WorkspaceOf(ctx context.Context, shards []store.DB, kind campaign.Kind, id int64, among []int64) (int64, error) {
	if len(among) == 0 {
		return 0, nil
	}
	// Written out, because arguments are repeated for each shard, and would be too many.
	ids := make([]string, len(among))
	for i, workspace := range among {
		ids[i] = link.FormatID(workspace)
	}
	query := fmt.Sprintf("SELECT %s FROM $.jobs WHERE workspace_id IN (%s) AND kind = ? AND id = ?", jobColumns, strings.Join(ids, ", "))
	var errs []error
	for _, together := range ByServer(shards) {
		jobs, err := selectAcross(ctx, together, query, []any{string(kind), id})
		if len(jobs) > 0 {
			return jobs[0].WorkspaceID, nil
		}
		errs = append(errs, err)
	}
	return 0, errors.Join(errs...)
}
