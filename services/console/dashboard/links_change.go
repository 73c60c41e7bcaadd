package dashboard

import (
	"context"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

const maxSelected = 100

// changeLinks does one thing to each selected link. Every action can be
// repeated, so after a failure the same selection can be sent again.
func (d *Dashboard) changeLinks(ctx context.Context, r *request) error {
	names, action := r.values["link"], r.text("action")
	if len(names) == 0 || len(names) > maxSelected {
		return problem.New(problem.Invalid, "invalid_selection", "select between 1 and {limit} links", maxSelected)
	}
	tags, err := d.typedTags(ctx, r, names)
	if err != nil {
		return err
	}
	for i, name := range names {
		err := d.changeLink(ctx, r, refNamed(name), action, tags)
		if err == nil {
			continue
		}
		if p := problem.From(err); i > 0 && p.Kind != problem.Internal {
			return problem.New(p.Kind, "partly_done", "stopped at {link}, after {done} of the {total} links: {cause}", name, i, len(names), p.Detail)
		}
		return err
	}
	n := int64(len(names))
	switch link.Action(action) {
	case link.Delete:
		return r.done(nil, r.N(n, "%d link moved to the recycle bin", "%d links moved to the recycle bin"))
	case link.Restore:
		return r.done(nil, r.N(n, "%d link restored", "%d links restored"))
	case link.Purge:
		return r.goTo(address(home, "state", string(link.StateDeleted)), r.N(n, "%d link deleted for good", "%d links deleted for good"))
	}
	return r.done(nil, r.N(n, "%d link updated", "%d links updated"))
}

// refNamed is the inverse of shownLink.Name.
func refNamed(name string) link.Ref {
	domain, code, _ := strings.Cut(name, "/")
	return link.Ref{Domain: domain, Code: code}
}

// typedTags reads the field "tags". A tag that one of the named links has stays
// whole, so that it means the same for them all.
func (d *Dashboard) typedTags(ctx context.Context, r *request, names []string) ([]string, error) {
	text := r.text("tags")
	if !strings.ContainsAny(text, tagSeparators) {
		return splitTags(text, nil), nil
	}
	var known []string
	for _, name := range names {
		l, err := d.cfg.Links.Get(ctx, r.actor, refNamed(name))
		if err != nil {
			return nil, err
		}
		known = append(known, l.Tags...)
	}
	return splitTags(text, known), nil
}

func (d *Dashboard) changeLink(ctx context.Context, r *request, ref link.Ref, action string, tags []string) (err error) {
	switch action {
	case "enable", "disable":
		patch := link.Patch{Fields: []string{"disabled"}, Settings: link.Settings{Disabled: action == "disable"}}
		_, err = d.cfg.Links.Update(ctx, r.actor, ref, patch)
	case "tag", "untag":
		err = d.retag(ctx, r, ref, tags, action == "tag")
	default:
		_, err = d.cfg.Links.Change(ctx, r.actor, ref, link.Action(action), 0)
	}
	return err
}

func (d *Dashboard) retag(ctx context.Context, r *request, ref link.Ref, given []string, add bool) error {
	if len(given) == 0 {
		return problem.Field("tags", "required", "is required")
	}
	return d.cfg.Links.Edit(ctx, r.actor, ref, func(now link.Settings) (link.Patch, error) {
		tags := slices.DeleteFunc(now.Tags, func(tag string) bool { return slices.Contains(given, tag) })
		if add {
			tags = append(tags, given...)
		}
		return link.Patch{Fields: []string{"tags"}, Settings: link.Settings{Tags: tags}}, nil
	})
}
