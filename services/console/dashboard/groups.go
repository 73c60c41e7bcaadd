package dashboard

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
)

type groupsPage struct {
	frame
	paging.Page[link.Group]
	DefaultID int64
}

func (*groupsPage) Blank() link.Group { return link.Group{Strategy: link.Snowflake} }

// groupsPage shows the default group, and then the others from the newest.
func (d *Dashboard) groupsPage(ctx context.Context, r *request) error {
	first, err := d.cfg.Links.Group(ctx, r.actor, "")
	if err != nil {
		return err
	}
	// One more than a page, so that the default group is never alone on the last.
	q := links.GroupQuery{Text: r.text("q"), NewestFirst: true, Cursor: r.text("cursor"), Limit: pageSize + 1}
	found, err := d.cfg.Links.FindGroups(ctx, r.actor, q)
	if err != nil {
		return err
	}
	if q.Text == "" {
		found.Items = withoutGroup(found.Items, first.ID)
	}
	page := &groupsPage{DefaultID: first.ID, Page: paging.Cut(found.Items, pageSize, func(last link.Group) string { return link.FormatID(last.ID) })}
	if q.Text == "" && q.Cursor == "" {
		page.Items = slices.Insert(page.Items, 0, first)
	}
	return d.render(ctx, r, "links/groups", page)
}

func (r *request) group() (link.Group, error) {
	length, err := r.number("code_length")
	return link.Group{Name: r.text("name"), Strategy: link.Strategy(r.text("code_strategy")), CodeLength: int(length)}, err
}

func (d *Dashboard) createGroup(ctx context.Context, r *request) error {
	group, err := r.group()
	if err != nil {
		return err
	}
	_, err = d.cfg.Links.CreateGroupOnce(ctx, r.actor, group, r.idempotencyKey())
	return r.done(err, r.T("Group created"))
}

func (d *Dashboard) updateGroup(ctx context.Context, r *request) error {
	group, err := r.group()
	if err != nil {
		return err
	}
	patch := link.GroupPatch{Archived: r.choice("archived")}
	if patch.Archived == nil {
		patch.Name, patch.Strategy, patch.CodeLength = &group.Name, &group.Strategy, &group.CodeLength
	}
	_, err = d.cfg.Links.UpdateGroup(ctx, r.actor, r.c.Param("id"), patch)
	return r.done(err, r.T("Group saved"))
}

func (d *Dashboard) deleteGroup(ctx context.Context, r *request) error {
	return r.done(d.cfg.Links.DeleteGroup(ctx, r.actor, r.c.Param("id")), r.T("Group deleted"))
}
