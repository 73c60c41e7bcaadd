package shlink

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// tagOrders give the number that each order of the tags' statistics goes by, before their names.
var tagOrders = map[string]func(links.Sum) int64{
	"tag":            func(links.Sum) int64 { return 0 },
	"shortUrlsCount": func(s links.Sum) int64 { return s.Links },
	"visits":         func(s links.Sum) int64 { return s.Clicks + s.BotClicks },
	"nonBotVisits":   func(s links.Sum) int64 { return s.Clicks },
}

func (s server) tags(ctx context.Context, c *api.Call) error {
	q := query{Call: c}
	_, descending := q.order("tag")
	names, err := s.Links.AllTags(ctx, c.Actor, c.Query("searchTerm"))
	if err != nil {
		return err
	}
	return replyTags(&q, names, descending, func(name string) any { return name })
}

func (s server) tagStats(ctx context.Context, c *api.Call) error {
	q := query{Call: c}
	by, descending := q.order(slices.Sorted(maps.Keys(tagOrders))...)
	if q.err != nil {
		return q.err
	}
	names, err := s.Links.AllTags(ctx, c.Actor, c.Query("searchTerm"))
	if err != nil {
		return err
	}
	sums, err := s.Links.SumsOfTags(ctx, c.Actor, names)
	if err != nil {
		return err
	}
	value := tagOrders[cmp.Or(by, "tag")]
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(value(sums[a]), value(sums[b])) })
	return replyTags(&q, names, descending, func(name string) any {
		return object{"tag": name, "shortUrlsCount": sums[name].Links, "visitsSummary": summaryOf(sums[name].Clicks, sums[name].BotClicks)}
	})
}

// replyTags answers with a page of names, which are in ascending order.
func replyTags(q *query, names []string, descending bool, convert func(string) any) error {
	window := q.window(paging.All)
	start, end, err := window.Bounds(paging.MaxDepth)
	if err = cmp.Or(q.err, err); err != nil {
		return err
	}
	if descending {
		slices.Reverse(names)
	}
	page := paging.Counted[string]{Items: names[min(start, len(names)):min(end, len(names))], Total: int64(len(names))}
	return q.Reply(http.StatusOK, object{"tags": pageOf(window, page, convert)})
}

// existingTag returns a tag in its stored form, or a NotFound error if no link has it.
func (s server) existingTag(ctx context.Context, c *api.Call, name string) (string, error) {
	tag, err := link.CleanTag("tag", name)
	if err != nil {
		return "", err
	}
	page, err := s.Links.List(ctx, c.Actor, links.Query{Filter: links.Filter{Tag: tag}, Limit: 1})
	if err == nil && page.Empty() {
		return "", problem.New(problem.NotFound, "tag_not_found", "no link has the tag {tag:q}", tag)
	}
	return tag, err
}

func (s server) renameTag(ctx context.Context, c *api.Call) error {
	var body struct {
		OldName string `json:"oldName"`
		NewName string `json:"newName"`
	}
	if err := cmp.Or(c.Actor.Require(account.Editor), c.Decode(&body)); err != nil {
		return err
	}
	_, badOld := link.CleanTag("oldName", body.OldName)
	to, badNew := link.CleanTag("newName", body.NewName)
	if err := cmp.Or(badOld, badNew); err != nil {
		return err
	}
	from, err := s.existingTag(ctx, c, body.OldName)
	if err != nil {
		return err
	}
	// The service would merge the two, which Shlink's users do not expect and cannot undo.
	switch _, err := s.existingTag(ctx, c, to); {
	case err == nil && to != from:
		return problem.New(problem.Conflict, "tag_conflict", "the tag {tag:q} exists already", to)
	case err != nil && !problem.Is(err, problem.NotFound):
		return err
	}
	_, err = s.Links.RenameTag(ctx, c.Actor, from, to)
	c.SetStatusCode(http.StatusNoContent)
	return err
}

func (s server) removeTags(ctx context.Context, c *api.Call) error {
	tags := links.TagSet{Names: (&query{Call: c}).list("tags")}
	if err := cmp.Or(c.Actor.Require(account.Editor), links.CheckTags(tags)); err != nil {
		return err
	}
	for _, tag := range tags.Names {
		if _, err := s.Links.RenameTag(ctx, c.Actor, tag, ""); err != nil {
			return err
		}
	}
	c.SetStatusCode(http.StatusNoContent)
	return nil
}
