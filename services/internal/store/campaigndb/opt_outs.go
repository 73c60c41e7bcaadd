package campaigndb

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/store"
)

// OptOuts finds who opted out of a send, which is known by the numbers of their rows:
// a row has the same number in all waves. It asks primaries, since a replica may lack the latest.
type OptOuts struct {
	Store *store.Store
	// Shard returns that of a group.
	Shard func(ctx context.Context, groupID int64) (store.DB, error)
}

// leavers are those who have opened an opt-out link.
type leavers struct {
	numbers []int64
	people  campaign.People
}

// For returns the rows of j whose recipients opted out in any wave, earlier or later,
// from that row or from another of theirs.
func (o OptOuts) For(ctx context.Context, j campaign.Job) (map[int64]bool, error) {
	waves, err := Waves(ctx, o.Store.Shards(), j)
	if err != nil {
		return nil, err
	}
	var left leavers
	// Read after the waves, since one that is deleted comes here before it leaves those.
	if err := o.Store.Control().Select(ctx, &left.numbers, "SELECT sheet_row FROM $.kept_opt_outs WHERE first_wave = ?", j.FirstWave()); err != nil {
		return nil, err
	}
	for _, wave := range waves {
		if err := o.addOpeners(ctx, &left, wave); err != nil {
			return nil, err
		}
	}
	if err := o.addOtherRows(ctx, &left, j); err != nil {
		return nil, err
	}
	all := make(map[int64]bool, len(left.numbers))
	for _, number := range left.numbers {
		all[number] = true
	}
	return all, nil
}

// Keep makes the opt-outs of a wave outlast its deletion, if its send has other waves.
func (o OptOuts) Keep(ctx context.Context, j campaign.Job) error {
	var left leavers
	if err := o.addOpeners(ctx, &left, j); err != nil || len(left.numbers) == 0 {
		return err
	}
	waves, err := Waves(ctx, o.Store.Shards(), j)
	if waves = slices.DeleteFunc(waves, func(wave campaign.Job) bool { return wave.ID == j.ID }); err != nil || len(waves) == 0 {
		return err
	}
	for _, wave := range waves {
		if err := o.addOtherRows(ctx, &left, wave); err != nil {
			return err
		}
	}
	slices.Sort(left.numbers)
	var values []any
	for _, number := range slices.Compact(left.numbers) {
		values = append(values, j.FirstWave(), number)
	}
	control := o.Store.Control()
	_, err = control.Insert(ctx, "kept_opt_outs", "first_wave, sheet_row", values, control.KeepExisting("sheet_row"))
	return err
}

// KeepGroup is Keep for each campaign of a group.
func (o OptOuts) KeepGroup(ctx context.Context, groupID int64) error {
	db, err := o.Shard(ctx, groupID)
	if err != nil {
		return err
	}
	campaigns, err := selectJobs(ctx, db, "SELECT "+jobColumns+" FROM $.jobs WHERE group_id = ? AND kind = ? AND state NOT IN (?, ?)",
		groupID, string(campaign.KindCampaign), string(campaign.Staging), string(campaign.Deleting))
	for _, j := range campaigns {
		if err := o.Keep(ctx, j); err != nil {
			return err
		}
	}
	return err
}

func (o OptOuts) addOpeners(ctx context.Context, left *leavers, wave campaign.Job) error {
	layout := &wave.Spec.Layout
	if layout.Send.OptOut == "" {
		return nil
	}
	db, err := o.Shard(ctx, wave.GroupID)
	if err != nil {
		return err
	}
	var positions []int64
	err = EachOpened(ctx, db, wave, func(opened Opened) {
		if layout.Send.IsOptOut(opened.Link) {
			positions = append(positions, opened.Position)
		}
	})
	if err != nil || len(positions) == 0 {
		return err
	}
	sample, err := Rows(ctx, db, wave, 0)
	if err != nil {
		return err
	}
	columns := layout.ContactColumns(sample)
	return EachRowAt(ctx, db, wave, positions, func(row sheet.Row) {
		left.numbers = append(left.numbers, row.Number)
		left.people.Add(row, columns)
	})
}

// addOtherRows adds every row that the same people have in a wave.
func (o OptOuts) addOtherRows(ctx context.Context, left *leavers, wave campaign.Job) error {
	if !left.people.Any() {
		return nil
	}
	db, err := o.Shard(ctx, wave.GroupID)
	if err != nil {
		return err
	}
	for seq := range wave.Spec.Chunks {
		rows, err := Rows(ctx, db, wave, seq)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if left.people.Have(row) {
				left.numbers = append(left.numbers, row.Number)
			}
		}
	}
	return nil
}

// EachRowAt visits, in no order, a campaign's rows at some positions.
func EachRowAt(ctx context.Context, db store.DB, j campaign.Job, positions []int64, visit func(sheet.Row)) error {
	byChunk := map[int64][]int{}
	for _, position := range positions {
		seq, index := campaign.SplitPosition(position)
		byChunk[seq] = append(byChunk[seq], index)
	}
	for seq, indexes := range byChunk {
		rows, err := Rows(ctx, db, j, seq)
		if err != nil {
			return err
		}
		for _, index := range indexes {
			visit(rows[index])
		}
	}
	return nil
}
