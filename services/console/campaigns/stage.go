package campaigns

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// storeBytes is how much of a file goes into one commit.
const storeBytes = 1 << 20

// staged is a file that has been read to its end, as chunks in a temporary
// file. Nothing reaches the database before that.
type staged struct {
	file   *sheet.TempFile
	start  int64 // where the first chunk is
	sizes  []int // of each chunk
	rows   int64
	layout campaign.Layout
}

// fill reads the table, and shows visit each row that wants a link.
func (st *staged) fill(ctx context.Context, table *campaign.Table, visit func(sheet.Row) error) error {
	var rows []sheet.Row
	size := 0
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			st.rows, st.layout = table.Count(), table.Layout
			return st.add(ctx, rows)
		}
		if err != nil {
			return err
		}
		if visit != nil && row.Number >= table.Layout.FirstRow {
			if err := visit(row); err != nil {
				return err
			}
		}
		if table.Layout.ChunkFull(len(st.sizes), len(rows), size) {
			if err := st.add(ctx, rows); err != nil {
				return err
			}
			rows, size = rows[:0], 0
		}
		rows, size = append(rows, row), size+campaign.RowSize(row)
	}
}

func (st *staged) add(ctx context.Context, rows []sheet.Row) error {
	if err := ctx.Err(); err != nil {
		return problem.Outage("the reader of files", err)
	}
	n, err := st.file.Write(campaign.EncodeRows(rows))
	if err != nil {
		return fmt.Errorf("stage a file: %w", err)
	}
	st.sizes = append(st.sizes, n)
	return nil
}

// store copies the chunks to the job's shard, and leaves the job Staging. It is
// safe to repeat with the same file.
func (s *Service) store(ctx context.Context, job campaign.Job, st *staged) (campaign.Job, error) {
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return job, err
	}
	job.State, job.Total, job.Spec.Layout, job.Spec.Chunks = campaign.Staging, st.rows, st.layout, int64(len(st.sizes))
	if err := campaigndb.Insert(ctx, db, job); err != nil {
		return job, err
	}
	var batch [][]byte
	offset, stored := st.start, st.start
	for i, size := range st.sizes {
		chunk := make([]byte, size)
		if _, err := st.file.ReadAt(chunk, offset); err != nil {
			return job, fmt.Errorf("read a staged file: %w", err)
		}
		batch, offset = append(batch, chunk), offset+int64(size)
		if offset-stored < storeBytes && i < len(st.sizes)-1 {
			continue
		}
		if err := campaigndb.InsertChunks(ctx, db, job, int64(i+1-len(batch)), batch); err != nil {
			return job, err
		}
		batch, stored = nil, offset
	}
	return job, nil
}
