// Package conversiondb stores conversions, each in its link's shard.
package conversiondb

import (
	"context"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// MaxBatch is the most conversions in one call of Claim or Add.
const MaxBatch = 500

const (
	sourceColumns = "group_id, link_id, variant, nonce, clicked_at"
	columns       = "id, workspace_id, " + sourceColumns + ", job_id, job_row, job_link, event, external_id, currency, amount, at, created_at, deleted"
)

func appendValues(values []any, c conversion.Conversion) []any {
	return append(values, c.ID, c.WorkspaceID, c.GroupID, c.LinkID, c.Variant, int64(c.Nonce), c.ClickedAt,
		c.Recipient.JobID, c.Recipient.Position, c.Recipient.Link, c.Event, c.ExternalID, c.Amount.Currency, c.Amount.Minor, c.At, c.CreatedAt, c.Deleted)
}

// each visits the conversions that rest, which follows the table's name, selects.
func each(ctx context.Context, db store.DB, visit func(conversion.Conversion), rest string, args ...any) error {
	return db.Each(ctx, func(rows *sqlx.Rows) error {
		var c conversion.Conversion
		err := rows.Scan(&c.ID, &c.WorkspaceID, &c.GroupID, &c.LinkID, &c.Variant, &c.Nonce, &c.ClickedAt,
			&c.Recipient.JobID, &c.Recipient.Position, &c.Recipient.Link, &c.Event, &c.ExternalID, &c.Amount.Currency, &c.Amount.Minor, &c.At, &c.CreatedAt, &c.Deleted)
		if err == nil {
			visit(c)
		}
		return err
	}, "SELECT "+columns+" FROM $.conversions"+rest, args...)
}

// Add stores those of a group's claimed conversions that are new, and returns all of
// them as they are stored, by id. No two may have one id. A deleted conversion stays
// so, unless it comes with a new amount, such as what is left after a part refund.
func Add(ctx context.Context, tx store.DB, groupID int64, all []conversion.Conversion) (map[string]conversion.Result, error) {
	var ids []string
	var linkIDs []int64
	for _, c := range all {
		ids, linkIDs = append(ids, c.ID), append(linkIDs, c.LinkID)
	}
	links, err := lockLinks(ctx, tx, groupID, linkIDs)
	if err != nil {
		return nil, err
	}
	stored, err := ByID(ctx, tx, groupID, ids...)
	if err != nil {
		return nil, err
	}
	marks, err := marksOf(ctx, tx, groupID, all, stored)
	if err != nil {
		return nil, err
	}
	results := make(map[string]conversion.Result, len(all))
	var added, lowered, newMarks []conversion.Conversion
	for _, c := range all {
		old, known := stored[c.ID]
		if known && !corrects(c, old, marks) {
			results[c.ID] = conversion.Result{Conversion: old, Repeat: true}
			continue
		}
		l, found := links[c.LinkID]
		if !found {
			return nil, LostLinkError{c.LinkID}
		}
		if c.Recipient = l.Recipient; l.erased {
			c.ExternalID = ""
		}
		if known && !old.Deleted {
			c.At, lowered = old.At, append(lowered, old)
		}
		if known && c.Amount.Less(old.Amount) {
			old.ID, old.Deleted = markID(old), true
			newMarks = append(newMarks, old)
		}
		added, results[c.ID] = append(added, c), conversion.Result{Conversion: c}
	}
	announce(tx, eventdb.ConversionDeleted, lowered...)
	announce(tx, eventdb.ConversionCreated, added...)
	return results, save(ctx, tx, append(added, newMarks...))
}

// announce adds an event for each of some conversions of one group.
func announce(tx store.DB, what eventdb.Type, all ...conversion.Conversion) {
	entry := eventdb.Entry{Type: what}
	for _, c := range all {
		entry.WorkspaceID, entry.GroupID = c.WorkspaceID, c.GroupID
		entry.Items = append(entry.Items, eventdb.Item{ID: c.LinkID, Note: c.ID, Flags: c.Amount.Minor, Was: c.Amount.Currency})
	}
	eventdb.Append(tx, entry)
}

func save(ctx context.Context, tx store.DB, added []conversion.Conversion) error {
	var values []any
	for _, c := range added {
		values = appendValues(values, c)
	}
	again := "deleted = " + tx.Inserted("deleted")
	for _, column := range []string{"external_id", "currency", "amount", "at", "created_at"} {
		again += ", " + column + " = " + tx.Inserted(column)
	}
	_, err := tx.Insert(ctx, "conversions", columns, values, tx.Upsert("group_id, id", again))
	return err
}

// LostLinkError is that of a claim whose link is not in its shard. A backup reads
// the control schema last, so a restore can leave such a claim.
type LostLinkError struct{ LinkID int64 }

func (e LostLinkError) Error() string {
	return fmt.Sprintf("a conversion is claimed for the link %d, which its shard does not have", e.LinkID)
}

type lockedLink struct {
	link.Recipient
	// erased means that its recipient may have been, so no later erasure would reach it.
	erased bool
}

// lockLinks makes two writers of one conversion take turns, since its claim gives both
// the same link. An erasure takes the same locks.
func lockLinks(ctx context.Context, tx store.DB, groupID int64, ids []int64) (map[int64]lockedLink, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	locked, err := linkdb.Lock(ctx, tx, groupID, ids)
	if err != nil {
		return nil, err
	}
	purged := map[int64]bool{}
	for _, l := range locked {
		purged[l.ID] = l.Life == link.Purged
	}
	links := map[int64]lockedLink{}
	list, args := store.In(ids)
	return links, tx.Each(ctx, func(rows *sqlx.Rows) error {
		var id int64
		var r link.Recipient
		var erasedAt int64
		err := rows.Scan(&id, &r.JobID, &r.Position, &r.Link, &erasedAt)
		links[id] = lockedLink{r, r.JobID != 0 && purged[id] || erasedAt != 0}
		return err
	}, `SELECT c.link_id, c.job_id, c.job_row, c.job_link, COALESCE(j.erased_at, 0)
		FROM $.link_counts c LEFT JOIN $.jobs j ON j.group_id = c.group_id AND j.id = c.job_id
		WHERE c.link_id IN `+list+" AND c.group_id = ?", append(args, groupID)...)
}

// Delete takes a conversion out of every total. It returns the conversion, or
// conversion.NotFound if that is not there or has been deleted.
func Delete(ctx context.Context, tx store.DB, source conversion.Source, id string) (conversion.Conversion, error) {
	if _, err := linkdb.Lock(ctx, tx, source.GroupID, []int64{source.LinkID}); err != nil {
		return conversion.Conversion{}, err
	}
	stored, err := ByID(ctx, tx, source.GroupID, id)
	if err != nil {
		return conversion.Conversion{}, err
	}
	c, found := stored[id]
	if !found || c.Deleted {
		return conversion.Conversion{}, conversion.NotFound(id)
	}
	c.Deleted = true
	announce(tx, eventdb.ConversionDeleted, c)
	_, err = tx.Exec(ctx, "UPDATE $.conversions SET deleted = 1 WHERE group_id = ? AND id = ?", c.GroupID, id)
	return c, err
}

// Anonymize blanks the order ids of the conversions of some of a group's links. What
// totals are made from stays.
func Anonymize(ctx context.Context, tx store.DB, groupID int64, linkIDs []int64) error {
	for some := range slices.Chunk(linkIDs, MaxBatch) {
		list, args := store.In(some)
		_, err := tx.Exec(ctx, "UPDATE $.conversions"+tx.UseIndex("conversions_by_link")+" SET external_id = '' WHERE link_id IN "+list+" AND group_id = ?", append(args, groupID)...)
		if err != nil {
			return err
		}
	}
	return nil
}

// AnonymizeJob is Anonymize for all the links of a campaign.
func AnonymizeJob(ctx context.Context, shard store.DB, groupID, jobID int64) error {
	for {
		var linkIDs []int64
		err := shard.Select(ctx, &linkIDs, "SELECT link_id FROM $.conversions"+shard.UseIndex("conversions_by_row")+
			" WHERE group_id = ? AND job_id = ? AND external_id <> '' LIMIT ?", groupID, jobID, 10*MaxBatch)
		if err != nil || len(linkIDs) == 0 {
			return err
		}
		if err := shard.Tx(ctx, func(tx store.DB) error { return Anonymize(ctx, tx, groupID, linkIDs) }); err != nil {
			return err
		}
	}
}
