package bench

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// launch runs a program on the server's core until the benchmark ends.
func launch(b *testing.B, addr string, command ...string) server {
	command = slices.Concat(onServerCore, command)
	cmd := exec.Command(command[0], command[1:]...)
	check(b, cmd.Start())
	b.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	rig.Eventually(b, func() error {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return server{"http://" + addr, cmd.Process.Pid}
}

func startHertz(b *testing.B, t traffic, flags ...string) server {
	program, addr := filepath.Join(b.TempDir(), "baseline"), rig.FreeAddr(b)
	rig.Run(b, exec.Command("go", "build", "-o", program, "./baseline")).WantSuccess()
	return launch(b, addr, append([]string{program, "-listen", addr, "-links", t.links}, flags...)...)
}

// startNginx serves a static map. With no options its access log is the default:
// one unbuffered line in the combined format for each request.
func startNginx(b *testing.B, links []rig.Link, logOptions ...string) server {
	var entries strings.Builder
	for _, l := range links {
		fmt.Fprintf(&entries, "/%s %q;\n", l.Code, l.URL)
	}
	dir, addr := b.TempDir(), rig.FreeAddr(b)
	config := write(b, "nginx.conf", fmt.Sprintf(`
		daemon off; master_process off; pid nginx.pid;
		events { worker_connections 4096; }
		http {
			access_log access.log combined %s;
			client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
			keepalive_requests 10000000;
			map_hash_max_size %d; map_hash_bucket_size 256;
			map $uri $destination { %s }
			server { listen %s; location / { return 302 $destination; } }
		}`, strings.Join(logOptions, " "), 4*len(links), &entries, addr))
	return launch(b, addr, rig.Tool(b, "nginx"), "-p", dir, "-e", "error.log", "-c", config)
}
