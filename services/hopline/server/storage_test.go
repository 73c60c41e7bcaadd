package server

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAListOfDSNsKeepsCommasInPasswords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.OneOf(rapid.Just("-"), rapid.StringMatching(
			`app:[a-c,:/() -]{0,8}@(tcp\(db:3306\)|tcp\(\[::1\]:3306\)|unix\(/run/my\.sock\))/(hopline)?(\?tls=true)?`)), 1, 4).Draw(t, "DSNs")
		var got dsnList
		if err := got.Set(strings.Join(want, rapid.SampledFrom([]string{",", ", "}).Draw(t, "separator"))); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

// namelessCertificate returns one that names no host, as MySQL's own do, and a
// file with its authority.
func namelessCertificate(t *testing.T) (certificate tls.Certificate, caFile string) {
	public, private, _ := ed25519.GenerateKey(nil)
	expiry := time.Now().Add(time.Hour)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, NotAfter: expiry, IsCA: true, BasicConstraintsValid: true}
	sign := func(template *x509.Certificate) []byte {
		der, err := x509.CreateCertificate(rand.Reader, template, ca, public, private)
		if err != nil {
			t.Fatal(err)
		}
		return der
	}
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sign(ca)}), 0o600); err != nil {
		t.Fatal(err)
	}
	leaf := sign(&x509.Certificate{Subject: pkix.Name{CommonName: "server"}, NotAfter: expiry})
	return tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: private}, caFile
}

func TestVerifyingTheAuthorityAloneStillRefusesAnother(t *testing.T) {
	certificate, ca := namelessCertificate(t)
	_, otherCA := namelessCertificate(t)
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for _, c := range []struct {
		ca, verify string
		accepted   bool
	}{{ca, "ca", true}, {ca, "host", false}, {otherCA, "ca", false}} {
		config, err := (&storageSettings{mysql: dsnList{"-"}, mysqlCA: c.ca, mysqlVerify: c.verify}).loadTLS()
		if err != nil {
			t.Fatal(err)
		}
		go greet(listener)
		conn, err := tls.Dial("tcp", listener.Addr().String(), config)
		if (err == nil) != c.accepted {
			t.Errorf("%+v gave %v", c, err)
		}
		if err == nil {
			conn.Close()
		}
	}
}

func greet(listener net.Listener) {
	if conn, err := listener.Accept(); err == nil {
		_, _ = conn.Write([]byte("hello")) // a client that refuses the certificate is gone
		conn.Close()
	}
}
