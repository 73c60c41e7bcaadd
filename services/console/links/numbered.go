package links

import (
	"cmp"
	"context"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// These name, for the ways in, what a numbered list is asked with and what it adds up to.
type (
	// Order is what a list is sorted by, and its direction.
	Order = linkdb.Order
	// TagSet is matched by a link that has one of its tags, or all.
	TagSet = linkdb.TagSet
	// Sum is a number of links, and their clicks.
	Sum = linkdb.Sum
)

// The sorts of an Order.
const (
	ByDate      = linkdb.ByDate
	ByClicks    = linkdb.ByClicks
	ByAllClicks = linkdb.ByAllClicks
	ByChance    = linkdb.ByChance
	ByCode      = linkdb.ByCode
	ByURL       = linkdb.ByURL
	ByTitle     = linkdb.ByTitle
)

// NumberedQuery asks for a part of the workspace's links by its position.
type NumberedQuery struct {
	Text, Domain  string // as in Filter
	With, Without TagSet
	// From and To hold the time of creation, From but not To. Zero restricts nothing.
	From, To              int64
	NoExpired, NoneUsedUp bool
	Order                 Order
	Window                paging.Window
}

// Numbered returns links by their position, and counts them. Unlike List, it
// passes over all of the workspace's links each time.
func (s *Service) Numbered(ctx context.Context, actor account.Actor, q NumberedQuery) (page paging.Counted[link.Link], err error) {
	view := s.directory.Current()
	scope, filter, err := s.resolve(ctx, view, actor, Filter{Text: q.Text, Domain: q.Domain})
	if err = cmp.Or(err, CheckTags(q.With), CheckTags(q.Without)); err != nil {
		return page, err
	}
	depth := paging.MaxDepth
	if q.Order.Sort.IsText() {
		depth = paging.MaxWindow
	}
	start, end, err := q.Window.Bounds(depth)
	if err != nil {
		return page, err
	}
	selection := linkdb.Selection{Filter: filter, With: q.With, Without: q.Without, From: q.From, To: q.To, NoExpired: q.NoExpired, NoneUsedUp: q.NoneUsedUp}
	page.Items, page.Total, err = linkdb.Numbered(ctx, scope, selection, q.Order, start, end)
	for i := range page.Items {
		view.Name(&page.Items[i])
	}
	return page, cmp.Or(err, q.Window.Holds(page.Total))
}

// CheckTags returns an error unless one link could have all of the tags.
func CheckTags(tags TagSet) error {
	for _, tag := range tags.Names {
		if err := link.CheckText("tags", tag, link.MaxTagLength); err != nil {
			return err
		}
	}
	return (&link.Settings{Tags: tags.Names}).CheckCounts()
}

// Sum adds up the workspace's links that the actor may see.
func (s *Service) Sum(ctx context.Context, actor account.Actor) (Sum, error) {
	scope, filter, err := s.resolve(ctx, s.directory.Current(), actor, Filter{})
	if err != nil {
		return Sum{}, err
	}
	return linkdb.SumOf(ctx, scope, filter)
}

// AllTags returns, by name, the workspace's tags that contain text.
func (s *Service) AllTags(ctx context.Context, actor account.Actor, text string) ([]string, error) {
	scope, err := s.scope(ctx, actor, "")
	if err = cmp.Or(err, link.CheckText("q", text, link.MaxTagLength)); err != nil {
		return nil, err
	}
	tags, err := linkdb.Tags(ctx, scope, linkdb.TagQuery{Text: text, NoRecipients: !actor.SeesRecipients(), Limit: paging.MaxWindow + 1})
	if len(tags) > paging.MaxWindow {
		return nil, problem.Field("q", "list_too_long:tags", "more than {limit} tags match; search for a part of their names", paging.MaxWindow)
	}
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i] = tag.Name
	}
	return names, err
}

// SumsOfTags adds up, for each of some tags, its links that the actor may see.
func (s *Service) SumsOfTags(ctx context.Context, actor account.Actor, tags []string) (map[string]Sum, error) {
	scope, err := s.scope(ctx, actor, "")
	if err != nil {
		return nil, err
	}
	return linkdb.SumsOfTags(ctx, scope, tags, !actor.SeesRecipients())
}
