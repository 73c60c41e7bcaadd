package server

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/mail"
	"net/url"
	"strings"

	"github.com/cloudwego/hertz/pkg/app"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/cache/certificates"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

// httpsSettings put a process on the internet with no proxy before it.
type httpsSettings struct {
	listen, cert, key        string
	email, directory, acmeCA string
	consoleHost              string
}

func (s *httpsSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.listen, "tls-listen", "", "`address` for HTTPS, such as :443; needs --acme-email or --tls-cert")
	flags.StringVar(&s.email, "acme-email", "", "your e-mail `address`; accepts the authority's terms, and orders a certificate for every short domain")
	flags.StringVar(&s.directory, "acme-directory", "", "`URL` of the certificate authority's ACME directory (default Let's Encrypt's)")
	flags.StringVar(&s.acmeCA, "acme-ca", "", "PEM `file` of the authority that signed the certificate of --acme-directory")
	flags.StringVar(&s.cert, "tls-cert", "", "PEM `file` of your own certificate and its chain, read again when it changes")
	flags.StringVar(&s.key, "tls-key", "", "PEM `file` of the key of --tls-cert")
	flags.StringVar(&s.consoleHost, "console-host", "", "the only `host` on which the dashboard and API are served (default every host)")
}

func (s *httpsSettings) check(baseURL string) (err error) {
	if s.consoleHost != "" {
		if s.consoleHost, err = link.CleanHost(s.consoleHost); err != nil {
			return errors.New("--console-host must be a host name such as admin.example.com, with no scheme or path")
		}
	}
	address, notAddress := mail.ParseAddress(s.email)
	directory, notURL := url.Parse(s.directory)
	switch {
	case (s.cert == "") != (s.key == ""):
		return errors.New("--tls-cert and --tls-key need each other")
	case s.listen == "" && s.cert+s.email != "":
		return errors.New("--tls-cert and --acme-email need --tls-listen, such as :443")
	case s.listen != "" && s.cert+s.email == "":
		return errors.New("--tls-listen needs --acme-email, or --tls-cert and --tls-key")
	case s.email == "" && s.directory+s.acmeCA != "":
		return errors.New("--acme-directory and --acme-ca need --acme-email")
	case s.email != "" && (notAddress != nil || address.Address != s.email):
		return errors.New("--acme-email must be an address such as you@example.com")
	case s.email != "" && baseURL == "":
		return errors.New("--acme-email needs --base-url, such as https://go.example.com")
	case s.directory != "" && (notURL != nil || directory.Scheme != "https" || directory.Host == ""):
		return errors.New("--acme-directory must be a URL that starts with https://")
	}
	return nil
}

// guardsConsole reports whether the console is kept from some requests.
func (s *httpsSettings) guardsConsole() bool { return s.listen != "" || s.consoleHost != "" }

// wireHTTPS comes after the redirect's routes, which so pay nothing for the console's guard.
func (p *Process) wireHTTPS(context.Context) error {
	if p.tlsListener != nil {
		if err := p.wireCertificates(); err != nil {
			return err
		}
	}
	if p.settings.https.guardsConsole() {
		p.web.Engine.Use(p.guardConsole)
	}
	return nil
}

func (p *Process) wireCertificates() (err error) {
	s := p.settings.https
	cfg := certificates.Config{Store: p.store, Directory: p.directory, ConsoleHost: s.consoleHost, Log: p.log, Metrics: p.metrics}
	if s.cert != "" {
		if cfg.Own, err = certificates.OpenOwn(s.cert, s.key); err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	if s.email != "" {
		cfg.ACME = &certificates.ACME{
			Email: s.email, Directory: cmp.Or(s.directory, certificates.DefaultDirectory), HTTP: p.httpListener.Addr(), TLS: p.tlsListener.Addr(),
		}
		if trust, err := tlsWithCA("--acme-ca", s.acmeCA); err != nil {
			return err
		} else if trust != nil {
			cfg.ACME.Roots = trust.RootCAs
		}
	}
	manager := certificates.New(cfg)
	p.web.ServeTLS(p.tlsListener, manager.Certificate)
	p.add(stageWorkers, "certificates", manager.Run)
	p.web.Engine.GET("/.well-known/acme-challenge/:token", func(ctx context.Context, c *app.RequestContext) {
		c.Header("Cache-Control", "no-store")
		if proof := manager.Proof(ctx, requestHost(c), string(c.Path())); proof != nil {
			c.Data(http.StatusOK, "text/plain", proof)
			return
		}
		c.String(http.StatusNotFound, "no such challenge\n")
	})
	return nil
}

// requestHost is empty if the request's is no host name.
func requestHost(c *app.RequestContext) string {
	host, _ := link.CleanHost(string(c.Host()))
	return host
}

// consoleOrigin returns the scheme, host and port at which people reach the console.
// No request has a say in it.
func (p *Process) consoleOrigin() string { return p.originOf(p.directory.Current().DefaultDomain()) }

// originOf is consoleOrigin for those who came by one of the short domains.
func (p *Process) originOf(domain *link.Domain) string {
	scheme, hostPort, _ := strings.Cut(domain.BaseURL, "://")
	host, port := link.SplitPort(hostPort)
	if scheme == "http" && p.tlsListener != nil {
		scheme = "https"
		_, port, _ = net.SplitHostPort(p.tlsListener.Addr().String())
	}
	if host = cmp.Or(p.settings.https.consoleHost, host); port == "" || port == link.PortOrDefault(scheme, "") {
		return scheme + "://" + host
	}
	return scheme + "://" + host + ":" + port
}

// guardConsole keeps the dashboard and the API to their host, and to HTTPS.
func (p *Process) guardConsole(ctx context.Context, c *app.RequestContext) {
	s, host, route := &p.settings.https, requestHost(c), c.FullPath()
	switch {
	case route == "" || route == "/-/healthz" || route == "/-/readyz":
	case s.consoleHost != "" && host != s.consoleHost && (!isLocalCommand(ctx, c, host) || !p.hasServersKey(c)):
		if c.Abort(); p.redirect != nil && (c.IsGet() || c.IsHead()) {
			p.redirect.Handle(ctx, c)
			return
		}
		c.String(http.StatusNotFound, "not found\n")
	case s.listen == "":
	case httpserver.IsHTTPS(ctx, c):
		// The console learns of HTTPS as it does behind a proxy, and marks its cookies Secure.
		c.Request.Header.Set("X-Forwarded-Proto", "https")
		c.Header("Strict-Transport-Security", "max-age=31536000")
	case !isLocalCommand(ctx, c, host):
		view := p.directory.Current()
		c.Header("Location", p.originOf(cmp.Or(view.DomainByHost(host), view.DefaultDomain()))+string(c.URI().RequestURI()))
		c.Header("Cache-Control", "no-store")
		c.AbortWithStatus(http.StatusPermanentRedirect)
	}
}

// isLocalCommand recognises the likes of "hopline shorten" on the server itself, which
// must work before there is a certificate or a name.
func isLocalCommand(ctx context.Context, c *app.RequestContext, host string) bool {
	_, hasKey := session.Bearer(c)
	return hasKey && link.IsAddress(host) && strings.HasPrefix(c.FullPath(), "/api/") && httpserver.FromThisMachine(ctx, c)
}

// hasServersKey asks for a key that is kept on this machine. A proxy or tunnel here
// that adds no header makes the whole internet look like a local command.
func (p *Process) hasServersKey(c *app.RequestContext) bool {
	key, _ := session.Bearer(c)
	matches := func(own string) bool { return subtle.ConstantTimeCompare([]byte(key), []byte(own)) == 1 }
	return key != "" && (matches(p.localKey) || matches(strings.TrimSpace(adminKey())))
}
