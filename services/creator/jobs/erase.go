package jobs

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// scrubPause follows a failure to write a file anew, since each try holds up its writers.
const scrubPause = 15 * time.Second

// An erasure goes through its chunks twice: first in the database and then in Redis,
// so that no redirect puts an old copy back. Each step can be repeated.
func (r *run) eraseStep(ctx context.Context) error {
	erasure := &r.job.Spec.Erasure
	target, seq := erasure.Chunk(r.job.Position % erasure.Chunks())
	at, err := r.place(ctx, target.GroupID)
	if err != nil {
		return err
	}
	if r.job.Position < erasure.Chunks() {
		err = r.inTurn(ctx, at.db, func() error {
			return at.db.Tx(ctx, func(tx store.DB) error { return r.eraseChunk(ctx, tx, target, seq) })
		})
	} else {
		r.cfg.Creator.Announce(ctx, at.group.Shard)
		err = r.evictChunk(ctx, at.db, target, seq)
	}
	if err != nil {
		return err
	}
	if err := campaigndb.Advance(ctx, r.home.db, r.job, r.job.Position+1, campaign.Progress{}); err != nil {
		return err
	}
	r.job.Position++
	return nil
}

// storedChunk is a chunk with the links that its rows have.
type storedChunk struct {
	rows     []sheet.Row
	outcomes []campaign.Outcome // nil if the campaign stopped before it
	links    map[int64]link.Link
}

func lockChunk(ctx context.Context, tx store.DB, source campaign.Job, seq int64) (c storedChunk, err error) {
	if c.rows, err = campaigndb.Rows(ctx, tx, source, seq); err != nil {
		return c, err
	}
	if c.outcomes, err = campaigndb.Outcomes(ctx, tx, source, seq); err != nil {
		return c, err
	}
	var ids []int64
	for _, o := range c.outcomes {
		for _, made := range o.Links {
			ids = append(ids, made.ID)
		}
	}
	links, err := linkdb.Lock(ctx, tx, source.GroupID, ids)
	c.links = make(map[int64]link.Link, len(links))
	for _, l := range links {
		c.links[l.ID] = l
	}
	return c, err
}

// eraseChunk holds the campaign's lock, or two erasures would each bring back the
// person whom the other had erased.
func (r *run) eraseChunk(ctx context.Context, tx store.DB, target campaign.ErasureTarget, seq int64) error {
	source, found, err := campaigndb.Lock(ctx, tx, target.GroupID, target.JobID)
	if !found {
		return err
	}
	if source.Busy() { // its worker may hold the rows, so the erasure comes back later
		return campaigndb.ErrOvertaken
	}
	c, err := lockChunk(ctx, tx, source, seq)
	if err != nil {
		return err
	}
	ids, changes := c.erase(source.Spec.Layout.Eraser(&r.job.Spec.Erasure), target)
	if err := c.save(ctx, tx, source, seq); err != nil {
		return err
	}
	if err := campaigndb.CountErasedChunk(ctx, tx, source); err != nil {
		return err
	}
	if err := clickdb.Anonymize(ctx, tx, source.GroupID, ids); err != nil {
		return err
	}
	if err := conversiondb.Anonymize(ctx, tx, source.GroupID, ids); err != nil {
		return err
	}
	if err := linkdb.DeleteHistory(ctx, tx, source.GroupID, ids); err != nil {
		return err
	}
	return linkdb.Save(ctx, tx, changes, linkdb.Cause{At: time.Now().UnixMilli(), By: r.job.CreatedBy, Unrecorded: true})
}

// erase returns the ids of the erased rows' links, and the changes to them.
func (c *storedChunk) erase(eraser *campaign.Eraser, target campaign.ErasureTarget) (ids []int64, changes []linkdb.Change) {
	for i, row := range c.rows {
		if !target.Whole() && !slices.Contains(target.Rows, i) {
			continue
		}
		if c.rows[i] = eraser.Row(row); c.outcomes == nil {
			continue
		}
		outcome := &c.outcomes[i]
		eraser.Outcome(outcome, row)
		for n, made := range outcome.Links {
			ids = append(ids, made.ID)
			l, ok := c.links[made.ID]
			if !ok || l.Life == link.Purged {
				continue
			}
			settings, lives := eraser.Link(l.Settings, row, outcome, n)
			change := changeTo(l, settings)
			if !lives || !target.Whole() {
				change.After.Life, change.After.Settings = link.Purged, link.Settings{}
			}
			if len(link.Changed(l.Settings, change.After.Settings)) > 0 {
				changes, c.links[l.ID] = append(changes, change), change.After
			}
		}
	}
	return ids, changes
}

// save stores all but the links. Their destinations go into the filter, so that a
// person is still found by a link that was kept.
func (c *storedChunk) save(ctx context.Context, tx store.DB, source campaign.Job, seq int64) error {
	if err := campaigndb.ReplaceRows(ctx, tx, source, seq, c.rows); err != nil {
		return err
	}
	destinations := make([]string, 0, len(c.links))
	for l := range maps.Values(c.links) {
		destinations = append(destinations, l.URL)
	}
	if err := campaigndb.ReplaceFilter(ctx, tx, source, seq, campaign.ContactFilter(c.rows, destinations)); err != nil || c.outcomes == nil {
		return err
	}
	return campaigndb.ReplaceOutcomes(ctx, tx, source, seq, c.outcomes)
}

// evictChunk removes links from Redis, where an edit alone would leave them, unused,
// until they lapse.
func (r *run) evictChunk(ctx context.Context, db store.DB, target campaign.ErasureTarget, seq int64) error {
	if r.cfg.Redis == nil {
		return nil
	}
	outcomes, err := campaigndb.Outcomes(ctx, db, campaign.Job{GroupID: target.GroupID, ID: target.JobID}, seq)
	if err != nil {
		return err
	}
	var keys []link.Key
	for i, o := range outcomes {
		for _, made := range o.Links {
			if target.Whole() || slices.Contains(target.Rows, i) {
				keys = append(keys, r.view.DomainByID(made.DomainID).Key(made.Code))
			}
		}
	}
	return r.cfg.Creator.Evict(ctx, keys, r.job.CreatedAt)
}

func (r *run) scrub(ctx context.Context, db store.DB) error {
	err := r.inTurn(ctx, db, func() error { return db.Scrub(ctx) })
	if err != nil {
		wait.For(ctx, scrubPause)
	}
	return err
}

func (r *run) erasureIsWritten() bool {
	return r.job.Kind == campaign.KindErasure && r.job.Position >= 2*r.job.Spec.Erasure.Chunks()
}

// endErasure clears the files of what was overwritten. A campaign is marked last, so
// that it never reads as erased before it is.
func (r *run) endErasure(ctx context.Context) error {
	erasure := &r.job.Spec.Erasure
	shards, byGroup := map[int]store.DB{}, map[int64]store.DB{}
	for _, target := range erasure.Targets {
		at, err := r.place(ctx, target.GroupID)
		if err != nil {
			return err
		}
		shards[at.group.Shard], byGroup[target.GroupID] = at.db, at.db
		if err := r.eraseIfDeleted(ctx, at, target); err != nil {
			return err
		}
		if !target.Whole() {
			continue
		}
		// They cannot be undone without the history, and their text may be a cell's.
		if err := deleteFixes(ctx, at.db, target.GroupID, target.JobID); err != nil {
			return err
		}
	}
	for groupID, db := range byGroup {
		if err := deleteSpentFixes(ctx, db, groupID); err != nil {
			return err
		}
	}
	for _, db := range shards {
		if err := r.scrub(ctx, db); err != nil {
			return err
		}
	}
	for _, target := range erasure.Targets {
		if !target.Whole() {
			continue
		}
		if err := campaigndb.MarkErased(ctx, byGroup[target.GroupID], target.GroupID, target.JobID, erasure.KeepsNothing()); err != nil {
			return err
		}
	}
	if err := campaigndb.Discard(ctx, r.home.db, r.job); err != nil {
		return err
	}
	r.job.State = campaign.Done
	return nil
}
