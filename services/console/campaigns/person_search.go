package campaigns

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// MaxPersonRows is the most rows that one number or address may be in. More than
// that is a shop's own number, in a column of every row.
const MaxPersonRows = 1000

// sighting is where a person is in one chunk.
type sighting struct {
	job  campaign.Job
	db   store.DB
	seq  int64
	rows []int
	// countries holds the calling codes that those rows give the person's number.
	countries []int
}

// primaries returns the shards of a workspace, without their replicas' lag.
func (s *Service) primaries(ctx context.Context, workspaceID int64) ([]store.DB, error) {
	shards, err := s.cfg.Directory.Current().Shards(ctx, workspaceID)
	for i, shard := range shards {
		shards[i] = s.cfg.Store.Shard(shard.Index)
	}
	return shards, err
}

// locate finds a person in all of a workspace's campaigns, the newest first, and
// counts the rows. It fails if a shard is missing.
func (s *Service) locate(ctx context.Context, workspaceID int64, contact string) (all []sighting, rows int, err error) {
	person, err := campaign.PersonWith(contact)
	if err != nil {
		return nil, 0, err
	}
	shards, err := s.primaries(ctx, workspaceID)
	if err != nil {
		return nil, 0, err
	}
	found, err := store.Gather(ctx, shards, func(ctx context.Context, db store.DB) ([]sighting, error) {
		return locateIn(ctx, db, workspaceID, person)
	})
	if err != nil {
		return nil, 0, err
	}
	all = slices.Concat(found...)
	var countries []int
	for _, at := range all {
		rows, countries = rows+len(at.rows), append(countries, at.countries...)
	}
	if slices.Sort(countries); len(slices.Compact(countries)) > 1 {
		return nil, 0, problem.Field("value", "invalid_contact:several_countries",
			"is the number of different people under +{one} and +{other}; give it with its country code", countries[0], countries[1])
	}
	if rows > MaxPersonRows {
		return nil, 0, problem.Field("value", "too_many_rows:person", "is in more than {limit} rows, so it is not one person's; erase the campaigns that have it", MaxPersonRows)
	}
	slices.SortFunc(all, func(a, b sighting) int { return cmp.Or(cmp.Compare(b.job.ID, a.job.ID), cmp.Compare(a.seq, b.seq)) })
	return all, rows, nil
}

func locateIn(ctx context.Context, db store.DB, workspaceID int64, person campaign.Person) (found []sighting, err error) {
	chunks, err := campaigndb.ChunksWith(ctx, db, workspaceID, person)
	if err != nil {
		return nil, err
	}
	total := 0
	for _, chunk := range chunks {
		job, exists, err := campaigndb.Get(ctx, db, chunk.GroupID, chunk.JobID)
		if err != nil {
			return nil, err
		}
		if !exists || total > MaxPersonRows {
			continue
		}
		at := sighting{job: job, db: db, seq: chunk.Seq}
		if err := at.look(ctx, person); err != nil {
			return nil, err
		}
		if len(at.rows) > 0 {
			found, total = append(found, at), total+len(at.rows)
		}
	}
	return found, nil
}

// look fills in the rows.
func (at *sighting) look(ctx context.Context, person campaign.Person) error {
	rows, err := campaigndb.Rows(ctx, at.db, at.job, at.seq)
	if err != nil {
		return err
	}
	byLink, err := at.rowsByLink(ctx, person)
	for i, row := range rows {
		if byLink[i] || row.Number >= at.job.Spec.Layout.FirstRow && person.InRow(row) {
			at.rows, at.countries = append(at.rows, i), append(at.countries, person.CountriesIn(row)...)
		}
	}
	return err
}

// rowsByLink finds a person in the destinations that an erased campaign has kept.
func (at *sighting) rowsByLink(ctx context.Context, person campaign.Person) (map[int]bool, error) {
	if at.job.ErasedAt == 0 {
		return nil, nil
	}
	outcomes, err := campaigndb.Outcomes(ctx, at.db, at.job, at.seq)
	if err != nil {
		return nil, err
	}
	var ids []int64
	rowOf := map[int64]int{}
	for i, o := range outcomes {
		for _, made := range o.Links {
			ids, rowOf[made.ID] = append(ids, made.ID), i
		}
	}
	links, err := linkdb.ByID(ctx, at.db, at.job.GroupID, ids)
	rows := map[int]bool{}
	for i := range links {
		if person.In(links[i].URL) {
			rows[rowOf[links[i].ID]] = true
		}
	}
	return rows, err
}
