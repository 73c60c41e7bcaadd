// Package deliverydb keeps what both ends of the click topic must agree on: where
// the installation reads, whose batches it takes, and how far each segment has come.
package deliverydb

import (
	"context"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/store"
)

// unread is the mark of a segment that analytics has not met.
const unread = -1

const sourceColumns = "installation, taken_until, kafka_cluster, kafka_topic"

// Registry is an installation's record of its click path.
type Registry struct{ store *store.Store }

// New returns the registry in a store.
func New(s *store.Store) *Registry { return &Registry{s} }

// NoteRestore has a restored installation take its original's clicks up to now,
// which brings back those since the backup, and no later ones, since the original
// may still be running.
func NoteRestore(ctx context.Context, control store.DB) error {
	_, err := control.Exec(ctx, "UPDATE $.topic_sources SET taken_until = ? WHERE taken_until = 0", time.Now().UnixMilli())
	return err
}

// TakeUntil has a restored installation take the clicks of one that it came from
// up to a later time, and reports whether it came from that one.
func TakeUntil(ctx context.Context, control store.DB, original string, until int64) (bool, error) {
	changed, err := control.Exec(ctx, "UPDATE $.topic_sources SET taken_until = ? WHERE installation = ? AND taken_until BETWEEN 1 AND ?", until, original, until)
	return changed > 0, err
}

// Sources returns whose batches the installation takes, itself included.
func (r *Registry) Sources(ctx context.Context) (click.Sources, error) {
	db, own := r.store.Control(), r.store.Installation.ID
	if _, err := db.Insert(ctx, "topic_sources", sourceColumns, []any{own, 0, "", ""}, db.KeepExisting("installation")); err != nil {
		return nil, err
	}
	sources := click.Sources{}
	return sources, db.Each(ctx, func(rows *sqlx.Rows) error {
		var installation string
		var until int64
		err := rows.Scan(&installation, &until)
		sources[installation] = until
		return err
	}, "SELECT installation, taken_until FROM $.topic_sources")
}

// Topic returns where analytics last read, or nothing if it has yet to.
func (r *Registry) Topic(ctx context.Context) (topic click.Topic, err error) {
	err = r.store.Control().Get(ctx, &topic, "SELECT kafka_cluster, kafka_topic FROM $.topic_sources WHERE installation = ?", r.store.Installation.ID)
	if store.IsMissing(err) {
		return topic, nil
	}
	return topic, err
}

// SetTopic records where analytics reads. Sources must have been called.
func (r *Registry) SetTopic(ctx context.Context, topic click.Topic) error {
	_, err := r.store.Control().Exec(ctx, "UPDATE $.topic_sources SET kafka_cluster = ?, kafka_topic = ? WHERE installation = ?",
		topic.Cluster, topic.Name, r.store.Installation.ID)
	return err
}

// SetShipped records that Kafka has acknowledged some of a segment. One that is
// there from its start gets its mark at once, so that Seen need not ask the shards,
// of which one may be down while the others store what follows a gap.
func (r *Registry) SetShipped(ctx context.Context, p click.Progress) error {
	db, seen := r.store.Control(), unread
	if p.FromStart {
		seen = 0
	}
	return r.raise(ctx, "shipped", []any{p.Segment[:], p.Partition, int64(p.Next), seen}, ", kafka_partition = "+db.Inserted("kafka_partition"))
}

// SetSeen records that a segment's clicks below next need no more looking for.
func (r *Registry) SetSeen(ctx context.Context, segment [16]byte, next uint64) error {
	return r.raise(ctx, "seen", []any{segment[:], 0, 0, int64(next)}, "")
}

func (r *Registry) raise(ctx context.Context, column string, row []any, more string) error {
	db := r.store.Control()
	set := fmt.Sprintf("%[1]s = CASE WHEN %[2]s > %[1]s THEN %[2]s ELSE %[1]s END", column, db.Inserted(column))
	_, err := db.Insert(ctx, "topic_segments", "segment, kafka_partition, shipped, seen", row, db.Upsert("segment", set+more))
	return err
}

// Seen returns how far a segment has been read, given the index of a batch that is
// yet to be stored. A segment may have begun without Kafka, or under the first
// release, so the first call goes by the marks of its groups.
func (r *Registry) Seen(ctx context.Context, segment [16]byte, first uint64) (uint64, error) {
	db := r.store.Control()
	vouch := db.Witness()
	var stored int64
	err := db.Get(ctx, &stored, "SELECT COALESCE(MAX(seen), ?) FROM $.topic_segments WHERE segment = ?", unread, segment[:])
	// A mark that went back in time with its server would look like lost clicks.
	if err == nil && stored != unread && uint64(stored) < first {
		err = vouch(ctx)
	}
	if err != nil || stored != unread {
		return uint64(stored), err
	}
	var seen uint64
	for _, shard := range r.store.Shards() {
		if seen >= first {
			break
		}
		var mark uint64
		if err := shard.Get(ctx, &mark, "SELECT COALESCE(MAX(next_index), 0) FROM $.click_marks WHERE segment = ?", segment[:]); err != nil {
			return 0, err
		}
		seen = max(seen, mark)
	}
	return seen, r.SetSeen(ctx, segment, seen)
}

// Unseen returns the segments of which more has been shipped than read.
func (r *Registry) Unseen(ctx context.Context) (unseen []click.Progress, err error) {
	err = r.store.Control().Each(ctx, func(rows *sqlx.Rows) error {
		var p click.Progress
		var segment []byte
		err := rows.Scan(&segment, &p.Partition, &p.Next)
		copy(p.Segment[:], segment)
		unseen = append(unseen, p)
		return err
	}, "SELECT segment, kafka_partition, shipped FROM $.topic_segments WHERE shipped > seen")
	return unseen, err
}
