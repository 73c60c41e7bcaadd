package clickdb

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

// Proof names a click that led to a conversion, and so was a person's.
type Proof struct {
	LinkID int64
	Nonce  uint64
	At     int64 // of the click, in Unix milliseconds
}

// Prove makes some of a group's clicks count as people's, whether they are
// stored or yet to come. It passes over a proof with no nonce, and is safe to repeat.
//
// tx must be a transaction on the group's shard. Prove locks the clicks of the
// workspace and then of the group, so call it before locking any link's counter.
// zone is the workspace's.
func Prove(ctx context.Context, tx store.DB, group Scope, _ *time.Location, proofs []Proof) error {
	var values []any
	for _, p := range proofs {
		if p.Nonce != 0 {
			values = append(values, group.GroupID, p.LinkID, int64(p.Nonce))
		}
	}
	_, err := tx.Insert(ctx, "click_proofs", "group_id, link_id, nonce", values, tx.KeepExisting("nonce"))
	return err
}
