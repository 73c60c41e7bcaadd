package fault

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestRollingRestartFailsNoRequest(t *testing.T) {
	nginx := rig.Tool(t, "nginx")
	in := rig.Start(t, rig.Cluster)
	front := []*rig.Process{startNginx(t, nginx, in)}
	c := newClients(t, in)

	stop := c.start(*seed, append(front, front...), append(front, front...))
	for _, p := range in.Processes {
		time.Sleep(300 * time.Millisecond)
		p.Restart(t)
	}
	time.Sleep(calm)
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

// nginxConfig keeps nginx's defaults for retries: it never sends a POST or a PATCH twice.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr error;
events {}
http {
	access_log off;
	client_body_temp_path body;
	proxy_temp_path proxy;
	fastcgi_temp_path fastcgi;
	uwsgi_temp_path uwsgi;
	scgi_temp_path scgi;
	upstream redirect { %s keepalive 16; }
	upstream console { %s keepalive 16; }
	server {
		listen %s;
		proxy_http_version 1.1;
		proxy_set_header Connection "";
		proxy_set_header Host $host;
		location / { proxy_pass http://redirect; }
		location /api/ { proxy_pass http://console; }
	}
}
`

// startNginx returns nginx as something that clients can treat as a node and a console.
func startNginx(t *testing.T, nginx string, in *rig.Installation) *rig.Process {
	upstream := func(processes []*rig.Process) (lines string) {
		for _, p := range processes {
			// Otherwise nginx shuns a restarted process for ten seconds, by when its twin is down.
			lines += "server " + p.Addr + " max_fails=0; "
		}
		return lines
	}
	front := &rig.Process{Name: "nginx", Addr: rig.FreeAddr(t)}
	dir := t.TempDir()
	config := fmt.Sprintf(nginxConfig, upstream(in.Redirects), upstream(in.Consoles), front.Addr)
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	cmd := exec.Command(nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("log of nginx, without refused connections:\n%s", withoutLines(log.String(), "connect() failed"))
		}
	})
	rig.Eventually(t, func() error { return front.CheckStatus("absent", http.StatusNotFound) })
	return front
}

func withoutLines(text, containing string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.Contains(line, containing) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
