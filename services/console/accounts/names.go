package accounts

import (
	"context"
	"hash/maphash"
	"sync"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

const (
	// With more accounts than this, the filter only answers fewer checks.
	filterCapacity = 1_000_000
	filterErrors   = 0.01
	filterSlice    = 5000
)

// names knows which account names are certainly free.
type names struct {
	mu      sync.Mutex // guards the three fields below
	filter  *bloom.BloomFilter
	version int64 // of the control schema, when the filter was last complete
	lastID  int64

	// turns queue the requests of this process for one name.
	turns [64]sync.Mutex
	seed  maphash.Seed
}

func newNames() *names { return &names{seed: maphash.MakeSeed()} }

// mayBeTaken reports false only if no account had the name at version.
func (n *names) mayBeTaken(ctx context.Context, db store.DB, version int64, name string) (bool, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.version < version {
		if err := n.catchUp(ctx, db); err != nil {
			return false, err
		}
		n.version = version
	}
	return n.filter.TestString(account.NameKey(name)), nil
}

func (n *names) catchUp(ctx context.Context, db store.DB) error {
	if n.filter == nil {
		n.filter = bloom.NewWithEstimates(filterCapacity, filterErrors)
	}
	// Set-up renames the first administrator. No other name ever changes.
	first, err := accountdb.Account(ctx, db, account.FirstID)
	if err != nil && !store.IsMissing(err) {
		return err
	}
	n.filter.AddString(account.NameKey(first.Name))
	for {
		accounts, err := accountdb.Accounts(ctx, db, "", n.lastID, filterSlice)
		for _, a := range accounts {
			n.filter.AddString(account.NameKey(a.Name))
			n.lastID = a.ID
		}
		if err != nil || len(accounts) < filterSlice {
			return err
		}
	}
}

func (n *names) takeTurn(name string) (done func()) {
	turn := &n.turns[maphash.String(n.seed, account.NameKey(name))%uint64(len(n.turns))]
	turn.Lock()
	return turn.Unlock
}
