package links

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Filter picks links of the caller's workspace. Its fields are as callers write
// them, and an empty one restricts nothing.
type Filter struct {
	Group  string
	Domain string
	// Text is part of a code, a title, an external id or a destination, or a whole short URL.
	Text string
	Tag  string
	// State is a link.State. Deleted links are listed only if it asks for them.
	State string
}

// Query asks for a page of links.
type Query struct {
	Filter
	// ExternalID, if set, picks the one link that has it.
	ExternalID string
	Sort       string // "created", the default, or "clicks"
	Cursor     string
	Limit      int
}

// List returns links, newest or most clicked first.
func (s *Service) List(ctx context.Context, actor account.Actor, q Query) (paging.Page[link.Link], error) {
	view := s.directory.Current()
	scope, filter, err := s.resolve(ctx, view, actor, q.Filter)
	if err != nil {
		return paging.Page[link.Link]{}, err
	}
	page, format := linkdb.Page{Limit: q.Limit + 1}, "d%x.%x"
	switch q.Sort {
	case "", "created":
	case "clicks":
		page.ByClicks, format = true, "c%x.%x"
	default:
		return paging.Page[link.Link]{}, problem.Field("sort", "invalid_option", "must be created or clicks")
	}
	if q.Cursor != "" {
		if _, err := fmt.Sscanf(q.Cursor, format, &page.After.Value, &page.After.ID); err != nil {
			return paging.Page[link.Link]{}, paging.BadCursor()
		}
	}
	var links []link.Link
	if q.ExternalID != "" {
		links, err = linkdb.WithExternalID(ctx, s.store, scope, filter, strings.TrimSpace(q.ExternalID))
	} else {
		links, err = linkdb.List(ctx, scope, filter, page)
	}
	for i := range links {
		view.Name(&links[i])
	}
	return paging.Cut(links, q.Limit, func(last link.Link) string { return fmt.Sprintf(format, page.CursorOf(&last).Value, last.ID) }), err
}

func (s *Service) resolve(ctx context.Context, view *directory.View, actor account.Actor, f Filter) (linkdb.Scope, linkdb.Filter, error) {
	filter := linkdb.Filter{Text: strings.TrimSpace(f.Text), Tag: strings.TrimSpace(f.Tag), State: link.State(f.State), Now: time.Now().UnixMilli(), Hosts: view}
	filter.NoRecipients = !actor.SeesRecipients()
	scope, err := s.scope(ctx, actor, f.Group)
	if err != nil {
		return scope, filter, err
	}
	if err := link.CheckText("tag", filter.Tag, link.MaxTagLength); err != nil {
		return scope, filter, err
	}
	if f.State != "" && !slices.Contains(link.States(), filter.State) {
		return scope, filter, problem.Field("state", "invalid_option:one_of", "must be one of {choices}", link.States())
	}
	if f.Domain != "" {
		domain := view.Domain(f.Domain)
		if domain == nil {
			return scope, filter, link.UnknownDomain(f.Domain)
		}
		filter.DomainID = domain.ID
	}
	// No destination is on a short domain, so such a text can only mean its code.
	if u, err := url.Parse(link.WithScheme(filter.Text)); err == nil && len(u.Path) > 1 && view.IsOwn(u.Hostname(), link.PortOrDefault(u.Scheme, u.Port())) {
		filter.Text = u.Path[1:]
	}
	if len(filter.Text) > link.MaxURLBytes {
		return scope, filter, problem.Field("q", "too_long:bytes", "is longer than the limit of {limit} bytes", link.MaxURLBytes)
	}
	return scope, filter, link.CheckText("q", filter.Text, link.MaxURLBytes)
}

// scope returns the group with an id, or the whole workspace if id is "".
func (s *Service) scope(ctx context.Context, actor account.Actor, id string) (linkdb.Scope, error) {
	if id != "" {
		group, err := s.Group(ctx, actor, id)
		return linkdb.GroupScope(s.store, group), err
	}
	if err := actor.Require(account.Viewer); err != nil {
		return linkdb.Scope{}, err
	}
	shards, err := s.directory.Current().Shards(ctx, actor.WorkspaceID)
	return linkdb.Scope{WorkspaceID: actor.WorkspaceID, Shards: shards}, err
}
