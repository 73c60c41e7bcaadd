package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
)

// replyPage answers with the page that read returns for the call's cursor and limit.
func replyPage[In, Out any](c *Call, convert func(In) Out, read func(cursor string, limit int) (paging.Page[In], error)) error {
	limit, err := c.Number("limit", paging.DefaultSize, 1, paging.MaxSize)
	if err != nil {
		return err
	}
	page, err := read(c.Query("cursor"), limit)
	if err != nil {
		return err
	}
	return c.Reply(http.StatusOK, paging.Convert(page, convert))
}

// listed serves a list whose service method needs only a cursor and a limit.
func listed[In, Out any](convert func(In) Out, read func(context.Context, account.Actor, string, int) (paging.Page[In], error)) Handler {
	return func(ctx context.Context, c *Call) error {
		return replyPage(c, convert, func(cursor string, limit int) (paging.Page[In], error) { return read(ctx, c.Actor, cursor, limit) })
	}
}

// replyPart answers with one page of a short list that was read whole.
func replyPart[In, Out any](c *Call, convert func(In) Out, items []In, err error) error {
	if err != nil {
		return err
	}
	return replyPage(c, convert, func(cursor string, limit int) (paging.Page[In], error) { return paging.Part(items, cursor, limit) })
}

// listOf never returns nil, so JSON shows an empty list.
func listOf[T, J any](items []T, convert func(T) J) []J {
	out := make([]J, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
