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
	feed, err := h.stats.Watch(ctx, c.Actor, scope)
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
	for clicks := []stats.Click(nil); err == nil && sendClicks(events, clicks) == nil; {
		clicks, err = feed.Next(ctx)
	}
	return nil
}

func sendClicks(events *sse.Writer, clicks []stats.Click) error {
	if len(clicks) == 0 {
		return events.WriteKeepAlive()
	}
	for i := range clicks {
		data, err := json.Marshal(&clicks[i])
		if err != nil {
			return err
		}
		if err := events.WriteEvent("", "click", data); err != nil {
			return err
		}
	}
	return nil
}
