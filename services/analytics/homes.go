package analytics

import (
	"context"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/deliverydb"
)

const (
	// lookupTimeout is how long the clicks of known groups wait for the control schema.
	lookupTimeout = 2 * time.Second
	// zonePause is how long a zone is not asked for again after a failure.
	zonePause = 30 * time.Second
)

// home is what storing a group's clicks needs to know.
type home struct {
	deliverydb.Placement
	zone *time.Location
}

// homes outlives the directory's views, and learns of groups before their first
// click, so that the other servers do not depend on the one with the control schema.
type homes struct {
	store     *store.Store
	directory *directory.Directory

	mu     sync.Mutex // guards the maps
	groups map[int64]deliverydb.Placement
	zones  map[int64]knownZone // by workspace
}

type knownZone struct {
	zone     *time.Location
	askAfter time.Time
}

func newHomes(s *store.Store, d *directory.Directory) *homes {
	return &homes{store: s, directory: d, groups: map[int64]deliverydb.Placement{}, zones: map[int64]knownZone{}}
}

// find returns a group's home, or a NotFound error.
func (h *homes) find(ctx context.Context, groupID int64) (home, error) {
	h.mu.Lock()
	placed, known := h.groups[groupID]
	h.mu.Unlock()
	if !known {
		group, err := h.directory.Current().Group(ctx, groupID)
		if err != nil {
			return home{}, err
		}
		placed = deliverydb.Placement{GroupID: groupID, WorkspaceID: group.WorkspaceID, Shard: group.Shard}
		h.add(placed)
	}
	zone, err := h.zone(ctx, placed.WorkspaceID)
	return home{placed, zone}, err
}

// add reports whether the zone of the group's workspace is known.
func (h *homes) add(placed deliverydb.Placement) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.groups[placed.GroupID] = placed
	return h.zones[placed.WorkspaceID].zone != nil
}

// zone makes do with the last answer while the control schema gives none.
func (h *homes) zone(ctx context.Context, workspaceID int64) (*time.Location, error) {
	h.mu.Lock()
	last := h.zones[workspaceID]
	h.mu.Unlock()
	if time.Now().Before(last.askAfter) {
		return last.zone, nil
	}
	zone, err := h.directory.Zone(ctx, workspaceID)
	next := knownZone{zone: zone}
	if err != nil {
		if last.zone == nil {
			return nil, err
		}
		next = knownZone{last.zone, time.Now().Add(zonePause)}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.zones[workspaceID] = next
	return next.zone, nil
}

// learn reads the groups after one, and returns the last that it got to.
func (h *homes) learn(ctx context.Context, after int64) (int64, error) {
	added, err := deliverydb.PlacementsAfter(ctx, h.store.Control(), after)
	if err != nil {
		return after, err
	}
	for _, placed := range added {
		if !h.add(placed) {
			if _, err := h.zone(ctx, placed.WorkspaceID); err != nil {
				return after, err
			}
		}
		after = placed.GroupID
	}
	return after, nil
}

// Run learns of new groups until ctx ends. Without it, a group's first click needs
// the control schema.
func (w *Writer) Run(ctx context.Context) error {
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	var version, last int64
	for {
		if current := w.cfg.Directory.Current().Version; current != version {
			var err error
			if last, err = w.homes.learn(ctx, last); err != nil {
				w.cfg.Log.DebugContext(ctx, "cannot read the new groups", "error", err)
			} else {
				version = current
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}
