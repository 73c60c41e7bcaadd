package redirect

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"
	"unsafe"

	goredis "github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/platform/redis"
)

// sharedLifetime is how long Redis keeps a link, give or take a quarter, so
// that the links of one campaign do not all lapse together.
const sharedLifetime = time.Hour

// shared is the cache in Redis. Concurrent reads go out as one command, or one
// pipeline, and writes are never waited for.
type shared struct {
	redis  *redis.Client
	prefix string
	reads  *coalesce.Runner[string, []byte]
	writes *coalesce.Runner[sharedWrite, struct{}]
}

type sharedWrite struct {
	key   string
	value []byte
}

// newShared returns nil without Redis.
func newShared(client *redis.Client) *shared {
	if client == nil {
		return nil
	}
	s := &shared{redis: client, prefix: client.Key(link.SharedPrefix)}
	s.reads = coalesce.New(coalesce.Options{MaxSize: 512, MaxQueued: 50_000, Timeout: loadTimeout}, s.readAll)
	s.writes = coalesce.New(coalesce.Options{MaxSize: 512, MaxQueued: 5000, Gap: 5 * time.Millisecond, Timeout: loadTimeout}, s.writeAll)
	return s
}

// name returns a new string that tells key from all others, and ends with its code.
func (s *shared) name(key link.Key) string {
	var prefix string
	if s != nil {
		prefix = s.prefix
	}
	return prefix + strconv.FormatInt(key.DomainID, 10) + ":" + key.Code
}

// get returns nil for a miss and for any failure.
func (s *shared) get(key link.Key, name string) *entry {
	if s == nil {
		return nil
	}
	// Each run ends within the client's own timeout.
	data, _ := s.reads.Do(context.Background(), name)
	e, _ := decode(key, data)
	return e
}

func (s *shared) put(e *entry) {
	if s != nil {
		s.writes.Send(sharedWrite{s.name(e.key), e.encode()})
	}
}

func (s *shared) readAll(ctx context.Context, names []string) ([][]byte, error) {
	values := make([][]byte, len(names))
	return values, s.redis.Do(ctx, func(ctx context.Context, r goredis.UniversalClient) error {
		if _, spread := r.(*goredis.ClusterClient); spread {
			return readSpread(ctx, r, names, values)
		}
		found, err := r.MGet(ctx, names...).Result()
		for i := range min(len(found), len(values)) {
			if text, ok := found[i].(string); ok {
				values[i] = unsafe.Slice(unsafe.StringData(text), len(text)) // only decode reads it
			}
		}
		return err
	})
}

// readSpread is for Redis Cluster, where one command cannot name several keys.
func readSpread(ctx context.Context, r goredis.UniversalClient, names []string, values [][]byte) error {
	pipe := r.Pipeline()
	gets := make([]*goredis.StringCmd, len(names))
	for i, name := range names {
		gets[i] = pipe.Get(ctx, name)
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, goredis.Nil) {
		return err
	}
	for i, get := range gets {
		values[i], _ = get.Bytes()
	}
	return nil
}

func (s *shared) writeAll(ctx context.Context, writes []sharedWrite) ([]struct{}, error) {
	return make([]struct{}, len(writes)), s.redis.Do(ctx, func(ctx context.Context, r goredis.UniversalClient) error {
		pipe := r.Pipeline()
		for _, w := range writes {
			pipe.Set(ctx, w.key, w.value, sharedLifetime*3/4+rand.N(sharedLifetime/2))
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}
