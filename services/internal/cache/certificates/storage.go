package certificates

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/caddyserver/certmagic"

	"github.com/hopline/hopline/services/internal/platform/sealed"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/domaindb"
)

const (
	// lockLease outlasts an order, so a lock needs no renewing.
	lockLease = orderTimeout + 10*time.Second
	lockPoll  = 250 * time.Millisecond
)

// storage is certmagic.Storage in the control schema, with everything encrypted.
type storage struct {
	db     store.DB
	box    sealed.Box
	holder string
}

func (s storage) Store(ctx context.Context, key string, value []byte) error {
	return domaindb.PutItem(ctx, s.db, key, s.box.Seal(value, key))
}

func (s storage) item(ctx context.Context, key string) (domaindb.Item, error) {
	item, err := domaindb.GetItem(ctx, s.db, key)
	if store.IsMissing(err) {
		return item, fs.ErrNotExist
	}
	return item, err
}

func (s storage) Load(ctx context.Context, key string) ([]byte, error) {
	item, err := s.item(ctx, key)
	if err != nil {
		return nil, err
	}
	return s.box.Open(item.Sealed, key)
}

func (s storage) Stat(ctx context.Context, key string) (certmagic.KeyInfo, error) {
	item, err := s.item(ctx, key)
	return certmagic.KeyInfo{Key: key, Modified: time.UnixMilli(item.UpdatedAt), Size: int64(len(item.Sealed) - sealed.Overhead), IsTerminal: true}, err
}

// Exists says yes when it cannot tell, so that an outage orders no second certificate.
func (s storage) Exists(ctx context.Context, key string) bool {
	_, err := domaindb.GetItem(ctx, s.db, key)
	return !store.IsMissing(err)
}

// Delete and Unlock clean up after an order, so they work even when that was cut short.
func (s storage) Delete(ctx context.Context, key string) error {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	return domaindb.DeleteItems(ctx, s.db, key)
}

func (s storage) List(ctx context.Context, folder string, recursive bool) ([]string, error) {
	names, err := domaindb.ItemsBelow(ctx, s.db, folder)
	if err == nil && len(names) == 0 {
		return nil, fs.ErrNotExist
	}
	if recursive {
		return names, err
	}
	for i, name := range names {
		child, _, _ := strings.Cut(name[len(folder)+1:], "/")
		names[i] = folder + "/" + child
	}
	return slices.Compact(names), err
}

func (s storage) Lock(ctx context.Context, name string) error {
	for {
		if held, err := domaindb.TryLock(ctx, s.db, name, s.holder, lockLease); held || err != nil {
			return err
		}
		if !wait.For(ctx, lockPoll) {
			return ctx.Err()
		}
	}
}

func (s storage) Unlock(ctx context.Context, name string) error {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	return domaindb.Unlock(ctx, s.db, name, s.holder)
}

func afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
}
