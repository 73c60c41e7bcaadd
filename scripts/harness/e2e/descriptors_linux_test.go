package e2e

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const openFileLimit = 200

func TestTooManyOpenFilesOnlyDelaysNewConnections(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		node := in.Node(0)
		node.Wrapper = []string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, openFileLimit), "sh"}
		in.Start(t)
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/crowded"})

		// More visitors than descriptors, none of whom hangs up.
		crowd := make([]nodeConn, 2*openFileLimit)
		for i := range crowd {
			crowd[i] = dialNode(t, node)
			crowd[i].ask(t, link.Code)
		}
		for _, visitor := range crowd {
			visitor.wantRedirect(t, link.URL)
		}

		// No descriptor at all, for long enough that what the process does each second fails too.
		setOpenFileLimit(t, node, 0)
		late := dialNode(t, node)
		late.ask(t, link.Code)
		time.Sleep(1500 * time.Millisecond)
		setOpenFileLimit(t, node, openFileLimit)
		late.wantRedirect(t, link.URL)

		node.WaitReady(t)
		wantFinalClicks(t, in, link.Code, int64(len(crowd)+1), 0)
	}, rig.Stopped(), rig.Copies(1))
}

func setOpenFileLimit(t *testing.T, node *rig.Process, limit uint64) {
	if err := unix.Prlimit(node.PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: openFileLimit}, nil); err != nil {
		t.Fatal(err)
	}
}

// nodeConn is one connection, on which asking and reading the answer are separate steps.
type nodeConn struct {
	net.Conn
	answers *bufio.Reader
}

func dialNode(t *testing.T, node *rig.Process) nodeConn {
	conn, err := net.DialTimeout("tcp", node.Addr, rig.Patience)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(rig.Patience))
	return nodeConn{conn, bufio.NewReader(conn)}
}

func (c nodeConn) ask(t *testing.T, code string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, "http://"+c.RemoteAddr().String()+"/"+code, nil)
	if err == nil {
		rig.AsBrowser(request)
		err = request.Write(c)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (c nodeConn) wantRedirect(t *testing.T, destination string) {
	t.Helper()
	answer, err := http.ReadResponse(c.answers, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if got := answer.Header.Get("Location"); got != destination {
		t.Fatalf("got %s to %q; want a redirect to %s", answer.Status, got, destination)
	}
}
