package analytics

import (
	"context"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/deliverydb"
)

const (
	// lookupTimeout is how long the clicks of known groups wait for the control schema.
	lookupTimeout = 2 * time.Second
	// rulesPause is how long a workspace's rules are not asked for again after a failure.
	rulesPause = 30 * time.Second
)

// home is what storing a group's clicks needs to know.
type home struct {
	deliverydb.Placement
	rules *verdict.Rules
}

// homes outlives the directory's views, and learns of groups before their first
// click, so that the other servers do not depend on the one with the control schema.
type homes struct {
	store     *store.Store
	directory *directory.Directory

	mu     sync.Mutex // guards the maps
	groups map[int64]deliverydb.Placement
	known  map[int64]knownRules // by workspace
}

type knownRules struct {
	rules    *verdict.Rules
	askAfter time.Time
}

func newHomes(s *store.Store, d *directory.Directory) *homes {
	return &homes{store: s, directory: d, groups: map[int64]deliverydb.Placement{}, known: map[int64]knownRules{}}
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
	rules, err := h.rules(ctx, placed.WorkspaceID)
	return home{placed, rules}, err
}

// add reports whether the rules of the group's workspace are known.
func (h *homes) add(placed deliverydb.Placement) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.groups[placed.GroupID] = placed
	return h.known[placed.WorkspaceID].rules != nil
}

// rules makes do with the last answer while the control schema gives none.
func (h *homes) rules(ctx context.Context, workspaceID int64) (*verdict.Rules, error) {
	h.mu.Lock()
	last := h.known[workspaceID]
	h.mu.Unlock()
	if time.Now().Before(last.askAfter) {
		return last.rules, nil
	}
	rules, err := h.directory.Rules(ctx, workspaceID)
	next := knownRules{rules: rules}
	if err != nil {
		if last.rules == nil {
			return nil, err
		}
		next = knownRules{last.rules, time.Now().Add(rulesPause)}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.known[workspaceID] = next
	return next.rules, nil
}

// learn reads the groups after one, and returns the last that it got to.
func (h *homes) learn(ctx context.Context, after int64) (int64, error) {
	added, err := deliverydb.PlacementsAfter(ctx, h.store.Control(), after)
	if err != nil {
		return after, err
	}
	for _, placed := range added {
		if !h.add(placed) {
			if _, err := h.rules(ctx, placed.WorkspaceID); err != nil {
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
	var version, last int64
	wait.Every(ctx, 200*time.Millisecond, func() {
		if current := w.cfg.Directory.Current().Version; current != version {
			var err error
			if last, err = w.homes.learn(ctx, last); err != nil {
				w.cfg.Log.DebugContext(ctx, "cannot read the new groups", "error", err)
			} else {
				version = current
			}
		}
	})
	return nil
}
