package redis

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// startTLSCluster runs a cluster of one node, which announces itself by address and
// demands a client certificate. names is its certificate, which the client uses too.
func startTLSCluster(t *testing.T, names *x509.Certificate) (port string, client *tls.Config) {
	if os.Getenv("HOPLINE_TEST_REDIS") == "" {
		t.Skip("HOPLINE_TEST_REDIS is not set; scripts/test installs Redis and sets it")
	}
	public, private, _ := ed25519.GenerateKey(nil)
	names.Subject.CommonName, names.NotAfter, names.IsCA, names.BasicConstraintsValid = "redis", time.Now().Add(time.Hour), true, true
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, names, names, public, private))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})...)
	dir, port := t.TempDir(), freePort()
	file := filepath.Join(dir, "both.pem")
	must(0, os.WriteFile(file, both, 0o600))
	server := exec.Command("redis-server", "--bind", "127.0.0.1", "--port", "0", "--tls-port", port, "--dir", dir, "--save", "",
		"--tls-cert-file", file, "--tls-key-file", file, "--tls-ca-cert-file", file,
		"--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-port", freePort(), "--cluster-announce-ip", "127.0.0.1")
	must(0, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	client = &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{must(tls.X509KeyPair(both, both))}}
	client.RootCAs.AppendCertsFromPEM(both)
	return port, client
}

func TestATLSClusterThatAnnouncesAddresses(t *testing.T) {
	for name, c := range map[string]struct {
		certificate x509.Certificate
		valid       bool
	}{
		"named as in the URL": {x509.Certificate{DNSNames: []string{"localhost"}}, true},
		"named as announced":  {x509.Certificate{DNSNames: []string{"localhost"}, IPAddresses: []net.IP{{127, 0, 0, 1}}}, true},
		"named otherwise":     {x509.Certificate{DNSNames: []string{"other.test"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			port, secure := startTLSCluster(t, &c.certificate)
			trusting := secure.Clone()
			trusting.ServerName = c.certificate.DNSNames[0]
			admin := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port, TLSConfig: trusting})
			defer admin.Close()
			for deadline := time.Now().Add(time.Minute); admin.Set(t.Context(), "k", "v", 0).Err() != nil; time.Sleep(50 * time.Millisecond) {
				if err := admin.ClusterAddSlotsRange(t.Context(), 0, 16383).Err(); time.Now().After(deadline) {
					t.Fatal(err)
				}
			}
			get := func(config *tls.Config) error {
				client := must(Open(Config{URL: "rediss+cluster://localhost:" + port, TLS: config, Timeout: time.Minute, Log: slog.New(slog.DiscardHandler)}))
				defer client.Close()
				return client.Do(t.Context(), func(ctx context.Context, r redis.UniversalClient) error { return r.Get(ctx, "k").Err() })
			}
			if err := get(secure); (err == nil) != c.valid {
				t.Errorf("got %v", err)
			}
			if get(&tls.Config{RootCAs: secure.RootCAs}) == nil {
				t.Error("got in without a client certificate")
			}
		})
	}
}

func TestANodeMayHaveACertificateOfItsOwnName(t *testing.T) {
	port, secure := startTLSCluster(t, &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}})
	dial := tlsDialer(&tls.Config{ServerName: "seed.test"}, secure)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := dial(t.Context(), "tcp", "127.0.0.1:"+port)
		if err == nil {
			conn.Close()
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}
