package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/hopline/hopline/idl"
	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/problem"
)

type accountRoutes struct{ accounts *accounts.Service }

// MountAccounts adds the routes for people, workspaces, keys, domains and
// administration, and the API's description.
func MountAccounts(r *Router, service *accounts.Service) {
	h := accountRoutes{service}
	h.mountPeople(r)
	h.mountWorkspaces(r)
	h.mountKeys(r)
	h.mountDomains(r)
	h.mountAdministration(r)
	r.Handle(http.MethodGet, "/api/v1/openapi.yaml", func(_ context.Context, c *Call) error {
		c.SetContentType("application/yaml")
		c.SetBodyString(idl.OpenAPI)
		return nil
	}, Public)
}

// pathID returns the {id} of the route, or zero, which nothing has.
func (c *Call) pathID() int64 {
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64)
	return id
}

// done answers 204, unless there is an error.
func (c *Call) done(err error) error {
	c.SetStatusCode(http.StatusNoContent)
	return err
}

// replyPage answers with the page that read returns for the call's cursor and limit.
func replyPage[In, Out any](c *Call, convert func(In) Out, read func(cursor string, limit int) (accounts.Page[In], error)) error {
	limit, err := c.Limit()
	if err != nil {
		return err
	}
	page, err := read(c.Query("cursor"), limit)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, ListOf(page.Items, page.Next, convert))
}

// listed serves a list whose service method reads it a page at a time.
func listed[In, Out any](convert func(In) Out, read func(context.Context, account.Actor, string, int) (accounts.Page[In], error)) Handler {
	return func(ctx context.Context, c *Call) error {
		return replyPage(c, convert, func(cursor string, limit int) (accounts.Page[In], error) { return read(ctx, c.Actor, cursor, limit) })
	}
}

// replyPart answers with one page of a short list that was read whole.
func replyPart[In, Out any](c *Call, convert func(In) Out, items []In, err error) error {
	if err != nil {
		return err
	}
	return replyPage(c, convert, func(cursor string, limit int) (page accounts.Page[In], err error) {
		skip, err := strconv.Atoi(cursor)
		if cursor != "" && (err != nil || skip < 0) {
			return page, problem.Field("cursor", "invalid_cursor", "must be the next_cursor of an earlier page")
		}
		if page.Items = items[min(skip, len(items)):]; len(page.Items) > limit {
			page.Items, page.Next = page.Items[:limit], strconv.Itoa(skip+limit)
		}
		return page, nil
	})
}
