package clickdb

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/click/verdict"
)

// personalClicks is the most that a link can have and still be one recipient's. The
// timing of a shared link's requests says nothing about any one of them.
const personalClicks = 50

// recipient is a row of a campaign. A link that none made is its own, with its id as row.
type recipient struct{ job, row int64 }

// opened is a row of click_recipients.
type opened struct{ linkID, lastAt int64 }

// screen holds back the arrivals that later requests may show to be a scanner's. It
// leaves the others to be stored, with their verdict.
func (a *appender) screen(ctx context.Context) error {
	if err := a.loadMessages(ctx); err != nil {
		return err
	}
	for _, r := range a.rows {
		l := a.links[r.LinkID]
		if l.requests++; l.place == l.message.Trap {
			r.Signals |= verdict.Trap
		}
		l.probed = l.probed || r.isProbe()
	}
	others, err := a.noteOpened(ctx)
	if err != nil {
		return err
	}
	a.rows = slices.DeleteFunc(a.rows, func(r *Arrival) bool {
		if l := a.links[r.LinkID]; l.watches(r) && l.suspects(r, others[l.recipient]) {
			a.held = append(a.held, r)
			return true
		}
		return false
	})
	if err := holdSuspects(ctx, a.tx, a.head.GroupID, a.held); err != nil {
		return err
	}
	return a.decide(ctx, a.rows)
}

// loadMessages tells each link what else its recipient was sent.
func (a *appender) loadMessages(ctx context.Context) error {
	messages := map[int64]verdict.Message{}
	for _, l := range a.links {
		if l.recipient.job != 0 {
			messages[l.recipient.job] = verdict.Message{}
		}
	}
	err := eachIn(ctx, a.tx, "SELECT id, spec FROM $.jobs WHERE group_id = ? AND id IN ", []any{a.head.GroupID}, slices.Collect(maps.Keys(messages)), func(rows *sqlx.Rows) error {
		var id int64
		var stored []byte
		var spec campaign.Spec
		if err := rows.Scan(&id, &stored); err != nil {
			return err
		}
		_ = json.Unmarshal(stored, &spec) // a damaged one must not stop clicks, and stands for one plain link
		messages[id] = messageOf(&spec.Layout.Send)
		return nil
	})
	if err != nil {
		return fmt.Errorf("reading its campaigns: %w", err)
	}
	for _, l := range a.links {
		l.message = messages[l.recipient.job]
	}
	return nil
}

func messageOf(send *campaign.Send) (m verdict.Message) {
	for i := range send.PerRow() {
		switch m.Links |= 1 << i; {
		case send.IsOptOut(i):
			m.OptOut = 1 << i
		case send.IsTrap(i):
			m.Trap = 1 << i
		}
	}
	return m
}

// watches reports whether r's timing can be evidence.
func (l *linkState) watches(r *Arrival) bool {
	return r.Watched && l.counted+l.requests <= personalClicks && (r.BotReason == "" || r.Signals != 0 || r.isProbe()) &&
		(!verdict.IsProgram(r.Traits) || l.message.Trap != 0 || l.message.IsNewsletter() || l.probed)
}

// suspects is given the recipient's opened links, if noteOpened had reason to read them.
func (l *linkState) suspects(r *Arrival, all []opened) bool {
	switch {
	case r.Signals.Has(verdict.Trap):
		return true
	case l.recipient.job == 0:
		return r.IsClick() && (r.Signals.Suspect() && l.probed || r.Crowd == verdict.FilterCrowd)
	case !r.counts():
		return false
	case r.Signals != 0 || r.isProbe() || l.place == l.message.OptOut:
		return true
	}
	return slices.ContainsFunc(all, func(o opened) bool { return o.lastAt >= r.At-verdict.Near && (o.linkID != l.id || l.probed) })
}

// noteOpened adds the arrivals to click_recipients, and returns what that has of their
// recipients. It costs nothing for a send of one link, unless a bot has opened that.
func (a *appender) noteOpened(ctx context.Context) (map[recipient][]opened, error) {
	wanted, latest := map[recipient]bool{}, map[int64]int64{}
	for _, r := range a.rows {
		l := a.links[r.LinkID]
		several := l.message.Links > 1
		if l.recipient.job == 0 || !several && !l.probed || !l.watches(r) {
			continue
		}
		if wanted[l.recipient] = true; several || r.isProbe() {
			latest[l.id] = max(latest[l.id], r.At)
		}
	}
	all, err := a.loadOpened(ctx, wanted)
	if err != nil {
		return nil, err
	}
	values := make([]any, 0, 5*len(latest))
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		who := a.links[id].recipient
		if slices.ContainsFunc(all[who], func(o opened) bool { return o.linkID == id && o.lastAt >= latest[id] }) {
			continue
		}
		all[who] = append(all[who], opened{id, latest[id]})
		values = append(values, a.head.GroupID, who.job, who.row, id, latest[id])
	}
	_, err = a.tx.Insert(ctx, "click_recipients", "group_id, job_id, job_row, link_id, last_at", values,
		a.tx.Upsert("group_id, job_id, job_row, link_id", "last_at = "+a.tx.Inserted("last_at")))
	return all, err
}

func (a *appender) loadOpened(ctx context.Context, wanted map[recipient]bool) (map[recipient][]opened, error) {
	jobs, all := map[int64][]int64{}, make(map[recipient][]opened, len(wanted))
	for who := range wanted {
		jobs[who.job] = append(jobs[who.job], who.row)
	}
	delete(jobs, 0)
	for job, rows := range jobs {
		err := eachIn(ctx, a.tx, "SELECT job_row, link_id, last_at FROM $.click_recipients WHERE group_id = ? AND job_id = ? AND job_row IN ",
			[]any{a.head.GroupID, job}, rows, func(rows *sqlx.Rows) error {
				who, o := recipient{job: job}, opened{}
				err := rows.Scan(&who.row, &o.linkID, &o.lastAt)
				all[who] = append(all[who], o)
				return err
			})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (r *Row) isProbe() bool {
	request := r.request(0)
	return request.IsProbe()
}

// request describes a row of the link with some place in its message.
func (r *Row) request(place uint32) verdict.Request {
	return verdict.Request{
		At: r.At, Link: place, Visitor: r.Visitor, Agent: r.UserAgent, Bot: !r.posesAsPerson(), Head: r.BotReason == click.ReasonHead,
		Handheld: r.isHandheld(), Program: verdict.IsProgram(r.Traits) || !r.Traits.Has(click.Noted), Signals: r.Signals,
	}
}

func (r *Row) isHandheld() bool { return r.Device == useragent.Phone || r.Device == useragent.Tablet }

func (r *Row) posesAsPerson() bool { return r.BotReason == "" || r.Signals.Has(verdict.Convicted) }
