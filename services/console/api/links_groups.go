package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type groupJSON struct {
	ID         string        `json:"id"`
	Name       string        `json:"name"`
	Strategy   link.Strategy `json:"code_strategy"`
	CodeLength int           `json:"code_length"`
	Archived   bool          `json:"archived"`
	CreatedAt  Time          `json:"created_at"`
}

func groupOf(g link.Group) groupJSON {
	return groupJSON{link.FormatID(g.ID), g.Name, g.Strategy, g.CodeLength, g.Archived, Time(g.CreatedAt)}
}

func (h linkRoutes) createGroup(ctx context.Context, c *Call) error {
	var body struct {
		Name       string        `json:"name"`
		Strategy   link.Strategy `json:"code_strategy"`
		CodeLength int16         `json:"code_length"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	draft := link.Group{Name: body.Name, Strategy: body.Strategy, CodeLength: int(body.CodeLength)}
	group, err := h.links.CreateGroupOnce(ctx, c.Actor, draft, c.IdempotencyKey())
	return replyWith(c, http.StatusCreated, groupOf, group, err)
}

func (h linkRoutes) updateGroup(ctx context.Context, c *Call) error {
	var body struct {
		Name       *string        `json:"name"`
		Strategy   *link.Strategy `json:"code_strategy"`
		CodeLength *int           `json:"code_length"`
		Archived   *bool          `json:"archived"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	group, err := h.links.UpdateGroup(ctx, c.Actor, c.Param("id"), link.GroupPatch(body))
	return replyWith(c, http.StatusOK, groupOf, group, err)
}

func (h linkRoutes) deleteGroup(ctx context.Context, c *Call) error {
	return c.done(h.links.DeleteGroup(ctx, c.Actor, c.Param("id")))
}

func (h linkRoutes) groups(ctx context.Context, c *Call) error {
	return replyPage(c, groupOf, func(cursor string, limit int) (paging.Page[link.Group], error) {
		return h.links.FindGroups(ctx, c.Actor, links.GroupQuery{Text: c.Query("q"), Cursor: cursor, Limit: limit})
	})
}

func (h linkRoutes) group(ctx context.Context, c *Call) error {
	group, err := h.links.Group(ctx, c.Actor, c.Param("id"))
	return replyWith(c, http.StatusOK, groupOf, group, err)
}

type tagJSON struct {
	Name  string `json:"name"`
	Links int64  `json:"links"`
}

func (h linkRoutes) tags(ctx context.Context, c *Call) error {
	return replyPage(c, func(t link.Tag) tagJSON { return tagJSON(t) }, func(cursor string, limit int) (paging.Page[link.Tag], error) {
		return h.links.Tags(ctx, c.Actor, links.TagQuery{Group: c.Query("group"), Text: c.Query("q"), Cursor: cursor, Limit: limit})
	})
}

// A tag is named in the query, since it may hold a slash.
func (h linkRoutes) renameTag(ctx context.Context, c *Call) error {
	var body struct {
		Name string `json:"name"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	if body.Name == "" {
		return problem.Field("name", "invalid_tag", "a tag must not be empty")
	}
	return h.retag(ctx, c, body.Name)
}

func (h linkRoutes) removeTag(ctx context.Context, c *Call) error { return h.retag(ctx, c, "") }

func (h linkRoutes) retag(ctx context.Context, c *Call, name string) error {
	changed, err := h.links.RenameTag(ctx, c.Actor, c.Query("tag"), name)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, map[string]int64{"changed": changed})
}
