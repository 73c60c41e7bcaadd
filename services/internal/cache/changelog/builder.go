package changelog

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const (
	// leastCapacity is shared among the shards. It takes 2.4 MB.
	leastCapacity    = 1_000_000
	buildInterval    = 50 * time.Millisecond
	retryInterval    = 2 * time.Second
	snapshotInterval = 5 * time.Minute
)

// filterBuilder builds one shard's filter, replaces it with a larger one when it is
// full, and saves it.
type filterBuilder struct {
	*Follower
	index     int
	triedDisk bool
	saved     int64 // the position in the file
	retryAt   time.Time
}

func (f *Follower) buildFilters(ctx context.Context) {
	builders := make([]filterBuilder, len(f.shards))
	for i := range builders {
		builders[i] = filterBuilder{Follower: f, index: i}
	}
	saveAll := func() {
		for i := range builders {
			builders[i].save()
		}
	}
	defer saveAll()
	lastSave := time.Now()
	wait.Every(ctx, buildInterval, func() {
		for i := range builders {
			builders[i].refresh(ctx)
		}
		if time.Since(lastSave) > snapshotInterval {
			saveAll()
			lastSave = time.Now()
		}
	})
}

func (k *filterBuilder) refresh(ctx context.Context) {
	r := &k.shards[k.index].routes
	r.mu.RLock()
	head, good := r.head, r.filter != nil && r.filter.epoch == r.head.Epoch && r.filter.position <= r.filter.capacity
	r.mu.RUnlock()
	if good || head.Epoch == 0 || time.Now().Before(k.retryAt) {
		return
	}
	built, err := k.build(ctx, head)
	if err != nil {
		if k.retryAt = time.Now().Add(retryInterval); ctx.Err() == nil {
			k.cfg.Log.Warn("cannot load a Bloom filter yet", "shard", k.index, "error", err)
		}
		return
	}
	r.mu.Lock()
	r.filter = built
	r.mu.Unlock()
	k.save()
}

// build starts from the saved filter if that is of any use, and reads the rest
// of the log into it.
func (k *filterBuilder) build(ctx context.Context, head linkdb.Head) (*filter, error) {
	built := k.fromDisk(head)
	if built == nil {
		built, k.saved = newFilter(head.Epoch, max(head.Routes*3/2, int64(leastCapacity/len(k.shards)))), 0
	}
	for {
		limited, cancel := context.WithTimeout(ctx, 5*time.Second)
		hashes, err := linkdb.Routes(limited, k.cfg.Store.Shard(k.index), built.position)
		cancel()
		if err != nil {
			return nil, err
		}
		if built.add(hashes); len(hashes) == 0 || built.position >= head.Routes {
			return built, nil
		}
	}
}

func (k *filterBuilder) fromDisk(head linkdb.Head) *filter {
	if k.triedDisk || k.cfg.Dir == "" {
		return nil
	}
	k.triedDisk = true
	saved, err := readSnapshot(snapshotPath(k.cfg.Dir, k.index))
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			k.cfg.Log.Warn("rebuilding a Bloom filter whose snapshot is damaged", "shard", k.index, "error", err)
		}
		return nil
	}
	if saved.epoch != head.Epoch || saved.position > head.Routes || saved.capacity < head.Routes {
		return nil
	}
	k.saved = saved.position
	return saved
}

func (k *filterBuilder) save() {
	r := &k.shards[k.index].routes
	r.mu.RLock()
	var copied *filter
	if f := r.filter; f != nil && f.position != k.saved && k.cfg.Dir != "" {
		copied = &filter{epoch: f.epoch, position: f.position, capacity: f.capacity, bloom: f.bloom.Copy()}
	}
	r.mu.RUnlock()
	if copied == nil {
		return
	}
	if err := writeSnapshot(snapshotPath(k.cfg.Dir, k.index), copied); err != nil {
		k.cfg.Log.Warn("cannot save a Bloom filter; the next start will take longer", "shard", k.index, "error", err)
		return
	}
	k.saved = copied.position
}
