package linkdb

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const tagColumns = "group_id, tag, created_at, link_id"

func appendTags(values []any, l *link.Link, tags []string) []any {
	for _, tag := range tags {
		values = append(values, l.GroupID, tag, l.CreatedAt, l.ID)
	}
	return values
}

// retag brings the index of tags into line with changed links.
func retag(ctx context.Context, tx store.DB, changes []Change) error {
	// missing returns the tags that a has in the index and b has not.
	missing := func(a, b *link.Link) []string {
		if a.Life != link.Kept {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(a.Tags), func(tag string) bool { return b.Life == link.Kept && slices.Contains(b.Tags, tag) })
	}
	type run struct {
		tag       string
		createdAt int64
	}
	var added []any
	removed := map[run][]int64{}
	for i := range changes {
		before, after := &changes[i].Before, &changes[i].After
		added = appendTags(added, after, missing(after, before))
		for _, tag := range missing(before, after) {
			key := run{tag, before.CreatedAt}
			removed[key] = append(removed[key], before.ID)
		}
	}
	for key, ids := range removed {
		list, args := store.In(ids)
		_, err := tx.Exec(ctx, "DELETE FROM $.link_tags WHERE link_id IN "+list+" AND group_id = ? AND tag = ? AND created_at = ?",
			append(args, changes[0].Before.GroupID, key.tag, key.createdAt)...)
		if err != nil {
			return err
		}
	}
	_, err := tx.Insert(ctx, "link_tags", tagColumns, added, "")
	return err
}

// Tagged returns the ids of at most limit kept links of a group that have a tag.
func Tagged(ctx context.Context, shard store.DB, groupID int64, tag string, limit int) (ids []int64, err error) {
	err = shard.Select(ctx, &ids, "SELECT link_id FROM $.link_tags WHERE group_id = ? AND tag = ? LIMIT ?", groupID, tag, limit)
	return ids, err
}

// CountTags returns, for the first limit tags after the given one in each
// shard, the number of kept links in the groups that have it.
func CountTags(ctx context.Context, s *store.Store, groups []link.Group, after string, limit int) (map[string]int64, error) {
	byShard := map[int][]int64{}
	for _, group := range groups {
		byShard[group.Shard] = append(byShard[group.Shard], group.ID)
	}
	counts := map[string]int64{}
	for shard, ids := range byShard {
		list, args := store.In(ids)
		err := s.Shard(shard).Replica().Each(ctx, func(rows *sqlx.Rows) error {
			var tag string
			var n int64
			err := rows.Scan(&tag, &n)
			counts[tag] += n
			return err
		}, "SELECT tag, COUNT(*) FROM $.link_tags WHERE group_id IN "+list+" AND tag > ? GROUP BY tag ORDER BY tag LIMIT ?", append(args, after, limit)...)
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}
