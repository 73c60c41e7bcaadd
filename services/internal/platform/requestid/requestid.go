// Package requestid carries a request's id from the console, through RPC, into
// every log line that the request causes.
package requestid

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
)

// Header names the id in HTTP headers and, in lower case, in RPC metadata.
const Header = "X-Request-Id"

const maxLength = 64

type key struct{}

// With returns a context that carries the id that a caller gave, or a new one
// if that is empty or not fit for a header and a log.
func With(ctx context.Context, given string) context.Context {
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }
	if given == "" || len(given) > maxLength || strings.ContainsFunc(given, odd) {
		given = fmt.Sprintf("%016x", rand.Uint64())
	}
	return context.WithValue(ctx, key{}, given)
}

// From returns the id in ctx, or "".
func From(ctx context.Context) string {
	id, _ := ctx.Value(key{}).(string)
	return id
}

// Handler adds the id to each record that is logged with a context.
type Handler struct{ slog.Handler }

// Handle implements slog.Handler.
func (h Handler) Handle(ctx context.Context, record slog.Record) error {
	if id := From(ctx); id != "" {
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

// WithAttrs implements slog.Handler.
func (h Handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return Handler{h.Handler.WithAttrs(attrs)}
}

// WithGroup implements slog.Handler.
func (h Handler) WithGroup(name string) slog.Handler { return Handler{h.Handler.WithGroup(name)} }
