package dashboard

import (
	"context"
	"slices"
	"strconv"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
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
	Fields []fieldChange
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
			page.Changes = append(page.Changes, change{
				Revision: revision, Who: names[revision.By], Fields: r.fieldChanges(revision.Before, after),
				Revertible: l.CanEdit && !l.Deleted() && leadApart(revision.Before, after) && leadApart(revision.Before, l.Settings),
			})
		}
		if after = revision.Before; history.Next != "" {
			page.Next = strconv.FormatInt(revision.Version, 10)
		}
	}
	return d.render(ctx, r, "links/history", page)
}

func leadApart(a, b link.Settings) bool {
	return len(link.Changed(a.WithoutIDs(), a.WithDestinationsOf(b).WithoutIDs())) > 0
}

func (d *Dashboard) memberNames(ctx context.Context, r *request) (map[int64]string, error) {
	members, err := d.cfg.Accounts.Members(ctx, r.actor)
	names := map[int64]string{}
	for _, member := range members {
		names[member.AccountID] = member.Name
	}
	return names, err
}

// revertDialog shows what going back to a version would change.
type revertDialog struct {
	linkPage
	To     int64
	Fields []fieldChange
}

func (d *Dashboard) revertDialog(ctx context.Context, r *request) error {
	version, err := r.number("version")
	if err != nil {
		return err
	}
	l, err := d.findLink(ctx, r, r.ref())
	if err != nil {
		return err
	}
	history, err := d.cfg.Links.History(ctx, r.actor, r.ref(), strconv.FormatInt(max(version, 1), 10), 1)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(history.Items, func(then link.Revision) bool { return then.Version == version }) {
		return problem.Field("version", "unknown_version", "must be between 1 and {most}", l.Version)
	}
	changes := r.fieldChanges(l.Settings, l.WithDestinationsOf(history.Items[0].Before))
	return d.fragment(r, "links/history", "revert", &revertDialog{linkPage{Link: l}, version, changes})
}

// revertLink does only what its dialog showed: it is refused after any later change.
func (d *Dashboard) revertLink(ctx context.Context, r *request) error {
	version, err := r.number("version")
	if err != nil {
		return err
	}
	ref := r.ref()
	if ref.IfVersion, err = r.number("if_version"); err != nil {
		return err
	}
	_, err = d.cfg.Links.Change(ctx, r.actor, ref, link.Revert, version)
	return r.done(err, r.T("The earlier destination is back"))
}
