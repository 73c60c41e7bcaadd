package bench

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// BenchmarkHandshake opens one link on a new TLS 1.3 connection each time. Both servers
// get the same certificate, key exchange and cipher, and resume by tickets.
func BenchmarkHandshake(b *testing.B) {
	own, ours, theirs := rig.NewCertificate(b, "go.test"), rig.FreeAddr(b), rig.FreeAddr(b)
	in := rig.Start(b, rig.Single, rig.Stopped(), rig.Flags("--base-url", "https://go.test", "--tls-listen", ours, "--tls-cert", own.CertFile, "--tls-key", own.KeyFile))
	in.Redirects[0].Wrapper = onServerCore
	in.Start(b)
	link := in.API(b).CreateLink(rig.JSON{"url": "https://shop.example.com/spring-sale"})
	nginx := launch(b, theirs, rig.Tool(b, "nginx"), "-p", b.TempDir(), "-e", "error.log", "-c", write(b, "nginx.conf", fmt.Sprintf(`
		daemon off; master_process off; pid nginx.pid;
		events { worker_connections 4096; }
		http {
			access_log access.log;
			client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
			ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256; ssl_certificate %s; ssl_certificate_key %s;
			server { listen %s ssl; location / { return 302 %s; } }
		}`, own.CertFile, own.KeyFile, theirs, link.URL)))
	moveToCores(b, "1", os.Getpid())
	for _, title := range []string{"A new handshake", "A resumed handshake"} {
		contend := func(name, addr string, pid int) *contender {
			config := &tls.Config{ServerName: "go.test", RootCAs: own.Roots, MinVersion: tls.VersionTLS13, CurvePreferences: []tls.CurveID{tls.X25519}}
			if title == "A resumed handshake" {
				config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
			}
			_, err := visitOverTLS(addr, config, link)
			check(b, err)
			return &contender{name: name, turn: func() sample { return handshakes(b, addr, pid, config, link) }}
		}
		hopline, yardstick := contend("Hopline", ours, in.Redirects[0].PID()), contend("nginx", theirs, nginx.pid)
		race(title, yardstick, hopline)
		compare("CPU", sample.cpuEach, hopline, yardstick)
	}
}

// handshakes is one turn. The client costs as much as a server, so only CPU tells them apart.
func handshakes(b *testing.B, addr string, pid int, config *tls.Config, link rig.Link) sample {
	const clients = 16
	var mu sync.Mutex // guards times
	var times []time.Duration
	before, start := cpuTime(b, pid), time.Now()
	rig.Concurrently(b, clients, clients, func(int) error {
		for time.Since(start) < time.Duration(*seconds)*time.Second {
			began := time.Now()
			resumed, err := visitOverTLS(addr, config, link)
			if err != nil {
				return err
			}
			if resumed != (config.ClientSessionCache != nil) {
				return fmt.Errorf("%s resumed: %t", addr, resumed)
			}
			mu.Lock()
			times = append(times, time.Since(began))
			mu.Unlock()
		}
		return nil
	})
	slices.Sort(times)
	return sample{answered: len(times), took: time.Since(start), p99: times[len(times)*99/100], cpu: cpuTime(b, pid) - before, memory: peakMemory(b, pid)}
}

func visitOverTLS(addr string, config *tls.Config, link rig.Link) (resumed bool, err error) {
	conn, err := tls.Dial("tcp", addr, config)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if _, err := fmt.Fprintf(conn, "GET /%s HTTP/1.1\r\nHost: go.test\r\nConnection: close\r\n\r\n", link.Code); err != nil {
		return false, err
	}
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return false, err
	}
	defer answer.Body.Close()
	if answer.Header.Get("Location") != link.URL {
		return false, fmt.Errorf("%s answered %s", addr, answer.Status)
	}
	return conn.ConnectionState().DidResume, nil
}
