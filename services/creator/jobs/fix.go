package jobs

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// fixStep takes a fix, or its undo, through its next links.
func (r *run) fixStep(ctx context.Context) error {
	ids, next, err := r.nextLinks(ctx)
	switch {
	case err != nil:
		return err
	case r.job.State == campaign.Undoing && next == 0:
		return r.finishEdits(ctx, campaign.Undone)
	case r.job.State == campaign.Undoing:
		return r.edit(ctx, ids, next, r.undo)
	case next == 0:
		return r.finishEdits(ctx, campaign.Done)
	case r.job.Spec.Winner != "":
		return r.sendToWinner(ctx, next)
	}
	return r.edit(ctx, ids, next, r.fix)
}

// nextLinks returns links by group, and the position after them, which is zero
// at the end. A fix of a group goes by link id, and one of a file by chunk.
func (r *run) nextLinks(ctx context.Context) (ids map[int64][]int64, next int64, err error) {
	db, groupID := r.home.db, r.job.GroupID
	switch {
	case r.job.Spec.Source.ID != 0:
		source, found, err := campaigndb.Get(ctx, db, groupID, r.job.Spec.Source.ID)
		if !found || r.job.Position >= source.Spec.Chunks {
			return nil, 0, err
		}
		ids, next = map[int64][]int64{}, min(r.job.Position+chunksPerStep, source.Spec.Chunks)
		for seq := r.job.Position; seq < next && err == nil; seq++ {
			var ofChunk map[int64][]int64
			ofChunk, err = campaigndb.OwnLinks(ctx, db, source, seq)
			for group, some := range ofChunk {
				ids[group] = append(ids[group], some...)
			}
		}
		return ids, next, err
	case r.job.State == campaign.Undoing:
		fixed, err := campaigndb.Fixed(ctx, db, r.job, stepLinks)
		if len(fixed) == 0 {
			return nil, 0, err
		}
		return map[int64][]int64{groupID: fixed}, fixed[len(fixed)-1], nil
	}
	candidates, last, err := campaigndb.Candidates(ctx, db, r.job, stepLinks)
	return map[int64][]int64{groupID: candidates}, last, err
}

// fix checks each result again: a link may have been edited, or a host blocked,
// since the console checked them all. A link's history keeps it from being
// fixed twice when a step is repeated.
func (r *run) fix(ctx context.Context, tx store.DB, links []link.Link, p *campaign.Progress) ([]linkdb.Change, error) {
	records, err := r.records(ctx, tx, links)
	if err != nil {
		return nil, err
	}
	policy := r.cfg.Creator.Policy(r.view)
	var changes []linkdb.Change
	for _, l := range links {
		if _, fixed := records[l.ID]; fixed {
			p.Done++
			continue
		}
		switch after, matched, err := r.job.Spec.Apply(policy, l.Settings); {
		case !matched || l.Life != link.Kept:
		case err != nil:
			p.Failed++
		default:
			p.Done++
			changes = append(changes, changeTo(l, after))
		}
	}
	return changes, nil
}

// undo leaves alone the links that an earlier undo put back: what they hold now
// is a later choice.
func (r *run) undo(ctx context.Context, tx store.DB, links []link.Link, p *campaign.Progress) ([]linkdb.Change, error) {
	records, err := r.records(ctx, tx, links)
	if err != nil {
		return nil, err
	}
	var changes []linkdb.Change
	for _, l := range links {
		record, fixed := records[l.ID]
		if !fixed {
			continue
		}
		if record.Undone {
			p.Restored++
			continue
		}
		if record.After == nil {
			record.After = &l.Settings
		}
		if restored, ok := campaign.Undo(record.Before, *record.After, l.Settings); ok {
			p.Restored++
			changes = append(changes, changeTo(l, restored))
		}
	}
	return changes, nil
}

func (r *run) records(ctx context.Context, tx store.DB, links []link.Link) (map[int64]campaigndb.FixRecord, error) {
	var edited []int64
	for i := range links {
		if links[i].Version > 1 {
			edited = append(edited, links[i].ID)
		}
	}
	if len(edited) == 0 {
		return nil, nil
	}
	return campaigndb.FixRecords(ctx, tx, links[0].GroupID, r.job.ID, edited)
}

func changeTo(l link.Link, settings link.Settings) linkdb.Change {
	change := linkdb.Change{Before: l, After: l}
	change.After.Settings = settings
	return change
}

// cause is what the links' history says about the job's changes.
func (r *run) cause() linkdb.Cause {
	cause := linkdb.Cause{At: time.Now().UnixMilli(), By: r.job.CreatedBy, Action: link.Fix, FixID: r.job.ID}
	switch r.job.State {
	case campaign.Undoing:
		cause.Action = link.Undo
	case campaign.Deleting:
		cause.Action, cause.FixID = link.Purge, 0
	}
	return cause
}

func (r *run) finishEdits(ctx context.Context, state campaign.State) error {
	if err := r.announce(ctx); err != nil {
		return err
	}
	return r.finish(ctx, state)
}
