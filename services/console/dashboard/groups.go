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
	Groups    []link.Group
	DefaultID int64
	Next      string
}

func (*groupsPage) Blank() link.Group { return link.Group{Strategy: link.Snowflake} }

func (d *Dashboard) groupsPage(ctx context.Context, r *request) error {
	groups, err := d.groups(ctx, r)
	if err != nil {
		return err
	}
	first := max(slices.IndexFunc(groups, func(g link.Group) bool { return link.FormatID(g.ID) == r.text("cursor") }), 0)
	page := &groupsPage{Groups: groups[first:], DefaultID: groups[0].ID}
	if len(page.Groups) > pageSize {
		page.Groups, page.Next = page.Groups[:pageSize], link.FormatID(page.Groups[pageSize].ID)
	}
	return d.render(ctx, r, "links/groups", page)
}

func (r *request) group() (link.Group, error) {
	length, err := r.number("code_length")
	return link.Group{Name: r.text("name"), Strategy: link.Strategy(r.text("code_strategy")), CodeLength: int(length)}, err
}

func (d *Dashboard) createGroup(ctx context.Context, r *request) error {
	group, err := r.group()
	if err == nil {
		_, err = d.cfg.Links.CreateGroup(ctx, r.actor, group)
	}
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

type tagsPage struct {
	frame
	paging.Page[links.Tag]
}

func (d *Dashboard) tagsPage(ctx context.Context, r *request) error {
	tags, err := d.cfg.Links.Tags(ctx, r.actor, "", r.text("cursor"), pageSize)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "links/tags", &tagsPage{Page: tags})
}

// tagOptions fills the tag filter after the list has loaded, since counting
// tags reads every tagged link.
func (d *Dashboard) tagOptions(ctx context.Context, r *request) error {
	const most = 500
	tags, err := d.cfg.Links.Tags(ctx, r.actor, "", "", most)
	if err != nil {
		return err
	}
	return d.fragment(r, "links/tags", "options", &tagsPage{Page: tags})
}

func (d *Dashboard) renameTag(ctx context.Context, r *request) error {
	n, err := d.cfg.Links.RenameTag(ctx, r.actor, r.values.Get("from"), r.text("name"))
	return r.done(err, r.N(n, "%d link updated", "%d links updated"))
}
