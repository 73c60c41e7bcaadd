package directory

import (
	"context"

	"github.com/hopline/hopline/services/internal/click/verdict"
)

// Rules returns a workspace's.
func (d *Directory) Rules(ctx context.Context, workspaceID int64) (*verdict.Rules, error) {
	workspace, err := d.Current().Workspace(ctx, workspaceID)
	if err != nil {
		return nil, err
	}
	zone, err := d.Zone(ctx, workspaceID)
	return &verdict.Rules{Zone: zone, Policy: verdict.PolicyOf(workspace)}, err
}

// ScannerPolicy returns that of a group's workspace.
func (v *View) ScannerPolicy(ctx context.Context, groupID int64) (verdict.Policy, error) {
	group, err := v.Group(ctx, groupID)
	if err != nil {
		return verdict.Policy{}, err
	}
	workspace, err := v.Workspace(ctx, group.WorkspaceID)
	return verdict.PolicyOf(workspace), err
}
