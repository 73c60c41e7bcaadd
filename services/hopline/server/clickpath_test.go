package server

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func checkedClickSettings(t *testing.T, args ...string) (*clickSettings, error) {
	s, flags := &Settings{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	s.clicks.bind(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return &s.clicks, s.clicks.check(s)
}

func TestWrongClickSettingsNameTheirFlag(t *testing.T) {
	for args, cause := range map[string]string{
		"--spool-size 1KB":                          "--spool-size",
		"--kafka-tls":                               "need --kafka",
		"--kafka localhost":                         "host:port",
		"--kafka k:1 --kafka-password p":            "SASL mechanism",
		"--kafka k:1 --kafka-key k.pem":             "need each other",
		"--kafka k:1 --kafka-ca missing.pem":        "--kafka-ca",
		"--kafka k:1 --kafka-cert c --kafka-key k2": "--kafka-cert and --kafka-key: open",
	} {
		if _, err := checkedClickSettings(t, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", args, err, cause)
		}
	}
}

func TestEachKafkaTLSFlagTurnsTLSOn(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args         []string
		ownRoots     bool
		certificates int
	}{
		{[]string{"--kafka-tls"}, false, 0},
		{[]string{"--kafka-ca", file}, true, 0},
		{[]string{"--kafka-cert", file, "--kafka-key", file}, false, 1},
	} {
		s, err := checkedClickSettings(t, append(c.args, "--kafka", "k:1")...)
		if got := s.kafka.TLS; err != nil || got == nil || (got.RootCAs != nil) != c.ownRoots || len(got.Certificates) != c.certificates {
			t.Errorf("%v: got %+v, %v", c.args, got, err)
		}
	}
}
