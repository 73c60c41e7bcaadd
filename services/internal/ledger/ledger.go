// Package ledger records, lists and deletes conversions, for the console and for the
// RPC server alike.
package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
)

// Ledger keeps no state, so a process may have several.
type Ledger struct {
	store     *store.Store
	directory *directory.Directory
	guard     *auth.Guard
	clickIDs  conversion.ClickIDs
	idKey     []byte
}

// New returns a Ledger.
func New(s *store.Store, d *directory.Directory, guard *auth.Guard) *Ledger {
	return &Ledger{
		store: s, directory: d, guard: guard,
		clickIDs: conversion.NewClickIDs(s.Installation.Key(conversion.KeyPurpose)), idKey: s.Installation.Key("conversion ids"),
	}
}

// RecordAll stores conversions of links that exist, and returns a result for each, in
// order. It reads their Source, Event, ExternalID, Amount, At, Refund and Uploaded. If
// one is not valid, none is stored. After any other error some may be, and the call can
// be repeated. It audits nothing.
func (l *Ledger) RecordAll(ctx context.Context, actor account.Actor, given []conversion.Conversion) ([]conversion.Result, error) {
	view, err := l.enter(ctx, actor, account.Editor)
	if err != nil {
		return nil, err
	}
	return l.record(ctx, view, actor, slices.Clone(given))
}

func (l *Ledger) enter(ctx context.Context, actor account.Actor, role account.Role) (*directory.View, error) {
	if err := actor.Require(role); err != nil {
		return nil, err
	}
	return l.directory.Fresh(ctx)
}

// record changes all in place.
func (l *Ledger) record(ctx context.Context, view *directory.View, actor account.Actor, all []conversion.Conversion) ([]conversion.Result, error) {
	now := time.Now().UnixMilli()
	for i := range all {
		c := &all[i]
		if err := c.Clean(now); err != nil {
			return nil, err
		}
		if _, err := view.GroupIn(ctx, actor.WorkspaceID, c.GroupID); err != nil {
			return nil, err
		}
		c.WorkspaceID, c.Deleted = actor.WorkspaceID, false
		c.ID = l.idOf(c)
	}
	results := make([]conversion.Result, 0, len(all))
	for some := range slices.Chunk(all, conversiondb.MaxBatch) {
		stored, err := l.add(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, c := range some {
			result := stored[c.ID]
			results, stored[c.ID] = append(results, result), conversion.Result{Conversion: result.Conversion, Repeat: true}
		}
	}
	return results, nil
}

// idOf is keyed, or an erased order id could be found again by trying them all. Shops
// export as #1001 the order that they post as 1001.
func (l *Ledger) idOf(c *conversion.Conversion) string {
	mac := hmac.New(sha256.New, l.idKey)
	mac.Write(fmt.Appendf(nil, "%d\n%s\n%s", c.WorkspaceID, c.Event, strings.TrimPrefix(c.ExternalID, "#")))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// add stores each conversion where its claim says, which for a repeat need not be the
// link that it names. Of several with one id, it takes the first.
func (l *Ledger) add(ctx context.Context, all []conversion.Conversion) (map[string]conversion.Result, error) {
	asked := map[string]conversion.Source{}
	var firsts []conversion.Conversion
	for _, c := range all {
		if _, seen := asked[c.ID]; !seen {
			asked[c.ID], firsts = c.Source, append(firsts, c)
		}
	}
	settled, err := conversiondb.Claim(ctx, l.store.Control(), asked)
	if err != nil {
		return nil, err
	}
	byGroup := map[int64][]conversion.Conversion{}
	for _, c := range firsts {
		c.Source = settled[c.ID]
		byGroup[c.GroupID] = append(byGroup[c.GroupID], c)
	}
	results := make(map[string]conversion.Result, len(firsts))
	for groupID, some := range byGroup {
		stored, err := l.addToGroup(ctx, groupID, some)
		if lost, ok := errors.AsType[conversiondb.LostLinkError](err); ok { // the caller's next try gets through
			return nil, problem.Outage("the database", errors.Join(err, conversiondb.DropClaims(ctx, l.store.Control(), groupID, lost.LinkID)))
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(results, stored)
	}
	return results, nil
}

// addToGroup commits conversions together with the proof that people made their clicks.
func (l *Ledger) addToGroup(ctx context.Context, groupID int64, all []conversion.Conversion) (stored map[string]conversion.Result, err error) {
	err = l.prove(ctx, groupID, func(tx store.DB) (proofs []clickdb.Proof, err error) {
		stored, err = conversiondb.Add(ctx, tx, groupID, all)
		for _, c := range all {
			if !stored[c.ID].Repeat {
				proofs = append(proofs, proofOf(c.Source))
			}
		}
		return proofs, err
	})
	return stored, err
}

func proofOf(s conversion.Source) clickdb.Proof {
	return clickdb.Proof{LinkID: s.LinkID, Nonce: s.Nonce, At: s.ClickedAt}
}

// prove runs write in a transaction on a group's shard, and stores its proofs in the same.
func (l *Ledger) prove(ctx context.Context, groupID int64, write func(store.DB) ([]clickdb.Proof, error)) error {
	group, err := l.directory.Current().Group(ctx, groupID)
	if err != nil {
		return err
	}
	zone, err := l.directory.Zone(ctx, group.WorkspaceID)
	if err != nil {
		return err
	}
	return l.store.Shard(group.Shard).Tx(ctx, func(tx store.DB) error {
		proofs, err := write(tx)
		if err != nil {
			return err
		}
		return clickdb.Prove(ctx, tx, clickdb.Scope{WorkspaceID: group.WorkspaceID, GroupID: groupID}, zone, proofs)
	})
}
