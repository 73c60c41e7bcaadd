package eventdb

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
)

// Cursor is how far a reader has come in each shard. Its methods return copies.
type Cursor struct {
	// epoch stands for the shards' epochs, since a restore deals groups out anew.
	epoch  uint32
	places []place
}

// place follows the row at position, and skip items of the next.
type place struct{ position, skip int64 }

// After returns the cursor of a reader who has also had some events.
func (c Cursor) After(pointers ...Pointer) Cursor {
	c.places = slices.Clone(c.places)
	for _, p := range pointers {
		c.places[p.Shard] = place{p.Position - 1, int64(p.Index + 1)}
		if p.Index+1 == p.Size {
			c.places[p.Shard] = place{position: p.Position}
		}
	}
	return c
}

// NoLaterThan returns the earlier place of two cursors of one epoch, in each shard.
func (c Cursor) NoLaterThan(other Cursor) Cursor {
	c.places = slices.Clone(c.places)
	for i, p := range other.places {
		if own := c.places[i]; p.position < own.position || p.position == own.position && p.skip < own.skip {
			c.places[i] = p
		}
	}
	return c
}

// String ends in a checksum, so that a damaged cursor cannot skip events.
func (c Cursor) String() string {
	data := binary.BigEndian.AppendUint32(nil, c.epoch)
	for _, p := range c.places {
		data = binary.AppendVarint(binary.AppendVarint(data, p.position), p.skip)
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// ParseCursor is the inverse of String.
func ParseCursor(text string) (c Cursor, ok bool) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(data) < 8 {
		return c, false
	}
	c.epoch = binary.BigEndian.Uint32(data)
	for rest := bytes.NewReader(data[4 : len(data)-4]); rest.Len() > 0; {
		position, badPosition := binary.ReadVarint(rest)
		skip, badSkip := binary.ReadVarint(rest)
		if badPosition != nil || badSkip != nil || position < 0 || skip < 0 || skip >= maxItems {
			return c, false
		}
		c.places = append(c.places, place{position, skip})
	}
	return c, c.String() == text
}

// Heads is how far the outboxes of all shards reach at one moment.
type Heads struct {
	store       *store.Store
	epoch       uint32
	first, last []place
	// vouch makes sure that all reads since the heads' saw the latest data.
	vouch func(context.Context) error
}

// ReadHeads takes one query for each server.
func ReadHeads(ctx context.Context, s *store.Store) (*Heads, error) {
	return HeadsOf(ctx, s, s.Shards())
}

// HeadsOf is ReadHeads for a reader of some shards, to whom the others seem empty.
func HeadsOf(ctx context.Context, s *store.Store, shards []store.DB) (*Heads, error) {
	var leaders []store.DB
	selects := map[*store.Server][]string{}
	for _, db := range shards {
		if selects[db.Server] == nil {
			leaders = append(leaders, db)
		}
		selects[db.Server] = append(selects[db.Server],
			db.Qualify(fmt.Sprintf("SELECT %d, l.epoch, e.expired, e.position FROM $.event_head e, $.log_heads l WHERE l.log = 'edits'", db.Index)))
	}
	all := len(s.Shards())
	h, epochs := &Heads{store: s, first: make([]place, all), last: make([]place, all), vouch: witness(leaders)}, make([]int64, all)
	_, err := store.Gather(ctx, leaders, func(ctx context.Context, db store.DB) (struct{}, error) {
		return struct{}{}, db.Each(ctx, func(rows *sqlx.Rows) error {
			var i int
			var epoch, expired, position int64
			err := rows.Scan(&i, &epoch, &expired, &position)
			epochs[i], h.first[i].position, h.last[i].position = epoch, expired, position
			return err
		}, strings.Join(selects[db.Server], " UNION ALL "))
	})
	h.epoch = crc32.ChecksumIEEE(fmt.Append(nil, epochs))
	return h, err
}

// witness is store.DB.Witness for the servers of some shards. A server that lacks commits
// would otherwise make a reader pass over events, or give up a cursor that is good.
func witness(shards []store.DB) (vouch func(context.Context) error) {
	servers := map[*store.Server]func(context.Context) error{}
	for _, db := range shards {
		if servers[db.Server] == nil {
			servers[db.Server] = db.Witness()
		}
	}
	return func(ctx context.Context) error {
		for _, vouch := range servers {
			if err := vouch(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// Oldest returns the cursor before every event that is kept.
func (h *Heads) Oldest() Cursor { return Cursor{h.epoch, h.first} }

// Newest returns the cursor after every event so far.
func (h *Heads) Newest() Cursor { return Cursor{h.epoch, h.last} }

// Since returns the cursor before the kept events from a time on.
func (h *Heads) Since(ctx context.Context, at int64) (Cursor, error) {
	places, err := store.Gather(ctx, h.store.Shards(), func(ctx context.Context, db store.DB) (place, error) {
		position, err := seek(ctx, db, h.first[db.Index].position, h.last[db.Index].position, at)
		return place{position: position}, err
	})
	return Cursor{h.epoch, places}, err
}

// seek returns the position, from first to last, that the rows from a time on follow.
func seek(ctx context.Context, db store.DB, first, last, at int64) (position int64, err error) {
	passed := sort.Search(int(last-first), func(i int) bool {
		var later bool
		if err == nil {
			err = db.Get(ctx, &later, "SELECT COUNT(*) FROM $.event_log WHERE position = ? AND at >= ?", first+1+int64(i), at)
		}
		return later
	})
	return first + int64(passed), err
}

// CursorExpired is the code of the error for a cursor that may have missed events.
const CursorExpired = "cursor_expired"

// Check refuses a cursor that may have missed events. The heads must have been
// read after it was given out.
func (h *Heads) Check(c Cursor) error {
	restored := problem.New(problem.Conflict, "cursor_expired:restored",
		"the data has been restored or recovered since this cursor was given out; start again without it")
	if c.epoch != h.epoch || len(c.places) != len(h.last) {
		return restored
	}
	for i, p := range c.places {
		if p.position > h.last[i].position {
			return restored
		}
		if p.position < h.first[i].position {
			return problem.New(problem.Conflict, "cursor_expired",
				"events are kept for {days} days, and this cursor is older, so it may have missed some; start again without it", int(Retention/(24*time.Hour)))
		}
	}
	return nil
}

const (
	// Retention is how long events can be read.
	Retention = 7 * 24 * time.Hour
	// grace keeps expired rows for a reader whose cursor had just been accepted.
	grace = time.Hour
)

// Expire ends the events of a shard that are too old at the time now.
func Expire(ctx context.Context, shard store.DB, now time.Time) error {
	var head struct{ Expired, Position int64 }
	if err := shard.Get(ctx, &head, "SELECT expired, position FROM $.event_head"); err != nil {
		return err
	}
	expired, err := seek(ctx, shard, head.Expired, head.Position, now.Add(-Retention).UnixMilli())
	if err != nil {
		return err
	}
	if expired > head.Expired {
		if _, err := shard.Exec(ctx, "UPDATE $.event_head SET expired = ? WHERE expired < ?", expired, expired); err != nil {
			return err
		}
	}
	for {
		var due []int64
		err := shard.Select(ctx, &due, "SELECT position FROM $.event_log WHERE position <= ? AND at < ? ORDER BY position LIMIT 500",
			expired, now.Add(-Retention-grace).UnixMilli())
		if err != nil || len(due) == 0 {
			return err
		}
		if _, err := shard.Exec(ctx, "DELETE FROM $.event_log WHERE position <= ?", due[len(due)-1]); err != nil {
			return err
		}
	}
}
