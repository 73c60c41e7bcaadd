package clickdb

import (
	"context"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
)

// Proof names a click that led to a conversion, and so was a person's.
type Proof struct {
	LinkID int64
	Nonce  uint64
	At     int64 // of the click, in Unix milliseconds
}

// proof is a row of click_proofs.
type proof struct{ linkID, nonce int64 }

// Prove makes some of a group's clicks count as people's, whether they are
// stored or yet to come. It passes over a proof with no nonce, and is safe to repeat.
//
// tx must be a transaction on the group's shard. Prove locks the clicks of the
// workspace and then of the group, so call it before locking any link's counter.
// zone is the workspace's.
func Prove(ctx context.Context, tx store.DB, group Scope, zone *time.Location, proofs []Proof) error {
	proofs = slices.DeleteFunc(slices.Clone(proofs), func(p Proof) bool { return p.Nonce == 0 })
	if len(proofs) == 0 {
		return nil
	}
	return withGroup(ctx, tx, group, &verdict.Rules{Zone: zone}, func(a *appender) error {
		var values []any
		var bots []Row
		for _, p := range proofs {
			from, args := Scope{GroupID: group.GroupID, LinkID: p.LinkID}.fromLog(tx, Span{p.At, p.At + 1})
			rows, err := queryRows(ctx, tx, from+" AND nonce = ? AND bot_reason <> ''", append(args, int64(p.Nonce)))
			if err != nil {
				return err
			}
			values, bots = append(values, group.GroupID, int64(p.Nonce), p.LinkID), append(bots, rows...)
		}
		if _, err := tx.Insert(ctx, "click_proofs", "group_id, nonce, link_id", values, tx.KeepExisting("nonce")); err != nil {
			return err
		}
		return a.correct(ctx, revisionsOf(bots))
	})
}

func (a *appender) loadProofs(ctx context.Context, rows []*Arrival) (map[proof]bool, error) {
	var linkIDs, nonces []int64
	for _, r := range rows {
		if linkIDs = append(linkIDs, r.LinkID); r.Nonce != 0 {
			nonces = append(nonces, r.Nonce)
		}
	}
	proofs := map[proof]bool{}
	scan := func(rows *sqlx.Rows) error {
		var p proof
		err := rows.Scan(&p.linkID, &p.nonce)
		proofs[p] = true
		return err
	}
	const query = "SELECT link_id, nonce FROM $.click_proofs WHERE group_id = ? AND nonce "
	if err := eachIn(ctx, a.tx, query+"= 0 AND link_id IN ", []any{a.head.GroupID}, linkIDs, scan); err != nil {
		return nil, err
	}
	return proofs, eachIn(ctx, a.tx, query+"IN ", []any{a.head.GroupID}, nonces, scan)
}

// Overrule makes the clicks on some of a group's links count as people's however they
// behave, past and future. With people false it takes that back.
func Overrule(ctx context.Context, db store.DB, group Scope, rules *verdict.Rules, linkIDs []int64, people bool) error {
	err := db.Tx(ctx, func(tx store.DB) error {
		if !people {
			return execIn(ctx, tx, "DELETE FROM $.click_proofs WHERE group_id = ? AND nonce = 0 AND link_id IN ", []any{group.GroupID}, slices.Clone(linkIDs))
		}
		var values []any
		for _, id := range linkIDs {
			values = append(values, group.GroupID, 0, id)
		}
		// The lock lets a verdict that is being reached without this proof commit first.
		return withGroup(ctx, tx, group, rules, func(*appender) error {
			_, err := tx.Insert(ctx, "click_proofs", "group_id, nonce, link_id", values, tx.KeepExisting("nonce"))
			return err
		})
	})
	if err != nil {
		return err
	}
	for _, group.LinkID = range linkIDs {
		if err := review(ctx, db, group, rules, ""); err != nil {
			return err
		}
	}
	return nil
}

// ReviewNetwork brings the verdicts that a workspace has in a shard, on clicks from the
// network with some name, into line with whether rules trust that.
func ReviewNetwork(ctx context.Context, db store.DB, workspaceID int64, rules *verdict.Rules, network string) error {
	var ids []int64
	if err := db.Select(ctx, &ids, "SELECT group_id FROM $.click_groups WHERE workspace_id = ?", workspaceID); err != nil {
		return err
	}
	for _, id := range ids {
		if err := review(ctx, db, Scope{WorkspaceID: workspaceID, GroupID: id}, rules, network); err != nil {
			return err
		}
	}
	return nil
}

// review judges a scope's convicted rows again, a slice to a transaction: those from
// one network, or all. It searches for them before it takes the lock.
func review(ctx context.Context, db store.DB, scope Scope, rules *verdict.Rules, network string) error {
	convicted := func(span Span) (string, []any) {
		from, args := scope.fromLog(db, span)
		return from + " AND signals >= ? AND (network = ? OR ? = '')", append(args, int64(verdict.Convicted), network, network)
	}
	for span := AllTime(); ; {
		var times []int64
		from, args := convicted(span)
		if err := db.Select(ctx, &times, "SELECT at"+from+" ORDER BY at LIMIT ?", append(args, judgeSlice)...); err != nil || len(times) == 0 {
			return err
		}
		span.From = times[len(times)-1] + 1
		err := db.Tx(ctx, func(tx store.DB) error {
			return withGroup(ctx, tx, Scope{WorkspaceID: scope.WorkspaceID, GroupID: scope.GroupID}, rules, func(a *appender) error {
				from, args := convicted(Span{times[0], span.From})
				rows, err := queryRows(ctx, tx, from, args)
				if err != nil {
					return err
				}
				revised := revisionsOf(rows)
				for _, r := range revised {
					r.after.Signals &^= verdict.TrustedNetwork
				}
				return a.correct(ctx, revised)
			})
		})
		if err != nil {
			return err
		}
	}
}
