package stats

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// hidden returns those of some links that are recipients', if the reader may see
// only totals. Even a short URL would tell whose it is, by where it leads.
func (t target) hidden(ctx context.Context, wanted linkSet) (map[int64]bool, error) {
	if t.seesRecipients {
		return nil, nil
	}
	found, err := gather(ctx, t.shards, func(ctx context.Context, db store.DB) ([]int64, error) {
		return linkdb.OfRecipients(ctx, db, wanted[db.Index])
	})
	hidden := map[int64]bool{}
	for _, id := range slices.Concat(found...) {
		hidden[id] = true
	}
	return hidden, err
}

// conceal leaves of a click only what totals are made from.
func (c *Click) conceal() {
	c.LinkName = LinkName{GroupID: c.GroupID, Hidden: true}
	c.IP, c.Visitor, c.UserAgent, c.Referrer = "", "", "", ""
}
