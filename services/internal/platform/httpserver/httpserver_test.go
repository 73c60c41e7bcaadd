package httpserver

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/cloudwego/hertz/pkg/common/hlog"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestMain(m *testing.M) {
	hlog.SetLevel(hlog.LevelFatal)
	os.Exit(m.Run())
}

func TestForwardedForBelievesOnlyTrustedHops(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("198.51.100.7/32")}
	for lines, want := range map[string]string{
		"203.0.113.9, 198.51.100.7":              "203.0.113.9",
		"1.1.1.1, 203.0.113.9|198.51.100.7":      "203.0.113.9",
		"1.1.1.1|203.0.113.9":                    "203.0.113.9",
		"1.1.1.1, nonsense, 198.51.100.7":        "198.51.100.7",
		"[2001:db8::1]:443":                      "2001:db8::1",
		"::ffff:203.0.113.9, ::ffff:127.0.0.200": "203.0.113.9",
		"":                                       "127.0.0.1",
	} {
		var header [][]byte
		for line := range strings.SplitSeq(lines, "|") {
			header = append(header, []byte(line))
		}
		if got := forwardedFor(netip.MustParseAddr("127.0.0.1"), header, trusted); got.String() != want {
			t.Errorf("%q gave %s, want %s", lines, got, want)
		}
	}
}

type client struct {
	net.Conn
	t      testing.TB
	reader *bufio.Reader
}

// serve echoes bodies of up to 20,000 bytes. It returns a way to connect.
func serve(ctx context.Context, t testing.TB, maxConnections int, before func()) func(testing.TB) client {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := New(Config{Listener: listener, ClientTimeout: time.Second, MaxConnections: maxConnections, Log: slog.New(slog.DiscardHandler)})
	s.Engine.Any("/", func(_ context.Context, c *app.RequestContext) {
		before()
		c.Header("Location", string(c.URI().QueryString()))
		if body, err := ReadBody(c, 20_000); err != nil {
			c.SetStatusCode(problem.From(err).Kind.Status())
		} else {
			c.Data(http.StatusOK, "text/plain", body)
		}
	})
	s.Engine.Any("/deaf", func(context.Context, *app.RequestContext) {})
	stopped := make(chan error)
	go func() { stopped <- s.Run(ctx) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return func(t testing.TB) client {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil || conn.SetDeadline(time.Now().Add(time.Minute)) != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return client{conn, t, bufio.NewReader(conn)}
	}
}

func (c client) send(text string) client {
	if _, err := io.WriteString(c, text); err != nil {
		c.t.Fatal(err)
	}
	return c
}

func (c client) want(status int, body string) {
	c.t.Helper()
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); response.StatusCode != status || (status == http.StatusOK && string(got) != body) {
		c.t.Errorf("got %d with %d bytes, want %d with %d", response.StatusCode, len(got), status, len(body))
	}
}

func (c client) wantClosed() {
	c.t.Helper()
	if _, err := io.ReadAll(c.reader); os.IsTimeout(err) {
		c.t.Error("the connection was left open")
	}
}

const (
	get  = "GET / HTTP/1.1\r\nHost: x\r\n\r\n"
	post = "POST / HTTP/1.1\r\nHost: x\r\n"
)

func TestBodiesEndWhereTheySayAndWithinTheLimit(t *testing.T) {
	connect := serve(t.Context(), t, 100, func() {})
	body := strings.Repeat("b", 20_000)
	c := connect(t).send(post + "Content-Length: 20000\r\n\r\n" + body + get)
	c.want(http.StatusOK, body)
	c.want(http.StatusOK, "")
	connect(t).send(post+"Content-Length: 20001\r\n\r\n"+body+"b").want(http.StatusRequestEntityTooLarge, "")
	connect(t).send(post+"Transfer-Encoding: chunked\r\n\r\n4e21\r\n"+body+"b\r\n0\r\n\r\n").want(http.StatusRequestEntityTooLarge, "")
	connect(t).send(post+"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n").want(http.StatusBadRequest, "")
}

func TestClientsThatStallAreDropped(t *testing.T) {
	connect := serve(t.Context(), t, 100, func() {})
	for _, c := range []client{connect(t), connect(t).send("GET / HT"), connect(t).send(post + "Content-Length: 15000\r\n\r\n" + strings.Repeat("b", 9000))} {
		c.wantClosed()
	}
}

func TestIdleConnectionsMakeRoomForNewOnes(t *testing.T) {
	connect := serve(t.Context(), t, 2, func() {})
	for range 5 {
		connect(t).send(get).want(http.StatusOK, "")
	}
}

func TestAStopAnswersTheRequestInFlight(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	entered, release := make(chan bool, 2), make(chan bool, 2)
	connect := serve(ctx, t, 100, func() { entered <- true; <-release })
	release <- true
	idler := connect(t).send(get)
	idler.want(http.StatusOK, "")
	busy := connect(t).send(get)
	<-entered
	<-entered
	stop()
	idler.wantClosed()
	release <- true
	busy.want(http.StatusOK, "")
}

func TestARequestThatPanicsTheParserEndsOnlyItsConnection(t *testing.T) {
	connect := serve(t.Context(), t, 100, func() {})
	connect(t).send("GET / HTTP/1.1\r\nHost: x\r\nTrailer: ,\r\n\r\n").wantClosed()
	connect(t).send(get).want(http.StatusOK, "")
}

func TestAnEndlessTrailerIsCutOff(t *testing.T) {
	c := serve(t.Context(), t, 100, func() {})(t).send(post + "Transfer-Encoding: chunked\r\n\r\n0\r\n")
	megabyte := []byte(strings.Repeat("t", 1<<20))
	for range 64 { // far more than the sockets' buffers hold
		if _, err := c.Write(megabyte); err != nil {
			return
		}
	}
	t.Error("the server took 64 MB of trailer")
}

func TestALargeChunkThatNobodyReadsEndsItsConnection(t *testing.T) {
	c := serve(t.Context(), t, 100, func() {})(t).send("POST /deaf HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n80000\r\n")
	c.want(http.StatusOK, "")
	_, _ = io.WriteString(c, strings.Repeat("c", 0x80000)+"\r\n0\r\n\r\n"+get) // the server may hang up first
	if rest, _ := c.reader.Peek(1); len(rest) > 0 {
		t.Error("the server read through the chunk, and answered the next request")
	}
}

func TestHeadersLargerThanABufferPassBothWays(t *testing.T) {
	query := strings.Repeat("q", 100_000)
	c := serve(t.Context(), t, 100, func() {})(t).send("GET /?" + query + " HTTP/1.1\r\nHost: x\r\n\r\n" + get)
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got := response.Header.Get("Location"); got != query {
		t.Errorf("the header came back with %d bytes, want %d", len(got), len(query))
	}
	c.want(http.StatusOK, "")
}

// FuzzPort checks that nothing sent on one connection hangs it, or shows on the
// next, which gets its buffers.
func FuzzPort(f *testing.F) {
	for _, seed := range []string{
		get + get, post + "Content-Length: 3\r\n\r\nabc", "GET x:y HTTP/1.0\r\nTrailer: ,\r\n\r\n",
		post + "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\nTrailer: A\r\n\r\n3\r\nabc\r\n0\r\nA: b\r\n\r\n",
	} {
		f.Add(seed)
	}
	connect := serve(f.Context(), f, 100, func() {})
	f.Fuzz(func(t *testing.T, sent string) {
		c := connect(t)
		go func() {
			_, _ = io.WriteString(c, sent) // the server may hang up first
			_ = c.Conn.(*net.TCPConn).CloseWrite()
		}()
		c.wantClosed()
		next := connect(t)
		_ = next.Conn.(*net.TCPConn).SetLinger(0) // or the ports run out
		next.send(post+"Content-Length: 2\r\n\r\nok").want(http.StatusOK, "ok")
	})
}
