// Package campaigndb stores jobs, the rows of their files, and what became of
// each row.
package campaigndb

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// ErrOvertaken reports that a job is no longer as the caller last saw it:
// another process has got further, or an attempt that seemed to fail did not.
var ErrOvertaken = errors.New("the job has moved on")

const (
	jobColumns = "group_id, id, workspace_id, kind, state, position, total, done, failed, conflicts, existing, restored, " +
		"created_by, created_at, finished_at, erased_at, name, error, spec"
	theJob = " WHERE group_id = ? AND id = ?"
	// dueNow is earlier than any clock.
	dueNow = 1
	// stagingTime is how long a console has to store a file's rows, before they
	// count as left behind by a crash.
	stagingTime = time.Hour
	// A lease that ends more than longestLease ahead is from before a clock was set back.
	longestLease = time.Minute
	isDue        = "(due_at BETWEEN ? AND ? OR due_at > ? AND state <> '" + string(campaign.Staging) + "')"
)

type jobRow struct {
	campaign.Job
	SpecJSON string `db:"spec"`
	Cause    string `db:"error"`
}

// encodeCause keeps a problem whole, so that it can be translated.
func encodeCause(cause *problem.Error) string {
	if cause == nil {
		return ""
	}
	text, _ := json.Marshal(cause) // it holds only strings and numbers
	return string(text)
}

// decodeCause also reads format 1, which kept the sentence alone.
func decodeCause(text string) *problem.Error {
	if text == "" {
		return nil
	}
	var cause problem.Error
	if json.Unmarshal([]byte(text), &cause) != nil {
		return &problem.Error{Kind: problem.Conflict, Detail: text}
	}
	return &cause
}

func selectJobs(ctx context.Context, db store.DB, query string, args ...any) ([]campaign.Job, error) {
	var rows []jobRow
	if err := db.Select(ctx, &rows, query, args...); err != nil {
		return nil, err
	}
	jobs := make([]campaign.Job, len(rows))
	for i, row := range rows {
		jobs[i] = row.Job
		jobs[i].Error = decodeCause(row.Cause)
		if err := json.Unmarshal([]byte(row.SpecJSON), &jobs[i].Spec); err != nil {
			return nil, fmt.Errorf("job %d: %w", row.ID, err)
		}
	}
	return jobs, nil
}

// Insert stores a Staging or busy job, unless it is there already.
func Insert(ctx context.Context, db store.DB, j campaign.Job) error {
	spec, err := json.Marshal(j.Spec)
	if err != nil {
		return err
	}
	due := int64(dueNow)
	if j.State == campaign.Staging {
		due = db.Now().Add(stagingTime).UnixMilli()
	}
	_, err = db.Insert(ctx, "jobs", jobColumns+", due_at, worker", []any{
		j.GroupID, j.ID, j.WorkspaceID, string(j.Kind), string(j.State), 0, j.Total, 0, 0, 0, 0, 0,
		j.CreatedBy, j.CreatedAt, 0, 0, j.Name, "", string(spec), due, 0,
	}, db.KeepExisting("id"))
	if err == nil && j.State == campaign.Staging { // a repeated request gets the full time again
		_, err = db.Exec(ctx, "UPDATE $.jobs SET due_at = ?"+theJob+" AND state = ?", due, j.GroupID, j.ID, string(j.State))
	}
	return err
}

// Get returns a job of a group, and whether there is one.
func Get(ctx context.Context, db store.DB, groupID, id int64) (campaign.Job, bool, error) {
	jobs, err := selectJobs(ctx, db, "SELECT "+jobColumns+" FROM $.jobs"+theJob, groupID, id)
	if len(jobs) == 0 {
		return campaign.Job{}, false, err
	}
	return jobs[0], true, nil
}

// Filter picks jobs that are neither Staging nor Deleting. ID and Before are optional.
type Filter struct {
	WorkspaceID int64
	Kind        campaign.Kind
	ID          int64
	Before      int64 // an id
	Limit       int
}

// List returns the matching jobs of the given shards, newest first. With an
// error come the jobs of the servers that did answer.
func List(ctx context.Context, shards []store.DB, f Filter) ([]campaign.Job, error) {
	where, args := "workspace_id = ? AND kind = ? AND state NOT IN (?, ?)", []any{f.WorkspaceID, string(f.Kind), string(campaign.Staging), string(campaign.Deleting)}
	for _, c := range []struct {
		condition string
		value     int64
	}{{"id = ?", f.ID}, {"id < ?", f.Before}} {
		if c.value != 0 {
			where, args = where+" AND "+c.condition, append(args, c.value)
		}
	}
	query := "SELECT " + jobColumns + " FROM $.jobs WHERE " + where
	if f.ID == 0 { // a limit costs MySQL a temporary table for each shard, and one job is polled often
		query += fmt.Sprintf(" ORDER BY id DESC LIMIT %d", f.Limit)
	}
	var all []campaign.Job
	var errs []error
	for _, together := range ByServer(shards) {
		jobs, err := selectAcross(ctx, together, query, args)
		all, errs = append(all, jobs...), append(errs, err)
	}
	slices.SortFunc(all, func(a, b campaign.Job) int { return cmp.Compare(b.ID, a.ID) })
	return all[:min(len(all), f.Limit)], errors.Join(errs...)
}

// ByServer groups shards by the server that they are on.
func ByServer(shards []store.DB) map[*store.Server][]store.DB {
	servers := map[*store.Server][]store.DB{}
	for _, db := range shards {
		servers[db.Server] = append(servers[db.Server], db)
	}
	return servers
}

// selectAcross runs a query on several shards of one server in one round trip.
func selectAcross(ctx context.Context, shards []store.DB, query string, args []any) ([]campaign.Job, error) {
	var parts []string
	var allArgs []any
	for _, db := range shards {
		parts = append(parts, fmt.Sprintf("SELECT * FROM (%s) s%d", db.Qualify(query), db.Index))
		allArgs = append(allArgs, args...)
	}
	return selectJobs(ctx, shards[0], strings.Join(parts, " UNION ALL "), allArgs...)
}

// Busy returns a workspace's jobs on one shard that are under way.
func Busy(ctx context.Context, db store.DB, workspaceID int64) ([]campaign.Job, error) {
	return selectJobs(ctx, db, "SELECT "+jobColumns+" FROM $.jobs"+db.UseIndex("jobs_by_due")+" WHERE due_at >= ? AND workspace_id = ? AND state <> ?",
		dueNow, workspaceID, string(campaign.Staging))
}

// dueAt returns the arguments of isDue.
func dueAt(now time.Time) []any {
	return []any{dueNow, now.UnixMilli(), now.Add(longestLease).UnixMilli()}
}

// Due returns some of the jobs, on shards of one server, that no creator holds.
// A workspace's oldest fix and oldest file come before any other's second, so
// that a long queue hides nobody.
func Due(ctx context.Context, shards []store.DB, now time.Time) ([]campaign.Job, error) {
	shards, err := withDue(ctx, shards, now)
	if len(shards) == 0 {
		return nil, err
	}
	const placed = "ROW_NUMBER() OVER (PARTITION BY workspace_id, kind = '" + string(campaign.KindFix) + "' ORDER BY id)"
	return selectAcross(ctx, shards, "SELECT "+jobColumns+" FROM (SELECT group_id AS due_group, id AS due_id, "+placed+" AS place FROM $.jobs"+
		shards[0].UseIndex("jobs_by_due")+" WHERE "+isDue+") due"+shards[0].OrderedJoin()+"$.jobs ON group_id = due_group AND id = due_id"+
		" ORDER BY place, id LIMIT 16", dueAt(now))
}

// Take gives a due job to a worker until the given time, and reports whether
// no other was quicker. The lease only saves work: Advance and FinishChunk are
// what keep two workers from doing a slice twice.
func Take(ctx context.Context, db store.DB, j campaign.Job, worker int64, now, until time.Time) (bool, error) {
	n, err := db.Exec(ctx, "UPDATE $.jobs SET worker = ?, due_at = ?"+theJob+" AND state = ? AND "+isDue,
		append([]any{worker, until.UnixMilli(), j.GroupID, j.ID, string(j.State)}, dueAt(now)...)...)
	return n == 1, err
}

// Hold moves the end of a worker's lease, if it still has the job.
func Hold(ctx context.Context, db store.DB, j campaign.Job, worker int64, until time.Time) error {
	_, err := db.Exec(ctx, "UPDATE $.jobs SET due_at = ?"+theJob+" AND worker = ? AND due_at <> 0", until.UnixMilli(), j.GroupID, j.ID, worker)
	return err
}

// Advance moves a job from j.Position to a later one and adds to its counts.
func Advance(ctx context.Context, tx store.DB, j campaign.Job, position int64, add campaign.Progress) error {
	return changeOne(tx.Exec(ctx, "UPDATE $.jobs SET position = ?, done = done + ?, failed = failed + ?, restored = restored + ?"+
		theJob+" AND state = ? AND position = ?",
		position, add.Done, add.Failed, add.Restored, j.GroupID, j.ID, string(j.State), j.Position))
}

// Pin keeps a job from moving on until tx ends. It returns ErrOvertaken if the
// job is no longer at j.State and j.Position.
func Pin(ctx context.Context, tx store.DB, j campaign.Job) error {
	var ids []int64
	err := tx.Select(ctx, &ids, "SELECT id FROM $.jobs"+theJob+" AND state = ? AND position = ?"+tx.ForShare(), j.GroupID, j.ID, string(j.State), j.Position)
	return changeOne(int64(len(ids)), err)
}

// Start puts a job into a busy state at the given position, for any creator
// to take. It returns ErrOvertaken unless the job is still in j.State.
func Start(ctx context.Context, db store.DB, j campaign.Job, state campaign.State, position int64) error {
	return changeOne(db.Exec(ctx, "UPDATE $.jobs SET state = ?, position = ?, due_at = ?, worker = 0, error = '', restored = 0, finished_at = 0"+theJob+" AND state = ? AND position = ?",
		string(state), position, dueNow, j.GroupID, j.ID, string(j.State), j.Position))
}

// Finish ends a job, or returns ErrOvertaken. cause is nil unless it has failed.
func Finish(ctx context.Context, db store.DB, j campaign.Job, state campaign.State, cause *problem.Error) error {
	return changeOne(end(ctx, db, j, state, cause, "state = ? AND position = ?", string(j.State), j.Position))
}

// end puts a job that meets a condition into a final state.
func end(ctx context.Context, db store.DB, j campaign.Job, state campaign.State, cause *problem.Error, condition string, args ...any) (changed int64, err error) {
	err = db.Tx(ctx, func(tx store.DB) (err error) {
		changed, err = tx.Exec(ctx, "UPDATE $.jobs SET state = ?, error = ?, due_at = 0, finished_at = ?"+theJob+" AND "+condition,
			append([]any{string(state), encodeCause(cause), time.Now().UnixMilli(), j.GroupID, j.ID}, args...)...)
		if changed == 1 && j.Kind == campaign.KindCampaign {
			items := []eventdb.Item{{ID: j.ID, Note: string(state)}}
			eventdb.Append(tx, eventdb.Entry{Type: eventdb.CampaignFinished, WorkspaceID: j.WorkspaceID, GroupID: j.GroupID, Items: items})
		}
		return err
	})
	return changed, err
}

// Discard removes a job and its rows, if it is still in j.State.
func Discard(ctx context.Context, db store.DB, j campaign.Job) error {
	return db.Tx(ctx, func(tx store.DB) error {
		if err := changeOne(tx.Exec(ctx, "DELETE FROM $.jobs"+theJob+" AND state = ?", j.GroupID, j.ID, string(j.State))); err != nil {
			return err
		}
		return DeleteChunks(ctx, tx, j, j.Spec.Chunks)
	})
}

func changeOne(changed int64, err error) error {
	if err == nil && changed != 1 {
		return ErrOvertaken
	}
	return err
}

// Cancel fails a job if it is Running, wherever it has got to.
func Cancel(ctx context.Context, db store.DB, j campaign.Job, cause *problem.Error) error {
	_, err := end(ctx, db, j, campaign.Failed, cause, "state = ?", string(campaign.Running))
	return err
}
