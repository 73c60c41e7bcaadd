package ledger

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

// Find returns those of the given conversions that count, as they are stored, by
// their places in given. It reads only Event and ExternalID, which must be clean.
func (l *Ledger) Find(ctx context.Context, actor account.Actor, given []conversion.Conversion) (map[int]conversion.Conversion, error) {
	view, err := l.enter(ctx, actor, account.Editor)
	if err != nil {
		return nil, err
	}
	ids, places := make([]string, len(given)), map[string]int{}
	for i, c := range given {
		c.WorkspaceID = actor.WorkspaceID
		ids[i] = l.idOf(&c)
		places[ids[i]] = i
	}
	found := map[int]conversion.Conversion{}
	for some := range slices.Chunk(ids, conversiondb.MaxBatch) {
		stored, err := l.stored(ctx, view, actor, some)
		if err != nil {
			return nil, err
		}
		for _, c := range stored {
			found[places[c.ID]] = c
		}
	}
	return found, nil
}

func (l *Ledger) stored(ctx context.Context, view *directory.View, actor account.Actor, ids []string) (all []conversion.Conversion, err error) {
	claims, err := conversiondb.Claims(ctx, l.store.Control(), ids...)
	if err != nil {
		return nil, err
	}
	byGroup := map[int64][]string{}
	for id, source := range claims {
		byGroup[source.GroupID] = append(byGroup[source.GroupID], id)
	}
	for groupID, some := range byGroup {
		group, err := view.GroupIn(ctx, actor.WorkspaceID, groupID)
		if problem.Is(err, problem.NotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		stored, err := conversiondb.ByID(ctx, l.store.Shard(group.Shard), groupID, some...)
		if err != nil {
			return nil, err
		}
		for _, c := range stored {
			if !c.Deleted {
				all = append(all, c)
			}
		}
	}
	return all, nil
}
