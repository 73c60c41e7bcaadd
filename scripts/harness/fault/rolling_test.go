package fault

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// A console is first taken out of nginx. Otherwise a POST could reach its socket in the instant
// before that closes, and nginx rightly never sends a POST twice.
func TestRollingRestartFailsNoRequest(t *testing.T) {
	program := rig.Tool(t, "nginx")
	in := rig.Start(t, rig.Cluster)
	proxy := startNginx(t, program, in)
	c := newClients(t, in)

	front := []*rig.Process{proxy.front, proxy.front}
	stop := c.start(*seed, front, front)
	for _, p := range in.Processes {
		time.Sleep(300 * time.Millisecond)
		if slices.Contains(in.Consoles, p) {
			proxy.reload(p)
		}
		p.Restart(t)
	}
	proxy.reload(nil)
	time.Sleep(Freshness + calm)
	stop()

	history := c.finish()
	wantPromisesKept(t, history)
	for _, w := range history.Writes {
		if !w.acknowledged() && (w.Kind != Create || w.Status != http.StatusConflict) {
			t.Errorf("failed: %v", w)
		}
	}
	for _, v := range history.Visits {
		if v.Status == 0 || v.Status >= http.StatusInternalServerError {
			t.Errorf("failed: %v", v)
		}
	}
}

// nginxConfig takes its routes from deploy/. Clients keep no connection, as a reload would close it.
const nginxConfig = `
daemon off;
pid nginx.pid;
error_log stderr notice;
events {}
http {
	access_log off;
	keepalive_timeout 0;
	client_body_temp_path body;
	proxy_temp_path proxy;
	fastcgi_temp_path fastcgi;
	uwsgi_temp_path uwsgi;
	scgi_temp_path scgi;
	upstream hopline_redirect { %s keepalive 16; }
	upstream hopline_console { %s }
	server {
		listen %s;
		include %q;
	}
}
`

type nginx struct {
	t     *testing.T
	in    *rig.Installation
	dir   string
	cmd   *exec.Cmd
	front *rig.Process // what clients treat as a node and a console
}

func startNginx(t *testing.T, program string, in *rig.Installation) *nginx {
	n := &nginx{t: t, in: in, dir: t.TempDir(), front: &rig.Process{Name: "nginx", Addr: rig.FreeAddr(t)}}
	n.configure(nil)
	log, err := os.Create(filepath.Join(n.dir, "log"))
	must(t, err)
	defer log.Close()
	n.cmd = exec.Command(program, "-p", n.dir, "-c", "nginx.conf", "-e", "stderr")
	n.cmd.Stderr = log
	must(t, n.cmd.Start())
	t.Cleanup(n.stop)
	rig.Eventually(t, func() error { return n.front.CheckStatus("absent", http.StatusNotFound) })
	return n
}

func (n *nginx) configure(without *rig.Process) {
	upstream := func(processes []*rig.Process) (lines string) {
		for _, p := range processes {
			if p != without {
				lines += "server " + p.Addr + " max_fails=0; "
			}
		}
		return lines
	}
	config := fmt.Sprintf(nginxConfig, upstream(n.in.Redirects), upstream(n.in.Consoles), n.front.Addr,
		rig.Path("deploy/nginx/hopline-routes.conf"))
	must(n.t, os.WriteFile(filepath.Join(n.dir, "nginx.conf"), []byte(config), 0o600))
}

// reload sends requests to every process but one, and returns once the old worker has gone.
func (n *nginx) reload(without *rig.Process) {
	const gone = "exited with code"
	before := strings.Count(n.log(), gone)
	n.configure(without)
	must(n.t, n.cmd.Process.Signal(syscall.SIGHUP))
	rig.Eventually(n.t, func() error {
		if strings.Count(n.log(), gone) == before {
			return fmt.Errorf("nginx has not reloaded %s", n.dir)
		}
		return nil
	})
}

func (n *nginx) log() string {
	log, err := os.ReadFile(filepath.Join(n.dir, "log"))
	must(n.t, err)
	return string(log)
}

func (n *nginx) stop() {
	_ = n.cmd.Process.Signal(syscall.SIGTERM)
	_ = n.cmd.Wait()
	for line := range strings.Lines(n.log()) {
		// Refused connections are how nginx learns that a redirect node is restarting.
		if n.t.Failed() && !strings.Contains(line, "[notice]") && !strings.Contains(line, "connect() failed") {
			n.t.Log("nginx:", line)
		}
	}
}
