package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const accountsPostHead = "POST /api/v1/links HTTP/1.1\r\nHost: hopline\r\nAuthorization: Bearer " + rig.AdminKey + "\r\n"

func accountsConnect(t *testing.T, p *rig.Process) net.Conn {
	t.Helper()
	conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", p.Addr)
	if err == nil {
		err = conn.SetDeadline(time.Now().Add(rig.Patience))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestSlowClientsAreCutOff(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--client-timeout", "1s"))
	for name, client := range map[string]struct{ start, drip string }{
		"silent":                 {"", ""},
		"trickling its headers":  {"GET /x HTTP/1.1\r\nHost: hopline\r\nX-Slow: ", "a"},
		"slow in its second":     {"GET /x HTTP/1.1\r\nHost: hopline\r\n\r\nGET /x HTTP/1.1\r\nX-Slow: ", "a"},
		"stalled in its body":    {accountsPostHead + "Content-Length: 100000\r\n\r\n" + strings.Repeat(" ", 20_000), ""},
		"trickling a small body": {accountsPostHead + "Content-Length: 5000\r\n\r\n", " "},
		"trickling unread body":  {"POST /api/v1/links HTTP/1.1\r\nHost: hopline\r\nContent-Length: 900000\r\n\r\n" + strings.Repeat(" ", 20_000), " "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conn := accountsConnect(t, in.Node(0))
			closed := make(chan error, 1)
			go func() {
				_, err := io.Copy(io.Discard, conn)
				closed <- err
			}()
			for text := client.start; ; text = client.drip {
				_, _ = io.WriteString(conn, text) // the reader sees the end
				select {
				case err := <-closed:
					if errors.Is(err, os.ErrDeadlineExceeded) {
						t.Error("the server kept the connection")
					}
					return
				case <-time.After(100 * time.Millisecond):
				}
			}
		})
	}
}

// accountsRawStatus sends a request that the server may refuse before its end.
func accountsRawStatus(t *testing.T, p *rig.Process, request string) int {
	t.Helper()
	conn := accountsConnect(t, p)
	go func() { _, _ = io.WriteString(conn, request) }()
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatalf("%.60q: %v", request, err)
	}
	defer answer.Body.Close()
	return answer.StatusCode
}

func TestHeadersAndBodiesAreBounded(t *testing.T) {
	in := rig.Shared(t, rig.Single)
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
	in.Open(t, link.Code, rig.Header("Cookie", "a="+strings.Repeat("b", 60_000))).WantRedirect(link.URL)
	body := strings.Repeat(" ", 1<<20+1)
	for _, c := range []struct {
		request string
		want    int
	}{
		{"GET /" + link.Code + " HTTP/1.1\r\nHost: hopline\r\nX-Big: " + body[:140_000] + "\r\n\r\n", 431},
		{accountsPostHead + "Content-Length: 9000000000\r\n\r\n" + body[:20_000], 413},
		{accountsPostHead + fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(body), body), 413},
	} {
		if got := accountsRawStatus(t, in.Node(0), c.request); got != c.want {
			t.Errorf("%.160q: got %d, want %d", c.request, got, c.want)
		}
	}
	in.Open(t, link.Code).WantRedirect(link.URL)
}
