package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// WorkspaceOf returns the one of some workspaces that has a job, or zero. It
// checks no permission, so name only the caller's own.
func (s *Service) WorkspaceOf(ctx context.Context, kind campaign.Kind, id int64, among []int64) (int64, error) {
	return campaigndb.WorkspaceOf(ctx, s.cfg.Store.Shards(), kind, id, among)
}
