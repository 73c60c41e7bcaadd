package clickdb

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// numberChoices gives ids to the rules and variants of clicks that a node of the
// first release served. It recorded their positions, and its clicks still come
// after the migration: from spools, from Kafka, and until it is restarted.
func (a *appender) numberChoices(ctx context.Context) error {
	byLink := map[int64][]int{}
	var ids []int64
	for i, r := range a.rows {
		if r.Traits.Has(click.Noted) || r.Rule == 0 && r.Variant == 0 {
			continue
		}
		if byLink[r.LinkID] == nil {
			ids = append(ids, r.LinkID)
		}
		byLink[r.LinkID] = append(byLink[r.LinkID], i)
	}
	if len(ids) == 0 {
		return nil
	}
	links, err := linkdb.ByID(ctx, a.tx, a.head.GroupID, ids)
	if err != nil {
		return err
	}
	for i := range links {
		l := &links[i]
		if l.Version == 1 && l.LastRuleID == 0 && l.LastVariantID == 0 {
			continue
		}
		lineage, err := linkdb.Lineage(ctx, a.tx, l)
		if err != nil {
			return err
		}
		eras := erasOf(lineage)
		for _, place := range byLink[l.ID] {
			r := *a.rows[place] // a copy, since a transaction may be tried again
			e := eras[slices.IndexFunc(eras, func(e era) bool { return r.At < e.To })]
			r.Rule, r.Variant = idAt(e.rules, r.Rule), idAt(e.variants, r.Variant)
			a.rows[place] = &r
		}
	}
	return nil
}

// idAt counts positions from 1, and leaves alone one that the list lacks.
func idAt(ids []int, position int) int {
	if position < 1 || position > len(ids) {
		return position
	}
	return ids[position-1]
}
