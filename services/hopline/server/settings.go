package server

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/events"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
)

// roles says which parts of Hopline a process runs.
type roles struct{ creator, redirect, analytics, console bool }

func parseRoles(args []string) (r roles, err error) {
	if len(args) == 0 {
		return roles{true, true, true, true}, nil
	}
	named := map[string]*bool{"creator": &r.creator, "redirect": &r.redirect, "analytics": &r.analytics, "console": &r.console}
	for name := range strings.SplitSeq(strings.Join(args, ","), ",") {
		if named[name] == nil {
			return r, fmt.Errorf("%q is not a role: choose from creator, redirect, analytics and console", name)
		}
		*named[name] = true
	}
	return r, nil
}

// Settings are the flags of serve, which the operator's commands take too.
type Settings struct {
	roles   roles
	storage storageSettings

	listen, rpcListen, opsListen string
	baseURL                      string
	creators                     List
	redis, redisCA               string
	redisTimeout                 time.Duration

	trustedProxies, geoDB List
	countryHeader         string
	rateLimits            string
	schemes               List
	avoidInCodes          List
	fragments             link.Fragments
	cacheSize             byteSize
	maxStale              time.Duration
	clientTimeout         time.Duration
	maxConnections        int
	drainDelay            time.Duration
	logLevel, logFormat   string

	https     httpsSettings
	serving   servingSettings
	clicks    clickSettings
	analytics analyticsSettings
	events    eventSettings
	accounts  accountSettings
	campaigns campaignSettings
	dashboard dashboardSettings
}

// Bind declares the flags.
func (s *Settings) Bind(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&s.listen, "listen", "127.0.0.1:8080", "`address` for redirects, and for the API and dashboard")
	flags.StringVar(&s.rpcListen, "rpc-listen", "127.0.0.1:8081", "`address` for Kitex and gRPC; keep it private")
	flags.StringVar(&s.opsListen, "ops-listen", "127.0.0.1:8082", "`address` for /healthz, /readyz, /metrics and pprof; keep it private")
	flags.StringVar(&s.baseURL, "base-url", "", "`URL` of the default short domain (default from --listen)")
	s.https.bind(flags)
	flags.Var(&s.trustedProxies, "trusted-proxies", "addresses or CIDR ranges whose X-Forwarded-For is believed")
	flags.Var(&s.geoDB, "geo-db", "MMDB or .xdb `files` that locate visitors, ahead of the built-in table of countries and networks")
	flags.StringVar(&s.countryHeader, "country-header", "", "`header` in which a trusted proxy names the visitor's country, such as CF-IPCountry")
	flags.Var(&s.schemes, "schemes", "URL schemes that links may have besides http and https, such as weixin")
	flags.Var(&s.avoidInCodes, "avoid-in-codes", "fragments that generated codes must not spell, or none (default a short list of offensive ones)")
	flags.StringVar(&s.rateLimits, "rate-limits", "on", "on, or off for benchmarks")
	s.storage.bind(flags)
	flags.StringVar(&s.redis, "redis", "", "`URL` of Redis: redis://, redis+sentinel:// or redis+cluster://, with rediss for TLS")
	flags.StringVar(&s.redisCA, "redis-ca", "", "PEM `file` of the authority that signed Redis's certificate")
	s.serving.bind(flags)
	flags.DurationVar(&s.redisTimeout, "redis-timeout", 100*time.Millisecond, "how long to wait for Redis before going on without it")
	flags.Var(&s.creators, "creator", "host:port of creator processes, for a console (default this process)")
	s.clicks.bind(flags)
	s.events.bind(flags)
	s.cacheSize = 64 << 20
	flags.Var(&s.cacheSize, "cache-size", "memory for cached links in a redirect process")
	flags.DurationVar(&s.maxStale, "max-stale", time.Hour, "how long cached links are served while their database does not answer")
	s.analytics.bind(flags)
	s.accounts.bind(flags)
	s.campaigns.bind(flags)
	s.dashboard.bind(flags)
	flags.DurationVar(&s.clientTimeout, "client-timeout", 10*time.Second, "how long a client may take over its headers, or stall in its body")
	flags.IntVar(&s.maxConnections, "max-connections", 20_000, "most HTTP connections at once")
	flags.DurationVar(&s.drainDelay, "drain-delay", 0, "how long to go on serving, with /readyz failing, after SIGTERM")
	flags.StringVar(&s.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&s.logFormat, "log-format", "text", "text or json")
}

// Check takes the names of the roles to run, or none for all. It finds what
// faults it can before anything is opened or created.
func (s *Settings) Check(roleNames []string) (err error) {
	if s.roles, err = parseRoles(roleNames); err != nil {
		return err
	}
	errs := []error{s.checkRoles(), s.serving.check(s.redis), s.clicks.check(s), s.analytics.check(), s.accounts.check(), s.campaigns.check()}
	refuse := func(wrong bool, why string) {
		if wrong {
			errs = append(errs, errors.New(why))
		}
	}
	if _, _, err := directory.ParseBaseURL(s.baseURL); s.baseURL != "" && err != nil {
		refuse(true, "--base-url must be like https://go.example.com, with no path")
	}
	errs = append(errs, s.https.check(s.baseURL))
	for i := range s.schemes {
		s.schemes[i] = strings.ToLower(strings.TrimRight(s.schemes[i], ":/"))
		if err := link.CheckScheme(s.schemes[i]); err != nil {
			errs = append(errs, fmt.Errorf("--schemes: %w", err))
		}
	}
	if s.fragments, err = link.ParseFragments(s.avoidInCodes); err != nil {
		errs = append(errs, fmt.Errorf("--avoid-in-codes: %w", err))
	}
	errs = append(errs, s.events.check(&s.clicks))
	_, err = s.proxies()
	refuse(!slices.Contains([]string{"on", "off"}, s.rateLimits), "--rate-limits must be on or off")
	refuse(s.countryHeader != "" && len(s.trustedProxies) == 0, "--country-header needs --trusted-proxies, or any visitor could set it")
	refuse(s.redisCA != "" && !strings.HasPrefix(s.redis, "rediss"), "--redis-ca needs a --redis URL that starts with rediss")
	refuse(s.redisTimeout <= 0 || s.redisTimeout > 2*time.Second, "--redis-timeout must be above 0 and at most 2s")
	refuse(s.maxStale < 0 || s.drainDelay < 0, "--max-stale and --drain-delay must not be negative")
	refuse(s.clientTimeout < time.Second, "--client-timeout must be at least 1s")
	refuse(s.maxConnections < 1, "--max-connections must be at least 1")
	return errors.Join(append(errs, err)...)
}

func (s *Settings) checkRoles() error {
	switch r := s.roles; {
	case !r.creator && len(s.storage.mysql) == 0:
		return errors.New("roles in separate processes need --mysql; for SQLite, run 'hopline serve' with no role")
	case r.console && !r.creator && len(s.creators) == 0:
		return errors.New("the console role needs --creator, or the creator role in the same process")
	}
	return nil
}

func (s *Settings) proxies() ([]netip.Prefix, error) {
	ranges, err := events.ParseNetworks(s.trustedProxies)
	if err != nil {
		return nil, fmt.Errorf("--trusted-proxies: %w", err)
	}
	return ranges, nil
}
