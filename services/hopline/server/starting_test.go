package server

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/store"
)

func TestASlowStartIsAliveButNotReadyAndThenHandsOverItsPorts(t *testing.T) {
	t.Parallel()
	p := &Process{}
	for _, listener := range []*net.Listener{&p.httpListener, &p.opsListener} {
		opened, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		*listener = opened
		defer opened.Close()
	}
	want := func(listener net.Listener, path string, status int, text string) {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String()+path, http.NoBody)
		answer, err := (&http.Client{Timeout: time.Minute}).Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		if body, _ := io.ReadAll(answer.Body); answer.StatusCode != status || !strings.HasPrefix(string(body), text) {
			t.Errorf("%s answered %s, %q", path, answer.Status, body)
		}
	}
	stop := p.answerWhileStarting(new(store.UpgradeStatus))
	want(p.opsListener, "/healthz", 200, "ok")
	want(p.opsListener, "/readyz", 503, "waiting for the database")
	want(p.httpListener, "/-/healthz", 200, "ok")
	want(p.httpListener, "/-/readyz", 503, "Service Unavailable")
	want(p.httpListener, "/abc", 503, "Service Unavailable")
	stop()

	next := &http.Server{Handler: http.NotFoundHandler(), ReadHeaderTimeout: time.Minute}
	defer next.Close()
	go func() { _ = next.Serve(p.httpListener) }()
	want(p.httpListener, "/abc", 404, "404")
}
