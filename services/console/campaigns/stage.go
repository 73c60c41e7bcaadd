package campaigns

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/platform/password"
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

	// open holds the rows of the chunk that push is filling, and openSize their size.
	open     []sheet.Row
	openSize int
}

// fill reads the table, and shows visit each row that wants a link.
func (st *staged) fill(ctx context.Context, table *campaign.Table, visit func(sheet.Row) error) error {
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			st.rows, st.layout = table.Count(), table.Layout
			return st.add(ctx, st.open)
		}
		if err != nil {
			return err
		}
		if visit != nil && row.Number >= table.Layout.FirstRow {
			if err := visit(row); err != nil {
				return err
			}
		}
		if err := st.push(ctx, &table.Layout, row); err != nil {
			return err
		}
	}
}

// push begins a new chunk if the open one is full. The caller adds the last one.
func (st *staged) push(ctx context.Context, layout *campaign.Layout, row sheet.Row) error {
	if layout.ChunkFull(len(st.sizes), len(st.open), st.openSize) {
		if err := st.add(ctx, st.open); err != nil {
			return err
		}
		st.open, st.openSize = st.open[:0], 0
	}
	st.open, st.openSize = append(st.open, row), st.openSize+campaign.RowSize(row)
	return nil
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

// hashPasswords keeps plain passwords from ever reaching the database, and so
// its backups, however the import ends.
func (st *staged) hashPasswords(ctx context.Context, mapper *campaign.Mapper) error {
	if st.layout.Column(campaign.Password) < 0 {
		return nil
	}
	hasher := campaign.NewHasher(mapper, func(plain string, _ int) (string, error) { return password.Hash(ctx, plain) })
	// The new chunks follow the old ones in the file.
	old, offset := st.sizes, int64(0)
	st.sizes = nil
	for _, size := range old {
		chunk := make([]byte, size)
		if _, err := st.file.ReadAt(chunk, offset); err != nil {
			return fmt.Errorf("read a staged file: %w", err)
		}
		rows, err := campaign.DecodeRows(chunk)
		if err != nil {
			return err
		}
		if err := hasher.Hash(rows); err != nil {
			return err
		}
		if err := st.add(ctx, rows); err != nil {
			return err
		}
		offset += int64(size)
	}
	st.start = offset
	return nil
}

func (s *Service) stage(ctx context.Context, actor account.Actor, up *Upload, survey *importSurvey) (st *staged, err error) {
	st = &staged{}
	if st.file, err = sheet.NewTempFile(s.cfg.TempDir); err != nil {
		return nil, err
	}
	if survey == nil {
		err = s.read(ctx, actor, up, campaign.ForCampaign, func(table *campaign.Table) error { return st.fill(ctx, table, nil) })
	} else {
		err = s.read(ctx, actor, up, campaign.ForImport, func(table *campaign.Table) error {
			if err := survey.begin(table); err != nil {
				return err
			}
			return st.fill(ctx, table, survey.visit)
		})
	}
	if err != nil {
		st.file.Close()
		return nil, err
	}
	return st, nil
}
