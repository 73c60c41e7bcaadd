package dashboard

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// A picker offers so many groups or tags, and a search for the others. The
// template "find-group" has the first number too.
const (
	offeredGroups = 50
	offeredTags   = paging.MaxSize
	foundChoices  = 20
)

// groups returns the groups for a picker: the default one, the newest, and the
// one that the page's address names. There are more than offeredGroups if any
// are left out.
func (d *Dashboard) groups(ctx context.Context, r *request) ([]link.Group, error) {
	first, err := d.cfg.Links.Group(ctx, r.actor, "")
	if err != nil {
		return nil, err
	}
	newest, err := d.cfg.Links.FindGroups(ctx, r.actor, links.GroupQuery{NewestFirst: true, Limit: offeredGroups})
	if err != nil {
		return nil, err
	}
	groups := append([]link.Group{first}, withoutGroup(newest.Items, first.ID)...)
	chosen, err := d.cfg.Links.Group(ctx, r.actor, r.text("group"))
	switch {
	case problem.Is(err, problem.NotFound):
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(groups, func(g link.Group) bool { return g.ID == chosen.ID }):
		groups = append(groups, chosen)
	}
	return groups, nil
}

func withoutGroup(groups []link.Group, id int64) []link.Group {
	return slices.DeleteFunc(groups, func(g link.Group) bool { return g.ID == id })
}

// finder is the dialog in which a picker is searched.
type finder struct {
	frame
	Title   string
	Choices []choice
	// More is set if the search has more matches than Choices.
	More bool
}

type choice struct{ Value, Label, Note string }

// showFinder answers with the dialog, or with only its matches once it is open.
func (d *Dashboard) showFinder(r *request, f *finder) error {
	if r.values.Has("q") {
		return d.fragment(r, "links/find", "matches", f)
	}
	return d.fragment(r, "links/find", "finder", f)
}

func (d *Dashboard) findGroup(ctx context.Context, r *request) error {
	found, err := d.cfg.Links.FindGroups(ctx, r.actor, links.GroupQuery{Text: r.text("q"), Open: r.checked("open"), NewestFirst: true, Limit: foundChoices})
	if err != nil {
		return err
	}
	f := &finder{frame: d.bareFrame(r), Title: r.T("Find a group"), More: found.Next != ""}
	for _, group := range found.Items {
		f.Choices = append(f.Choices, choice{link.FormatID(group.ID), group.Label(), f.Date(group.CreatedAt)})
	}
	return d.showFinder(r, f)
}

func (d *Dashboard) findTag(ctx context.Context, r *request) error {
	f, err := d.tagChoices(ctx, r, foundChoices)
	if err != nil {
		return err
	}
	return d.showFinder(r, f)
}

// tagOptions fills the tag filter after the list has loaded, since counting
// tags reads every tagged link.
func (d *Dashboard) tagOptions(ctx context.Context, r *request) error {
	f, err := d.tagChoices(ctx, r, offeredTags)
	if err != nil {
		return err
	}
	return d.fragment(r, "links/find", "tag-options", f)
}

// tagChoices returns tags in use, and then those that only the recycle bin has.
func (d *Dashboard) tagChoices(ctx context.Context, r *request, limit int) (*finder, error) {
	ctx = r.allowPartial(ctx)
	f, seen := &finder{Title: r.T("Find a tag")}, map[string]bool{}
	for _, bin := range []bool{false, true} {
		tags, err := d.cfg.Links.Tags(ctx, r.actor, links.TagQuery{Text: r.text("q"), Bin: bin, Limit: limit})
		if err != nil {
			return nil, err
		}
		for _, tag := range tags.Items {
			note := r.N(tag.Links, "%d link", "%d links")
			if bin {
				note = r.T("Recycle bin")
			}
			if !seen[tag.Name] {
				f.Choices, seen[tag.Name] = append(f.Choices, choice{tag.Name, tag.Name, note}), true
			}
		}
		if f.More = tags.Next != ""; f.More {
			break
		}
	}
	return f, nil
}
