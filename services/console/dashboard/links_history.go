package dashboard

import (
	"context"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/link"
)

type historyPage struct {
	linkPage
	Changes []change
	Author  string
	Next    string
}

// change is a revision, together with what it led to.
type change struct {
	link.Revision
	Who    string
	After  link.Settings
	Fields []string
	// Revertible is set if the link led somewhere else before the change than it does now.
	Revertible bool
}

func (d *Dashboard) historyPage(ctx context.Context, r *request) error {
	l, err := d.findLink(ctx, r, r.ref())
	if err != nil {
		return err
	}
	names, err := d.memberNames(ctx, r)
	if err != nil {
		return err
	}
	// What a change led to is known from the one after it, so a later page
	// starts with the last change of the page before, and does not show it.
	cursor := r.text("cursor")
	history, err := d.cfg.Links.History(ctx, r.actor, r.ref(), cursor, pageSize)
	if err != nil {
		return err
	}
	page := &historyPage{linkPage: linkPage{Link: l}, Author: names[l.CreatedBy]}
	after := l.Settings
	for i, revision := range history.Items {
		if i > 0 || cursor == "" {
			page.Changes = append(page.Changes, describe(revision, after, l, names[revision.By]))
		}
		if after = revision.Before; history.Next != "" {
			page.Next = strconv.FormatInt(revision.Version, 10)
		}
	}
	return d.render(ctx, r, "links/history", page)
}

func describe(revision link.Revision, after link.Settings, now *shownLink, who string) change {
	c := change{Revision: revision, Who: who, After: after, Fields: changedFields(revision.Before, after)}
	if revision.Before.PasswordHash != after.PasswordHash {
		c.Fields = append(c.Fields, "password")
	}
	c.Revertible = now.CanEdit && !now.Deleted() && movesVisitors(c.Fields) && movesVisitors(changedFields(revision.Before, now.Settings))
	return c
}

func movesVisitors(fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		return field == "url" || field == "fallback_url" || field == "rules" || field == "variants"
	})
}

func (d *Dashboard) memberNames(ctx context.Context, r *request) (map[int64]string, error) {
	members, err := d.cfg.Accounts.Members(ctx, r.actor)
	names := map[int64]string{}
	for _, member := range members {
		names[member.AccountID] = member.Name
	}
	return names, err
}

func (d *Dashboard) revertLink(ctx context.Context, r *request) error {
	version, err := r.number("version")
	if err == nil {
		_, err = d.cfg.Links.Change(ctx, r.actor, r.ref(), link.Revert, version)
	}
	return r.done(err, r.T("The earlier destination is back"))
}
