package campaigndb

import (
	"context"
	"database/sql"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/store"
)

const filterColumns = "group_id, job_id, seq, contacts"

func init() { store.RegisterBackfill("filterContacts", filterContacts) }

// filterContacts passes over erased campaigns, whose links may hold what their rows
// do not. A chunk without a filter is always read.
func filterContacts(ctx context.Context, s store.Slice) error {
	var chunks []struct {
		Chunk
		Cells []byte `db:"cells"`
	}
	condition, args := s.Where("c")
	err := s.Tx.Select(ctx, &chunks, "SELECT c.group_id, c.job_id, c.seq, c.cells FROM $.job_chunks c"+s.Tx.OrderedJoin()+
		"$.jobs j ON j.group_id = c.group_id AND j.id = c.job_id WHERE "+condition+" AND j.kind = 'campaign' AND j.erased_at = 0", args...)
	if err != nil {
		return err
	}
	for _, c := range chunks {
		if err := insertFilters(ctx, s.Tx, campaign.Job{GroupID: c.GroupID, ID: c.JobID}, c.Seq, [][]byte{c.Cells}); err != nil {
			return err
		}
	}
	return nil
}

func insertFilters(ctx context.Context, db store.DB, j campaign.Job, seq int64, chunks [][]byte) error {
	var values []any
	for i, chunk := range chunks {
		rows, err := campaign.DecodeRows(chunk)
		if err != nil {
			return err
		}
		values = append(values, j.GroupID, j.ID, seq+int64(i), campaign.ContactFilter(rows, nil))
	}
	_, err := db.Insert(ctx, "job_filters", filterColumns, values, db.KeepExisting("seq"))
	return err
}

// ReplaceFilter stores a chunk's campaign.ContactFilter.
func ReplaceFilter(ctx context.Context, db store.DB, j campaign.Job, seq int64, filter []byte) error {
	_, err := db.Insert(ctx, "job_filters", filterColumns, []any{j.GroupID, j.ID, seq, filter},
		db.Upsert("group_id, job_id, seq", "contacts = "+db.Inserted("contacts")))
	return err
}

// Chunk names a chunk of a job.
type Chunk struct {
	GroupID int64 `db:"group_id"`
	JobID   int64 `db:"job_id"`
	Seq     int64 `db:"seq"`
}

// ChunksWith returns the chunks of a workspace's campaigns in which a person may be.
func ChunksWith(ctx context.Context, db store.DB, workspaceID int64, person campaign.Person) (chunks []Chunk, err error) {
	err = db.Each(ctx, func(rows *sqlx.Rows) error {
		var c Chunk
		var filter sql.RawBytes
		if err := rows.Scan(&c.GroupID, &c.JobID, &c.Seq, &filter); err != nil {
			return err
		}
		if person.MayBeIn(filter) {
			chunks = append(chunks, c)
		}
		return nil
	}, "SELECT c.group_id, c.job_id, c.seq, f.contacts FROM $.jobs j"+db.OrderedJoin()+"$.job_chunks c ON c.group_id = j.group_id AND c.job_id = j.id"+
		" LEFT JOIN $.job_filters f ON f.group_id = c.group_id AND f.job_id = c.job_id AND f.seq = c.seq"+
		" WHERE j.workspace_id = ? AND j.kind = ? AND j.state NOT IN (?, ?)",
		workspaceID, string(campaign.KindCampaign), string(campaign.Staging), string(campaign.Deleting))
	return chunks, err
}

// Lock is Get, and keeps every other caller of Lock, and every change to the job,
// waiting until tx ends. Whoever rewrites a chunk calls it before reading that.
func Lock(ctx context.Context, tx store.DB, groupID, id int64) (campaign.Job, bool, error) {
	jobs, err := selectJobs(ctx, tx, "SELECT "+jobColumns+" FROM $.jobs"+theJob+tx.ForUpdate(), groupID, id)
	if len(jobs) == 0 {
		return campaign.Job{}, false, err
	}
	return jobs[0], true, nil
}

// CountErasedChunk adds one to ErasedChunks. It commits with the chunk.
func CountErasedChunk(ctx context.Context, tx store.DB, j campaign.Job) error {
	_, err := tx.Exec(ctx, "UPDATE $.jobs SET erased_chunks = erased_chunks + 1"+theJob, j.GroupID, j.ID)
	return err
}

// ErasedChunks returns a number that rises whenever an erasure rewrites some of a
// campaign's rows, or -1 if the campaign is deleted or being deleted.
func ErasedChunks(ctx context.Context, db store.DB, j campaign.Job) (n int64, err error) {
	err = db.Get(ctx, &n, "SELECT COALESCE(MAX(erased_chunks), -1) FROM $.jobs"+theJob+" AND state <> ?", j.GroupID, j.ID, string(campaign.Deleting))
	return n, err
}

// MarkErased records that a campaign's recipients have been erased, and whether
// that kept nothing.
func MarkErased(ctx context.Context, db store.DB, groupID, id int64, whole bool) error {
	_, err := db.Exec(ctx, "UPDATE $.jobs SET erased_at = ?, erased_whole = (erased_whole OR ?)"+theJob, time.Now().UnixMilli(), whole, groupID, id)
	return err
}

// Unerased returns some of a workspace's campaigns that have ended, were made
// before a time, and may still hold something of their recipients.
func Unerased(ctx context.Context, db store.DB, workspaceID int64, before time.Time) ([]campaign.Job, error) {
	return selectJobs(ctx, db, "SELECT "+jobColumns+" FROM $.jobs WHERE workspace_id = ? AND kind = ? AND erased_whole = 0 AND created_at < ?"+
		" AND state IN (?, ?) ORDER BY id LIMIT 200", workspaceID, string(campaign.KindCampaign), before.UnixMilli(), string(campaign.Done), string(campaign.Failed))
}

// HasCampaign reports whether a group has one.
func HasCampaign(ctx context.Context, db store.DB, groupID int64) (has bool, err error) {
	err = db.Get(ctx, &has, "SELECT EXISTS (SELECT 1 FROM $.jobs WHERE group_id = ? AND kind = ?)", groupID, string(campaign.KindCampaign))
	return has, err
}
