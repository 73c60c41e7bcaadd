package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// selfSigned writes a certificate for 127.0.0.1 that is its own authority, and its key.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "Hopline test"
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	if err := errors.Join(certErr, keyErr,
		os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return certFile, keyFile
}

// ownServer runs a program on a free port until the test ends.
func ownServer(t *testing.T, program string, args func(port string) []string) (addr string) {
	addr = rig.FreeAddr(t)
	_, port, _ := net.SplitHostPort(addr)
	cmd := exec.Command(rig.Tool(t, program), args(port)...)
	cmd.Dir = t.TempDir()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	rig.Eventually(t, func() error {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return addr
}

func ownRedis(t *testing.T, config string, args ...string) string {
	return ownServer(t, "redis-server", func(port string) []string {
		file := filepath.Join(t.TempDir(), "redis.conf")
		if err := os.WriteFile(file, []byte("bind 127.0.0.1\n"+strings.ReplaceAll(config, "PORT", port)), 0o600); err != nil {
			t.Fatal(err)
		}
		return append([]string{file}, args...)
	})
}

// redisCluster splits the slots between two nodes, and returns the address of one.
func redisCluster(t *testing.T) string {
	node := func(firstSlot, lastSlot int) (client *redis.Client, bus string) {
		_, bus, _ = net.SplitHostPort(rig.FreeAddr(t))
		client = redis.NewClient(&redis.Options{Addr: ownRedis(t, "port PORT\ncluster-enabled yes\ncluster-port "+bus)})
		t.Cleanup(func() { client.Close() })
		rig.Eventually(t, func() error { return client.ClusterAddSlotsRange(t.Context(), firstSlot, lastSlot).Err() })
		return client, bus
	}
	first, bus := node(0, 8191)
	second, _ := node(8192, 16383)
	host, port, _ := net.SplitHostPort(first.Options().Addr)
	rig.Eventually(t, func() error {
		if info := second.ClusterInfo(t.Context()).Val(); !strings.Contains(info, "cluster_state:ok") {
			return errors.Join(errors.New(info), second.Do(t.Context(), "cluster", "meet", host, port, bus).Err())
		}
		return nil
	})
	return second.Options().Addr
}

func TestEveryKindOfRedisServesLinks(t *testing.T) {
	for name, flags := range map[string]func(*testing.T) []string{
		"TLS and password": func(t *testing.T) []string {
			cert, key := selfSigned(t)
			addr := ownRedis(t, "port 0\ntls-port PORT\ntls-auth-clients no\nrequirepass open-sesame\ntls-cert-file "+cert+"\ntls-key-file "+key)
			return []string{"--redis", "rediss://:open-sesame@" + addr, "--redis-ca", cert}
		},
		"Sentinel": func(t *testing.T) []string {
			master := strings.Replace(ownRedis(t, "port PORT"), ":", " ", 1)
			return []string{"--redis", "redis+sentinel://" + ownRedis(t, "port PORT\nsentinel monitor main "+master+" 1", "--sentinel") + "?master_name=main"}
		},
		"Cluster": func(t *testing.T) []string { return []string{"--redis", "redis+cluster://" + redisCluster(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			in := rig.Start(t, rig.Single, rig.Flags(append(flags(t), "--cache-size", "0", "--redis-timeout", "2s")...))
			links := in.API(t).CreateLinks(in.API(t).NewGroup(), 40)
			fromRedis := func() float64 { return in.Node(0).Metric(t, "hopline_redirect_lookups_total", "layer=redis") }
			rig.Eventually(t, func() error {
				before := fromRedis()
				rig.Concurrently(t, len(links), 10, func(i int) error { return in.Node(0).CheckRedirect(links[i].Code, links[i].URL) })
				if n := fromRedis() - before; int(n) != len(links) {
					return fmt.Errorf("%.0f of %d links came from Redis", n, len(links))
				}
				return nil
			})
		})
	}
}

func TestMySQLWithTLSAndAPassword(t *testing.T) {
	cert, key := selfSigned(t)
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	common := []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(dir, "data"), "--innodb-log-file-size=8M"}
	rig.Run(t, exec.Command(rig.Tool(t, "mariadb-install-db"), append(common, "--skip-test-db")...)).WantSuccess()
	// The grant is the one that the manual gives.
	grant := "CREATE USER hopline@'%' IDENTIFIED BY 'open@sesame' REQUIRE SSL;\nGRANT ALL ON `hopline\\_%`.* TO hopline@'%';\n"
	if err := os.WriteFile(filepath.Join(dir, "grant.sql"), []byte(grant), 0o600); err != nil {
		t.Fatal(err)
	}
	addr := ownServer(t, "mariadbd", func(port string) []string {
		return append(common, "--bind-address=127.0.0.1", "--port="+port, "--socket=socket", "--skip-name-resolve",
			"--ssl-cert="+cert, "--ssl-key="+key, "--init-file="+filepath.Join(dir, "grant.sql"))
	})
	dsn := "hopline:open@sesame@tcp(" + addr + ")/hopline"
	in := rig.Start(t, rig.Single, rig.Flags("--mysql", dsn, "--mysql-ca", cert, "--shards", "2"))
	made := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
	in.Open(t, made.Code).WantRedirect(made.URL)
	in.API(t).WaitClicks(made.Code, 1, 0)

	stranger, _ := selfSigned(t)
	out, err := rig.Command(t, "serve", "--mysql", dsn, "--mysql-ca", stranger,
		"--listen", rig.FreeAddr(t), "--rpc-listen", rig.FreeAddr(t), "--ops-listen", rig.FreeAddr(t)).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "certificate") || strings.Contains(string(out), "sesame") {
		t.Errorf("with another authority: %v\n%s", err, out)
	}
}
