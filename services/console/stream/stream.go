// Package stream holds what the REST API and the dashboard both need for an
// answer that takes long.
package stream

import (
	"context"
	"io"
	"mime"
	"time"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

// Bound returns a context that ends after lifetime, or when the server begins
// to stop.
func Bound(ctx context.Context, lifetime time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, lifetime)
	go func() {
		select {
		case <-httpserver.Stopping(ctx):
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

const (
	watchInterval = 100 * time.Millisecond
	watchedKey    = "stream.watched"
)

// Watch returns a context that ends as soon as allowed returns an error, which
// becomes its cause, and at the latest when the answer has been sent. A File of
// the same request is cut off then.
func Watch(ctx context.Context, c *app.RequestContext, allowed func(context.Context) error) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	c.Set(watchedKey, ctx)
	sent := c.Finished()
	go func() {
		defer cancel(nil)
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for {
			select {
			case <-sent:
				return
			case <-ticker.C:
			}
			if err := allowed(ctx); err != nil {
				cancel(err)
				return
			}
		}
	}()
	return ctx
}

// watchedFile fails once its context has ended.
type watchedFile struct {
	io.ReadCloser
	ctx context.Context
}

func (f watchedFile) Read(p []byte) (int, error) {
	if err := context.Cause(f.ctx); err != nil {
		return 0, err
	}
	return f.ReadCloser.Read(p)
}

// Attach marks the answer as a file to save.
func Attach(c *app.RequestContext, name, contentType string) {
	c.SetContentType(contentType)
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// File leaves a file for Hertz to read and close once the handler has returned.
// If reading fails the connection is cut, so a part cannot pass for the whole.
func File(c *app.RequestContext, name, contentType string, file io.ReadCloser) {
	const unknownLength = -1
	Attach(c, name, contentType)
	if ctx, ok := c.Value(watchedKey).(context.Context); ok {
		file = watchedFile{file, ctx}
	}
	c.SetBodyStream(cutOnFailure{file, c.GetConn()}, unknownLength)
	// A long download outlasts the wait for the next request, which the client
	// would otherwise send to a connection that is being closed.
	c.SetConnectionClose()
}

// cutOnFailure closes the connection when reading fails. Hertz would end the body
// in the ordinary way after any error, and panics at a read that brings nothing.
type cutOnFailure struct {
	io.ReadCloser
	conn io.Closer
}

func (r cutOnFailure) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil {
		n, err = r.ReadCloser.Read(p)
	}
	if err != nil && err != io.EOF { // one that wraps io.EOF is a database hanging up
		_ = r.conn.Close()
	}
	return n, err
}
