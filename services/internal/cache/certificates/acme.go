package certificates

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/caddyserver/certmagic"
	"go.uber.org/zap"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/sealed"
	"github.com/hopline/hopline/services/internal/store/domaindb"
)

// DefaultDirectory is Let's Encrypt's.
const DefaultDirectory = certmagic.LetsEncryptProductionCA

const orderTimeout = 2 * time.Minute

// retryWaits follow each failed order in a row. An order may fail two challenges, and
// Let's Encrypt allows five failures an hour for a name.
var retryWaits = []time.Duration{time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 6 * time.Hour}

var errWaiting = errors.New("waiting after a failed order")

// ACME says where to order certificates.
type ACME struct {
	Email, Directory string
	// Roots, if set, are trusted for Directory in place of the system's.
	Roots *x509.CertPool
	// HTTP and TLS are the ports on which this process answers challenges. Finding
	// them taken keeps certmagic from opening its own.
	HTTP, TLS net.Addr
}

// authority orders certificates through certmagic. The Manager decides when, and
// holds them: certmagic's own retries keep a lock for days, and outlive a stop.
type authority struct {
	cfg     Config
	started time.Time
	cache   *certmagic.Cache
	magic   *certmagic.Config
	issuer  *certmagic.ACMEIssuer
	// These bound the orders at once, and the queries that strangers can cause.
	orders, challenges chan struct{}
}

func newAuthority(cfg Config) *authority {
	a := &authority{cfg: cfg, started: time.Now(), orders: make(chan struct{}, 8), challenges: make(chan struct{}, 4)}
	a.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert:   func(certmagic.Certificate) (*certmagic.Config, error) { return a.magic, nil },
		RenewCheckInterval: shortestCheck, Logger: zap.NewNop(),
	})
	a.cache.Stop()
	a.magic = certmagic.New(a.cache, certmagic.Config{
		Storage: storage{cfg.Store.Control(), sealed.New(cfg.Store.Installation.Key("acme")), rand.Text()},
		// A key and its certificate are stored one after the other, and must match even in between.
		ReusePrivateKeys: true, DisableStorageCheck: true, OCSP: certmagic.OCSPConfig{DisableStapling: true},
		Issuers: []certmagic.Issuer{}, OnEvent: a.onEvent, Logger: zap.NewNop(),
	})
	plain, _ := cfg.ACME.HTTP.(*net.TCPAddr)
	secure, _ := cfg.ACME.TLS.(*net.TCPAddr)
	a.issuer = certmagic.NewACMEIssuer(a.magic, certmagic.ACMEIssuer{
		CA: cfg.ACME.Directory, Email: cfg.ACME.Email, Agreed: true, TrustedRoots: cfg.ACME.Roots,
		ListenHost: plain.IP.String(), AltHTTPPort: plain.Port, AltTLSALPNPort: secure.Port, Logger: zap.NewNop(),
	})
	a.issuer.TestCA = "" // no other server is ever asked
	a.magic.Issuers = []certmagic.Issuer{a.issuer}
	return a
}

// stored returns the certificate that the cluster has for host.
func (a *authority) stored(ctx context.Context, host string) (*tls.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	defer a.forget(host)
	c, err := a.magic.CacheManagedCertificate(ctx, host)
	if err != nil {
		return nil, err
	}
	return &c.Certificate, nil
}

// forget keeps certmagic's cache empty, since it does nothing for a name that is in it.
func (a *authority) forget(host string) {
	a.cache.RemoveManaged([]certmagic.SubjectIssuer{{Subject: host}})
}

// order gets a certificate if host has none, or renews one that is due, by its age or
// on the authority's advice. Of several nodes, one orders and the others wait for it.
func (a *authority) order(ctx context.Context, host string) error {
	select {
	case a.orders <- struct{}{}:
		defer func() { <-a.orders }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	defer a.forget(host)
	return a.magic.ManageSync(ctx, []string{host})
}

// onEvent keeps the cluster's count of failures. certmagic holds the host's lock meanwhile.
func (a *authority) onEvent(ctx context.Context, event string, data map[string]any) error {
	host, _ := data["identifier"].(string)
	if host == "" || errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	ctx, cancel := afterwards(ctx)
	defer cancel()
	db, now := a.cfg.Store.Control(), time.Now()
	reports, err := domaindb.Certificates(ctx, db, host)
	if err != nil {
		return err
	}
	last := reports[host]
	switch event {
	case "cert_obtaining":
		// Whoever restarts the server has probably mended something.
		if last.FailedAt >= a.started.UnixMilli() && now.UnixMilli() < last.RetryAt {
			return errWaiting
		}
	case "cert_obtained":
		a.cfg.Log.InfoContext(ctx, "got a certificate", "host", host)
		return domaindb.ReportFailures(ctx, db, link.Certificate{Host: host})
	case "cert_failed":
		failure, _ := data["error"].(error)
		return domaindb.ReportFailures(ctx, db, link.Certificate{
			Host: host, Problem: shorten(failure.Error(), 2000), Failures: last.Failures + 1,
			FailedAt: now.UnixMilli(), RetryAt: now.Add(retryWaits[min(last.Failures, len(retryWaits)-1)]).UnixMilli(),
		})
	}
	return nil
}

// challenged runs answer, which may read what another node stored for its order.
func (a *authority) challenged(ctx context.Context, answer func()) {
	select {
	case a.challenges <- struct{}{}:
		defer func() { <-a.challenges }()
		answer()
	case <-ctx.Done():
	}
}

// proof returns what an HTTP challenge asks for, or nil.
func (a *authority) proof(ctx context.Context, host, path string) []byte {
	var w answer
	request := &http.Request{Method: http.MethodGet, Host: host, URL: &url.URL{Path: path}}
	a.challenged(ctx, func() { a.issuer.HandleHTTPChallenge(&w, request.WithContext(ctx)) })
	return w.Bytes()
}

// answer is an http.ResponseWriter that keeps only the body.
type answer struct{ bytes.Buffer }

func (*answer) Header() http.Header { return http.Header{} }
func (*answer) WriteHeader(int)     {}
