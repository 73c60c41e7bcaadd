package api

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cloudwego/hertz/pkg/protocol/sse"

	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/console/stream"
)

// feedLifetime makes a client connect, and so prove its credential, again.
const feedLifetime = 10 * time.Minute

func (h statsRoutes) live(ctx context.Context, c *Call, scope stats.Scope) error {
	ctx, cancel := stream.Bound(ctx, feedLifetime)
	defer cancel()
	feed, err := h.stats.Resume(ctx, c.Actor, scope, c.Request.Header.Get("Last-Event-ID"))
	if err != nil {
		return err
	}
	defer feed.Close()

	events := sse.NewWriter(c.RequestContext)
	c.Header("Cache-Control", "no-store")
	c.Header("X-Accel-Buffering", "no") // or nginx holds events back
	c.SetConnectionClose()
	// The status has been sent, so any error just ends the stream. A client
	// that connects again is told the cause.
	for clicks := []stats.LiveClick(nil); err == nil && sendClicks(events, feed, clicks) == nil; {
		clicks, err = feed.All(ctx)
	}
	return nil
}

func sendClicks(events *sse.Writer, feed *stats.Feed, clicks []stats.LiveClick) error {
	if len(clicks) == 0 {
		// An id alone is no event, but a client that has had none resumes from it.
		return events.WriteEvent(feed.Place(), "", nil)
	}
	for i := range clicks {
		data, err := json.Marshal(&clicks[i])
		if err != nil {
			return err
		}
		if err := events.WriteEvent(clicks[i].Place, "click", data); err != nil {
			return err
		}
	}
	return nil
}
