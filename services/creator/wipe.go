package creator

import (
	"context"
	"fmt"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/groupdb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// redisPatience is how long a removal waits for Redis. By then its copies have lapsed.
const redisPatience = 2 * time.Hour

// Evict removes links from Redis, where an edit alone would leave them, unused, until
// they lapse. changedAt is in Unix milliseconds; long after it, a failure is no error.
func (s *Service) Evict(ctx context.Context, keys []link.Key, changedAt int64) error {
	if s.cfg.Redis == nil {
		return nil
	}
	for some := range slices.Chunk(keys, 200) {
		err := s.cfg.Redis.Do(ctx, func(ctx context.Context, conn goredis.UniversalClient) error {
			pipe := conn.Pipeline()
			for _, key := range some {
				pipe.Del(ctx, s.cfg.Redis.Key(fmt.Sprint(link.SharedPrefix, key.DomainID, ":", key.Code)))
			}
			_, err := pipe.Exec(ctx)
			return err
		})
		if err != nil && s.cfg.Now().Sub(time.UnixMilli(changedAt)) < redisPatience {
			return problem.Outage("Redis", err)
		}
	}
	return nil
}

// EvictPurged is Evict for all of a group's purged links.
func (s *Service) EvictPurged(ctx context.Context, group link.Group) error {
	if s.cfg.Redis == nil {
		return nil
	}
	return linkdb.EachPurged(ctx, s.cfg.Store.Shard(group.Shard), group.ID, func(some []linkdb.Remains) error {
		keys, changedAt := make([]link.Key, len(some)), group.DeletedAt
		for i, l := range some {
			keys[i], changedAt = link.Key{DomainID: l.DomainID, Code: l.Code}, max(changedAt, l.UpdatedAt)
		}
		return s.Evict(ctx, keys, changedAt)
	})
}

// WipeGroup takes a deleted group's recipients out of its links and clicks, Redis and SQLite's
// free pages. It does nothing if that has been done, or if the group had no campaign
// or is not deleted.
func (s *Service) WipeGroup(ctx context.Context, group link.Group) error {
	shard := s.cfg.Store.Shard(group.Shard)
	if unwiped, err := groupdb.Unwiped(ctx, shard, group.ID); err != nil || !unwiped {
		return err
	}
	for done := false; !done; {
		var err error
		if done, err = groupdb.Clear(ctx, shard, group.ID, time.Now().Add(clearLease)); err != nil {
			return err
		}
	}
	err := linkdb.EachPurged(ctx, shard, group.ID, func(some []linkdb.Remains) error {
		ids := make([]int64, len(some))
		for i, l := range some {
			ids[i] = l.ID
		}
		return clickdb.Anonymize(ctx, shard, group.ID, ids)
	})
	if err != nil {
		return err
	}
	if err := s.EvictPurged(ctx, group); err != nil {
		return err
	}
	if err := shard.Scrub(ctx); err != nil {
		return err
	}
	return groupdb.MarkWiped(ctx, shard, group.ID)
}
