package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/common/hlog"

	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

func TestADownloadThatFailsHalfwayDoesNotPassForWhole(t *testing.T) {
	hlog.SetLevel(hlog.LevelFatal)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := httpserver.New(httpserver.Config{Listener: listener, ClientTimeout: time.Minute, MaxConnections: 10, Log: slog.New(slog.DiscardHandler)})
	rows := strings.Repeat("a row\n", 10_000)
	endings := map[string]error{"whole": io.EOF, "failed": errors.New("no shard"), "hung-up": fmt.Errorf("no shard: %w", io.EOF)}
	server.Engine.GET("/:ending", func(_ context.Context, c *app.RequestContext) {
		File(c, "rows.csv", "text/csv", io.NopCloser(io.MultiReader(strings.NewReader(rows), iotest.ErrReader(endings[c.Param("ending")]))))
	})
	var running sync.WaitGroup
	running.Go(func() { _ = server.Run(t.Context()) })
	t.Cleanup(running.Wait)

	for ending := range endings {
		response, err := http.Get("http://" + listener.Addr().String() + "/" + ending)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if string(body) != rows || (err == nil) != (ending == "whole") || !response.Close {
			t.Errorf("%s: got %d bytes and the error %v; the connection was to close: %v", ending, len(body), err, response.Close)
		}
	}
}
