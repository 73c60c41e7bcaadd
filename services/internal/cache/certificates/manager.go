// Package certificates gives each short domain its TLS certificate: the operator's
// own, or one ordered by ACME, which the nodes of a cluster share.
package certificates

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/domaindb"
)

const (
	queryTimeout = 5 * time.Second
	// shortestCheck is how often files and domains are looked at, and a certificate at most.
	shortestCheck = time.Second
	// troubledCheck is how often a host is looked at while something is wrong with it.
	troubledCheck = 15 * time.Second
	// firstOrderWait is how long a visitor waits for a new domain's certificate.
	firstOrderWait = 10 * time.Second
)

// Config is what a Manager depends on. It needs Own, ACME or both.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	// ConsoleHost, if set, gets a certificate as the short domains do.
	ConsoleHost string
	// Own serves the names that it covers, and those that have nothing better.
	Own  *Own
	ACME *ACME

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Manager is safe for concurrent use.
type Manager struct {
	cfg       Config
	authority *authority // nil without ACME
	expiry    *prometheus.GaugeVec
	// added wakes Run for a domain that a visitor has found first.
	added chan struct{}

	mu    sync.RWMutex // guards sites
	sites map[string]*site
}

// site is a host that is to have a certificate.
type site struct {
	host    string
	ordered atomic.Pointer[tls.Certificate]
	// settled is closed once the site has a certificate, or the first try has failed.
	settled chan struct{}
	settle  func()
	// wake makes the site look again, after the operator's files have changed.
	wake chan struct{}
	stop context.CancelFunc // nil until Run tends the site
}

// New returns a Manager that orders nothing until it runs.
func New(cfg Config) *Manager {
	m := &Manager{cfg: cfg, added: make(chan struct{}, 1), sites: map[string]*site{}}
	m.expiry = promauto.With(cfg.Metrics).NewGaugeVec(prometheus.GaugeOpts{
		Name: "hopline_certificate_expiry_timestamp_seconds", Help: "When the certificate that this process serves for a host expires; 0 if it has none.",
	}, []string{"host"})
	if cfg.ACME != nil {
		m.authority = newAuthority(cfg)
	}
	return m
}

// serves reports whether a host is to have a certificate.
func (m *Manager) serves(view *directory.View, host string) bool {
	named := !link.IsAddress(host) || m.cfg.Own.covering(host) != nil
	return host != "" && named && (host == m.cfg.ConsoleHost || view.DomainByHost(host) != nil)
}

// site returns nil for a host that is not ours, even after a fresh look.
func (m *Manager) site(ctx context.Context, host string) *site {
	m.mu.RLock()
	s := m.sites[host]
	m.mu.RUnlock()
	if s != nil {
		return s
	}
	if view, err := m.cfg.Directory.Paced(ctx); err != nil || !m.serves(view, host) {
		return nil
	}
	defer nudge(m.added)
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.addSite(host)
}

// addSite needs mu.
func (m *Manager) addSite(host string) *site {
	if m.sites[host] == nil {
		s := &site{host: host, settled: make(chan struct{}), wake: make(chan struct{}, 1)}
		s.settle = sync.OnceFunc(func() { close(s.settled) })
		m.sites[host] = s
	}
	return m.sites[host]
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Certificate is tls.Config.GetCertificate. A client that names no host gets the default domain's.
func (m *Manager) Certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	own := m.cfg.Own.certificate()
	host := cmp.Or(strings.ToLower(hello.ServerName), m.cfg.Directory.Current().DefaultDomain().Host)
	if m.authority == nil || m.cfg.Own.covering(host) != nil {
		return own, nil
	}
	ctx, cancel := context.WithTimeout(hello.Context(), firstOrderWait)
	defer cancel()
	s := m.site(ctx, host)
	switch {
	case s == nil:
	case slices.Equal(hello.SupportedProtos, []string{httpserver.ChallengeProtocol}):
		var proof *tls.Certificate
		var err error
		m.authority.challenged(ctx, func() { proof, err = m.authority.magic.GetCertificateWithContext(ctx, hello) })
		return proof, err
	default:
		select {
		case <-s.settled:
		case <-ctx.Done():
		}
		return cmp.Or(s.ordered.Load(), own), nil
	}
	return own, nil // if that is nil, the client is told that the name is unknown
}

// Proof returns the answer to an ACME challenge over HTTP, or nil if no node awaits it.
func (m *Manager) Proof(ctx context.Context, host, path string) []byte {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if m.authority == nil || m.site(ctx, host) == nil {
		return nil
	}
	return m.authority.proof(ctx, host, path)
}

// Run keeps every host's certificate current until ctx ends.
func (m *Manager) Run(ctx context.Context) error {
	var tending sync.WaitGroup
	defer tending.Wait()
	complaints := rate.Sometimes{Interval: time.Minute}
	for {
		replaced := false
		if m.cfg.Own != nil {
			var err error
			if replaced, err = m.cfg.Own.reload(); err != nil {
				complaints.Do(func() {
					m.cfg.Log.WarnContext(ctx, "--tls-cert and --tls-key are unusable, so the last good certificate stays", "error", err)
				})
			}
		}
		m.follow(ctx, &tending, replaced)
		select {
		case <-ctx.Done():
			return nil
		case <-m.added:
		case <-time.After(shortestCheck):
		}
	}
}

// follow starts and stops a goroutine for each host, as domains come and go.
func (m *Manager) follow(ctx context.Context, tending *sync.WaitGroup, wake bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	view := m.cfg.Directory.Current()
	m.addSite(m.cfg.ConsoleHost)
	for _, domain := range view.Domains() {
		m.addSite(domain.Host)
	}
	for host, s := range m.sites {
		switch {
		case !m.serves(view, host):
			if delete(m.sites, host); s.stop != nil {
				s.stop()
			}
		case s.stop == nil:
			siteCtx, stop := context.WithCancel(ctx)
			s.stop = stop
			tending.Go(func() { m.tend(siteCtx, s) })
		case wake:
			nudge(s.wake)
		}
	}
}

func (m *Manager) tend(ctx context.Context, s *site) {
	defer m.expiry.DeleteLabelValues(s.host)
	defer s.settle()
	for ctx.Err() == nil {
		pause := link.CertificateReportInterval
		if err := m.check(ctx, s); err != nil {
			if pause = troubledCheck; ctx.Err() == nil && !strings.Contains(err.Error(), errWaiting.Error()) {
				m.cfg.Log.WarnContext(ctx, "could not get or renew a certificate", "host", s.host, "error", err)
			}
		}
		s.settle()
		if c := s.ordered.Load(); c != nil && time.Now().Before(c.Leaf.NotAfter) {
			pause = min(pause, max(time.Until(c.Leaf.NotAfter)/10, shortestCheck))
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(pause):
		}
	}
}

// check orders or renews a site's certificate if need be, and reports on it.
func (m *Manager) check(ctx context.Context, s *site) error {
	if own := m.cfg.Own.covering(s.host); own != nil || m.authority == nil {
		return m.report(ctx, s.host, own, false)
	}
	// What is stored is served at once, however long its renewal takes.
	if err := m.load(ctx, s); err != nil {
		return err
	}
	return errors.Join(m.authority.order(ctx, s.host), m.load(ctx, s))
}

func (m *Manager) load(ctx context.Context, s *site) error {
	c, err := m.authority.stored(ctx, s.host)
	if err == nil {
		s.ordered.Store(c)
		s.settle()
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, m.report(ctx, s.host, s.ordered.Load(), true))
}

// report tells the metrics and the domain's page what is served for host, which may be nil.
func (m *Manager) report(ctx context.Context, host string, c *tls.Certificate, automatic bool) error {
	report := link.Certificate{Host: host, Automatic: automatic, SeenAt: time.Now().UnixMilli()}
	if c != nil {
		issuer := c.Leaf.Issuer
		report.Issuer = shorten(strings.Join(append(slices.Clone(issuer.Organization), issuer.CommonName), " "), 200)
		report.ExpiresAt = c.Leaf.NotAfter.UnixMilli()
	}
	m.expiry.WithLabelValues(host).Set(float64(report.ExpiresAt / 1000))
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	db := m.cfg.Store.Control()
	if err := domaindb.ReportCertificate(ctx, db, report); err != nil || automatic {
		return err
	}
	return domaindb.ReportFailures(ctx, db, report) // none, whatever ACME once met
}

// shorten cuts text to so many characters.
func shorten(text string, most int) string {
	return strings.ToValidUTF8(strings.TrimSpace(fmt.Sprintf("%.*s", most, text)), "?")
}
