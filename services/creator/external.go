package creator

import (
	"context"
	"errors"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// claimIDs refuses the items whose external id is taken, and claims those of the others.
func (s *Service) claimIDs(ctx context.Context, items []*item) error {
	items = where(items, func(it *item) bool { return it.stage != done && it.link.ExternalID != "" })
	if len(items) == 0 {
		return nil
	}
	claims := make([]linkdb.IDClaim, len(items))
	for i, it := range items {
		claims[i] = linkdb.ClaimOf(it.group.Shard, &it.link)
		it.idClaim = &claims[i]
	}
	taken, err := linkdb.ClaimIDs(ctx, s.cfg.Store, claims, time.Now())
	for i := range taken {
		if taken[i] {
			items[i].stage, items[i].idTaken = refused, true
		}
	}
	return err
}

// dropClaims removes the claims that got no link. Any that stay only delay the next
// request for their ids, so a failure does not matter.
func (s *Service) dropClaims(ctx context.Context, items []*item) {
	var unused []linkdb.IDClaim
	for _, it := range items {
		if it.idClaim != nil {
			unused = append(unused, *it.idClaim)
		}
	}
	_ = linkdb.DropClaims(ctx, s.cfg.Store, unused)
}

// idClaimer keeps a claim for an edit, which learns only under the link's lock whether
// it needs one.
type idClaimer struct {
	store *store.Store
	id    string
	claim linkdb.IDClaim
	made  time.Time // zero until the claim is made
}

// require is called within commit's change, if that gives l a new external id.
func (c *idClaimer) require(ctx context.Context, tx store.DB, l *link.Link) error {
	c.id, c.claim = l.ExternalID, linkdb.ClaimOf(tx.Index, l)
	if c.made.IsZero() {
		return linkdb.ErrClaimLost
	}
	return linkdb.LockClaim(ctx, tx, c.claim, c.made)
}

// commit runs change in a transaction, and again after making the claim that it requires.
func (c *idClaimer) commit(ctx context.Context, shard store.DB, change func(store.DB) error) error {
	for range maxRounds {
		err := shard.Tx(ctx, change)
		if !errors.Is(err, linkdb.ErrClaimLost) {
			return err
		}
		c.made = time.Now()
		claims := []linkdb.IDClaim{c.claim}
		taken, err := linkdb.ClaimIDs(ctx, c.store, claims, c.made)
		if err != nil {
			return err
		}
		if taken[0] {
			_ = linkdb.DropClaims(ctx, c.store, claims) // as in dropClaims
			return link.ExternalIDTaken(c.id)
		}
	}
	return problem.Outage("the database", linkdb.ErrClaimLost)
}
