package ledger

import (
	"context"
	"strings"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/store/conversiondb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Posted is one conversion as a shop gives it. It has either ClickID or Link.
type Posted struct {
	ClickID           string
	Link              link.Ref
	Event, ExternalID string
	Amount, Currency  string // a decimal and its code, or empty
	At                int64  // zero for now
}

func (p Posted) amount() (money.Amount, error) {
	switch {
	case p.Amount != "":
		return money.Parse(p.Amount, p.Currency)
	case p.Currency != "":
		_, err := money.Currency(p.Currency)
		return money.Amount{}, err
	}
	return money.Amount{}, nil
}

// Record stores one conversion. For a repeat it returns the first.
func (l *Ledger) Record(ctx context.Context, actor account.Actor, p Posted) (shown conversion.Shown, repeat bool, err error) {
	view, err := l.enter(ctx, actor, account.Editor)
	if err != nil {
		return shown, false, err
	}
	c := conversion.Conversion{Event: p.Event, ExternalID: p.ExternalID, At: p.At}
	if c.Amount, err = p.amount(); err != nil {
		return shown, false, err
	}
	if c.Source, err = l.source(ctx, view, actor, p); err != nil {
		return shown, false, err
	}
	results, err := l.record(ctx, view, actor, []conversion.Conversion{c})
	if err != nil {
		return shown, false, err
	}
	// The order may have come first in a sheet, or with another click.
	if c.Nonce != 0 && c.Nonce != results[0].Nonce {
		err := l.prove(ctx, c.GroupID, func(store.DB) ([]clickdb.Proof, error) { return []clickdb.Proof{proofOf(c.Source)}, nil })
		if err != nil {
			return shown, false, err
		}
	}
	if c, repeat = results[0].Conversion, results[0].Repeat; !repeat {
		l.guard.Note(ctx, actor, "conversion.create", c.ID, auditDetail(c))
	}
	all, err := l.show(ctx, view, actor, []conversion.Conversion{c})
	if err != nil {
		return shown, false, err
	}
	return all[0], repeat, nil
}

// auditDetail leaves out the order's id, since an erasure does not reach the audit log.
func auditDetail(c conversion.Conversion) string {
	return strings.TrimSpace(c.Event + " " + c.Amount.String())
}

func (l *Ledger) source(ctx context.Context, view *directory.View, actor account.Actor, p Posted) (conversion.Source, error) {
	switch {
	case p.ClickID != "" && p.Link != link.Ref{}:
		return conversion.Source{}, problem.Field("click_id", "conflicting_options:conversion", "takes the place of code and domain; give one or the other")
	case p.ClickID != "":
		return l.click(ctx, view, actor, p.ClickID)
	case p.Link.Code == "":
		return conversion.Source{}, problem.Field("click_id", "missing_field:conversion", "is needed, or else the code of a link")
	}
	found, _, err := view.Link(ctx, actor, p.Link)
	return conversion.Source{GroupID: found.GroupID, LinkID: found.ID}, err
}

func (l *Ledger) click(ctx context.Context, view *directory.View, actor account.Actor, id string) (conversion.Source, error) {
	source, err := l.clickIDs.Open(id)
	if err != nil {
		return source, err
	}
	group, err := view.Group(ctx, source.GroupID)
	switch {
	case err != nil && !problem.Is(err, problem.NotFound):
		return source, err
	case group.WorkspaceID != actor.WorkspaceID:
		return source, conversion.BadClickID()
	case group.DeletedAt != 0:
		return source, problem.Field("click_id", "invalid_click_id:deleted", "is of a link whose group has been deleted")
	}
	// An id outlasts a restore from before its link was made.
	found, err := linkdb.InGroups(ctx, l.store.Shard(group.Shard), map[int64]int64{source.LinkID: group.ID})
	if err == nil && len(found) == 0 {
		return source, conversion.BadClickID()
	}
	return source, err
}

// Delete takes a conversion out of every list and total, until it comes with a new amount.
func (l *Ledger) Delete(ctx context.Context, actor account.Actor, id string) error {
	return l.remove(ctx, actor, id, conversiondb.Delete)
}

// Refund is Delete for an order that is known to be refunded in full, which no amount brings back.
func (l *Ledger) Refund(ctx context.Context, actor account.Actor, id string) error {
	return l.remove(ctx, actor, id, conversiondb.Refund)
}

type removal func(ctx context.Context, tx store.DB, source conversion.Source, id string) (conversion.Conversion, error)

func (l *Ledger) remove(ctx context.Context, actor account.Actor, id string, remove removal) error {
	view, err := l.enter(ctx, actor, account.Editor)
	if err != nil {
		return err
	}
	claims, err := conversiondb.Claims(ctx, l.store.Control(), id)
	if err != nil {
		return err
	}
	source, claimed := claims[id]
	if !claimed {
		return conversion.NotFound(id)
	}
	group, err := view.GroupIn(ctx, actor.WorkspaceID, source.GroupID)
	if problem.Is(err, problem.NotFound) {
		return conversion.NotFound(id)
	}
	if err != nil {
		return err
	}
	var c conversion.Conversion
	err = l.store.Shard(group.Shard).Tx(ctx, func(tx store.DB) (err error) {
		c, err = remove(ctx, tx, source, id)
		return err
	})
	if err != nil {
		return err
	}
	l.guard.Record(ctx, actor, "conversion.delete", id, auditDetail(c))
	return nil
}
