package linkdb

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const tagColumns = "group_id, tag, created_at, link_id, workspace_id, life"

func appendTags(values []any, l *link.Link, tags []string) []any {
	for _, tag := range tags {
		values = append(values, l.GroupID, tag, l.CreatedAt, l.ID, l.WorkspaceID, int64(l.Life))
	}
	return values
}

func (s Scope) fromTags(db store.DB) string {
	return " FROM $.link_tags t" + s.index(db, db.UsePrimaryKey("link_tags"), "link_tags_by_workspace")
}

// retag brings the index of tags into line with changed links.
func retag(ctx context.Context, tx store.DB, changes []Change) error {
	// missing returns the tags whose rows a has and b has not.
	missing := func(a, b *link.Link) []string {
		if a.Life == link.Purged {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(a.Tags), func(tag string) bool { return b.Life == a.Life && slices.Contains(b.Tags, tag) })
	}
	var added, removed []any
	for i := range changes {
		before, after := &changes[i].Before, &changes[i].After
		added = appendTags(added, after, missing(after, before))
		for _, tag := range missing(before, after) {
			removed = append(removed, before.GroupID, tag, before.CreatedAt, before.ID)
		}
	}
	const (
		row     = "(group_id = ? AND tag = ? AND created_at = ? AND link_id = ?)"
		columns = 4
		rows    = 100
	)
	for some := range slices.Chunk(removed, rows*columns) {
		if _, err := tx.Exec(ctx, "DELETE FROM $.link_tags WHERE "+row+strings.Repeat(" OR "+row, len(some)/columns-1), some...); err != nil {
			return err
		}
	}
	_, err := tx.Insert(ctx, "link_tags", tagColumns, added, "")
	return err
}

// LockTagged returns at most limit of a workspace's links that have a tag,
// without their counts, and locks them until tx ends. Those in the recycle bin
// are among them.
func LockTagged(ctx context.Context, tx store.DB, workspaceID int64, tag string, limit int) ([]link.Link, error) {
	return queryLinks(ctx, tx, false, selectLink+Scope{}.fromTags(tx)+tx.OrderedJoin()+"$.links l"+tx.UsePrimaryKey("links")+
		" ON l.group_id = t.group_id AND l.id = t.link_id WHERE t.workspace_id = ? AND t.life IN (0, 1) AND t.tag = ?"+
		" AND NOT ("+inDeletedGroup+") LIMIT ?"+tx.ForUpdate(), workspaceID, tag, limit)
}

// TagQuery asks for some of a scope's tags, by name.
type TagQuery struct {
	// Life says whose tags: those of kept links, or those in the recycle bin.
	Life link.Life
	// Text, if set, is part of the name, as a search compares it.
	Text string
	// NoRecipients leaves out the links that campaigns made.
	NoRecipients bool
	After        string
	Limit        int
}

// Tags returns the tags that q asks for. It reads the shards as store.Gather does.
func Tags(ctx context.Context, scope Scope, q TagQuery) ([]link.Tag, error) {
	parts, err := store.Gather(ctx, scope.Shards, func(ctx context.Context, shard store.DB) ([]link.Tag, error) {
		return tagsIn(ctx, shard, scope, q)
	})
	counts := map[string]int64{}
	for _, tag := range slices.Concat(parts...) {
		counts[tag.Name] += tag.Links
	}
	var tags []link.Tag
	for _, name := range slices.Sorted(maps.Keys(counts))[:min(len(counts), q.Limit)] {
		tags = append(tags, link.Tag{Name: name, Links: counts[name]})
	}
	return tags, err
}

func tagsIn(ctx context.Context, shard store.DB, scope Scope, q TagQuery) (tags []link.Tag, err error) {
	var w where
	scope.restrict(&w, "t")
	w.add("t.life = ? AND t.tag > ?", int64(q.Life), q.After)
	if q.NoRecipients {
		w.add("(SELECT c.job_id FROM $.link_counts c WHERE c.group_id = t.group_id AND c.link_id = t.link_id) = 0")
	}
	query := "SELECT t.tag, COUNT(*)" + scope.fromTags(shard) + w.String() + " GROUP BY t.tag ORDER BY t.tag"
	if q.Text == "" { // neither engine can fold a name
		query += " LIMIT " + strconv.Itoa(q.Limit)
	}
	text := link.Fold(q.Text)
	err = shard.Each(ctx, func(rows *sqlx.Rows) error {
		var tag link.Tag
		if err := rows.Scan(&tag.Name, &tag.Links); err != nil {
			return err
		}
		if len(tags) < q.Limit && strings.Contains(link.Fold(tag.Name), text) {
			tags = append(tags, tag)
		}
		return nil
	}, query, w.args...)
	return tags, err
}
