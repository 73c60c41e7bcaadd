package clickdb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
)

// judgeSlice is how many suspects one transaction starts from.
const judgeSlice = 1000

// withGroup locks a group and its workspace, lets change work on them, and saves them.
func withGroup(ctx context.Context, tx store.DB, group Scope, rules *verdict.Rules, change func(*appender) error) error {
	return withWorkspaces(ctx, tx, []int64{group.WorkspaceID}, func(locked map[int64]workspace) error {
		head, err := lockHead(ctx, tx, group)
		if err != nil {
			return err
		}
		if err := change(&appender{tx: tx, workspace: locked[group.WorkspaceID], head: head, rules: rules}); err != nil {
			return fmt.Errorf("judging clicks of group %d: %w", group.GroupID, err)
		}
		return head.save(ctx, tx)
	})
}

// Judge stores some of a group's suspects that are due at the time now, each with its
// verdict, and corrects the stored clicks that they show in another light. Call it
// again until it judges none. tx must be a transaction on the group's shard.
func Judge(ctx context.Context, tx store.DB, group Scope, rules *verdict.Rules, now time.Time) (judged int, err error) {
	err = withGroup(ctx, tx, group, rules, func(a *appender) error {
		if err := a.summon(ctx, now); err != nil || len(a.rows) == 0 {
			return err
		}
		judged = len(a.rows)
		revised, err := a.weigh(ctx, now)
		if err != nil {
			return err
		}
		if err := a.decide(ctx, a.rows); err != nil {
			return err
		}
		if err := a.store(ctx); err != nil {
			return err
		}
		return a.correct(ctx, revised)
	})
	return judged, err
}

// summon takes the suspects that are due, with all the others of their recipients, and
// loads every opened link of those.
func (a *appender) summon(ctx context.Context, now time.Time) error {
	var ids []int64
	err := a.tx.Select(ctx, &ids, "SELECT link_id FROM $.click_suspects"+a.tx.UsePrimaryKey("click_suspects")+
		" WHERE group_id = ? AND (id < ? OR id >= ?) ORDER BY id LIMIT ?", a.head.GroupID, firstSuspectAt(now), firstStranded(a.tx), judgeSlice)
	if err != nil {
		return err
	}
	if a.links, err = a.linkStates(ctx, slices.Clone(ids)); err != nil {
		return err
	}
	wanted := map[recipient]bool{}
	for _, l := range a.links {
		wanted[l.recipient] = true
	}
	all, err := a.loadOpened(ctx, wanted)
	if err != nil {
		return err
	}
	var more []int64
	for _, links := range all {
		for _, o := range links {
			if a.links[o.linkID] == nil {
				more = append(more, o.linkID)
			}
		}
	}
	others, err := a.linkStates(ctx, slices.Clone(more))
	if err != nil {
		return err
	}
	maps.Copy(a.links, others)
	if a.rows, err = takeSuspects(ctx, a.tx, a.head.GroupID, append(ids, more...)); err != nil {
		return err
	}
	a.rows = slices.DeleteFunc(a.rows, func(r *Arrival) bool { return a.links[r.LinkID] == nil })
	return a.loadMessages(ctx)
}

// weigh gives the suspects, which are in order of time, their signals. It returns the
// logged rows whose own signals change.
func (a *appender) weigh(ctx context.Context, now time.Time) ([]revision, error) {
	if a.rules.Off {
		for _, r := range a.rows {
			r.Signals &= verdict.Trap
		}
		return nil, nil
	}
	many, err := a.followSources(ctx, now)
	if err != nil {
		return nil, err
	}
	logged, err := a.loadEvidence(ctx, many)
	if err != nil {
		return nil, err
	}
	suspects, stored := map[recipient][]*Row{}, map[recipient][]*Row{}
	for _, r := range a.rows {
		who := a.links[r.LinkID].recipient
		suspects[who] = append(suspects[who], &r.Row)
		r.markMany(many)
	}
	revised := make([]revision, len(logged))
	for i := range logged {
		r := &logged[i]
		revised[i].before = *r
		if r.markMany(many); a.links[r.LinkID] != nil {
			who := a.links[r.LinkID].recipient
			stored[who] = append(stored[who], r)
		}
	}
	for who, rows := range suspects {
		a.weighRecipient(rows, stored[who])
	}
	for i := range revised {
		revised[i].after = &Arrival{Row: logged[i]}
	}
	return slices.DeleteFunc(revised, func(r revision) bool { return r.before.Signals == r.after.Signals }), nil
}

func (r *Row) markMany(many map[moment]uint32) {
	if agent, found := many[moment{r.LinkID, r.At}]; found && r.Signals.Suspect() && agent == r.agentHash() {
		r.Signals |= verdict.ManyRecipients
	}
}

// loadEvidence reads the log around the suspects, for the links of their recipients
// and those in many. It reaches twice as far as a suspect does, so that the rows which
// one bears on are weighed with all that bears on them.
func (a *appender) loadEvidence(ctx context.Context, many map[moment]uint32) ([]Row, error) {
	span := Span{a.rows[0].At - 2*verdict.Reach, a.rows[len(a.rows)-1].At + 2*verdict.Reach}
	var ids []int64
	for id, l := range a.links {
		if l.counted <= personalClicks {
			ids = append(ids, id)
		}
	}
	for m := range many {
		ids, span = append(ids, m.linkID), Span{min(span.From, m.at), max(span.To, m.at+1)}
	}
	return a.loadRows(ctx, span, ids)
}

// weighRecipient changes a stored row only if it is within the reach of a suspect.
func (a *appender) weighRecipient(suspects, stored []*Row) {
	rows := slices.Concat(suspects, stored)
	requests := make([]verdict.Request, len(rows))
	for i, r := range rows {
		requests[i] = r.request(a.links[r.LinkID].place)
	}
	a.links[suspects[0].LinkID].message.Weigh(requests)
	for i, r := range rows {
		if r.At >= suspects[0].At-verdict.Reach && r.At <= suspects[len(suspects)-1].At+verdict.Reach {
			r.Signals = requests[i].Signals
		}
	}
}

// decide gives rows the bot reason that follows from their signals, and from what is
// known to be a person's.
func (a *appender) decide(ctx context.Context, rows []*Arrival) error {
	var accused []*Arrival
	for _, r := range rows {
		if r.Signals.Has(verdict.Convicted) || r.Signals.Convicts() || r.BotReason != "" && r.Nonce != 0 {
			accused = append(accused, r)
		}
	}
	proofs, err := a.loadProofs(ctx, accused)
	if err != nil {
		return err
	}
	for _, r := range accused {
		posing := r.posesAsPerson()
		r.Signals &^= verdict.Convicted | verdict.Overruled
		if r.Nonce != 0 && proofs[proof{r.LinkID, r.Nonce}] {
			r.Signals |= verdict.Converted
		}
		if posing && r.Signals.Convicts() {
			r.Signals |= verdict.Convicted
			if proofs[proof{linkID: r.LinkID}] {
				r.Signals |= verdict.Overruled
			}
			if a.rules.Trusts(r.Network) {
				r.Signals |= verdict.TrustedNetwork
			}
		}
		switch {
		case r.Signals.Has(verdict.Convicted) && !r.Signals.Pardoned():
			r.BotReason = useragent.ReasonScanner
		case posing || r.Signals.Pardoned():
			r.BotReason = ""
		}
	}
	return nil
}
