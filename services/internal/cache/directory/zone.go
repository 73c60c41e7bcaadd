package directory

import (
	"cmp"
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

// SetDefaultZone sets the zone of workspaces that have chosen none, which is
// otherwise UTC.
func (d *Directory) SetDefaultZone(zone *time.Location) { d.defaultZone.Store(zone) }

// DefaultZone returns the zone of workspaces that have chosen none.
func (d *Directory) DefaultZone() *time.Location { return cmp.Or(d.defaultZone.Load(), time.UTC) }

// Zone returns the time zone in which a workspace's days run, as of Current.
// It costs one query a workspace after each change to the control schema.
func (d *Directory) Zone(ctx context.Context, workspaceID int64) (*time.Location, error) {
	v := d.Current()
	return remember(ctx, v, &v.zones, workspaceID, func(ctx context.Context, _ store.DB, id int64) (*time.Location, error) {
		workspace, err := v.Workspace(ctx, id)
		if err != nil {
			return nil, err
		}
		// A name that only another process's zone database has must not stop clicks.
		if zone, err := time.LoadLocation(workspace.TimeZone); err == nil && workspace.TimeZone != "" {
			return zone, nil
		}
		return d.DefaultZone(), nil
	})
}
