package jobs

import (
	"context"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/platform/fair"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
)

const (
	// laneWidth is how many steps of a lane's jobs a process runs at once.
	laneWidth = 3
	// maxHeld is the most jobs that a lane holds, nearly all waiting for a turn.
	maxHeld = 64
)

// lane is a process's share of one sort of job. Files have one, and fixes and
// erasures another: those must not queue behind campaigns.
//
// Workspaces take turns at its steps, so a small upload is never held up until
// a large one ends.
type lane struct {
	steps *fair.Queue
	held  map[int64]int64 // the workspace, by job; guarded by Worker.mu
}

func newLane() *lane { return &lane{steps: fair.New(laneWidth, 1), held: map[int64]int64{}} }

func (w *Worker) laneOf(job campaign.Job) *lane {
	if job.Kind == campaign.KindFix || job.Kind == campaign.KindErasure {
		return w.fixes
	}
	return w.files
}

// admit leaves a job to other creators once its lane is full, unless its
// workspace has none here.
func (w *Worker) admit(job campaign.Job) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	held, most := w.laneOf(job).held, maxHeld
	for id, workspaceID := range held {
		if id == job.ID {
			return false
		}
		if workspaceID == job.WorkspaceID {
			most = laneWidth
		}
	}
	if len(held) >= most {
		return false
	}
	held[job.ID] = job.WorkspaceID
	return true
}

func (w *Worker) dismiss(job campaign.Job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.laneOf(job).held, job.ID)
}

// inTurn runs bulk writes to SQLite one at a time. Its one writing connection
// goes to a waiter at random, so two slices could hand it back and forth while
// somebody's edit waits.
func (r *run) inTurn(ctx context.Context, db store.DB, write func() error) error {
	if db.Schema != "" { // MySQL
		return write()
	}
	release, err := r.writes.Take(ctx, r.job.WorkspaceID)
	if err != nil {
		return problem.Outage("the database", err)
	}
	defer release()
	return write()
}
