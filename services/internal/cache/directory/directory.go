// Package directory caches the control schema: domains, groups, workspaces,
// bans and blocked hosts.
package directory

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

const (
	pollInterval   = 200 * time.Millisecond
	refreshTimeout = 5 * time.Second
	// pacedGap bounds the queries that strangers can cause to 100 a second.
	pacedGap = 10 * time.Millisecond
)

// Directory holds the latest View, and replaces it when the control version
// changes.
type Directory struct {
	store        *store.Store
	view         atomic.Pointer[View]
	fresh, paced *coalesce.Gate
	defaultZone  atomic.Pointer[time.Location]
}

// Open loads the directory. The default domain must exist; see SetBaseURL.
func Open(ctx context.Context, s *store.Store) (*Directory, error) {
	d := &Directory{store: s}
	d.fresh = coalesce.NewGate(0, refreshTimeout, d.refresh)
	d.paced = coalesce.NewGate(pacedGap, refreshTimeout, d.fresh.Pass)
	return d, d.refresh(ctx)
}

// ParseBaseURL checks the address of a short domain, and returns its clean host
// and its stored form.
func ParseBaseURL(baseURL string) (host, clean string, err error) {
	u, err := url.Parse(baseURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return "", "", problem.Field("base_url", "invalid_url:base_url", "must be like https://go.example.com, with no path")
	}
	if host, err = link.CleanHost(u.Host); err != nil {
		return "", "", err
	}
	clean = u.Scheme + "://" + host
	if u.Port() != "" {
		clean += ":" + u.Port()
	}
	return host, clean, nil
}

// SetBaseURL records the address of the default domain. Unless replace is set,
// an address that is already recorded stays.
func SetBaseURL(ctx context.Context, s *store.Store, baseURL string, replace bool) error {
	host, clean, err := ParseBaseURL(baseURL)
	if err != nil {
		return err
	}
	err = controldb.SetDefaultDomain(ctx, s, host, clean, replace)
	if store.IsDuplicate(err) {
		return fmt.Errorf("--base-url: %s is already a domain with codes of its own", host)
	}
	return err
}

// Current returns the latest View that this process has, without a query.
func (d *Directory) Current() *View { return d.view.Load() }

// Fresh returns a View that holds every change committed before the call.
// Concurrent calls share one query.
func (d *Directory) Fresh(ctx context.Context) (*View, error) { return d.after(ctx, d.fresh) }

// Paced is Fresh for requests that anyone can send: it may wait a little, so
// that a flood causes a fixed number of queries a second.
func (d *Directory) Paced(ctx context.Context) (*View, error) { return d.after(ctx, d.paced) }

// freshTimeout bounds the wait for a frozen server, since every authenticated
// request starts with a fresh View.
const freshTimeout = 2500 * time.Millisecond

func (d *Directory) after(ctx context.Context, gate *coalesce.Gate) (*View, error) {
	ctx, cancel := context.WithTimeout(ctx, freshTimeout)
	defer cancel()
	if err := gate.Pass(ctx); err != nil {
		return nil, problem.Outage("the database", err)
	}
	return d.Current(), nil
}

// Run keeps Current up to date until ctx ends. While the control schema does
// not answer, the last View stays.
func (d *Directory) Run(ctx context.Context) error {
	wait.Every(ctx, pollInterval, func() {
		_ = d.fresh.Pass(ctx) // callers that need a fresh view report the outage
	})
	return nil
}

func (d *Directory) refresh(ctx context.Context) error {
	// Read first, so that the view holds at least this version's changes.
	version, err := d.store.Version(ctx)
	if old := d.Current(); err != nil || (old != nil && old.Version == version) {
		return err
	}
	if err := d.store.ReloadMap(ctx); err != nil {
		return err
	}
	view, err := loadView(ctx, d.store, version)
	if err != nil {
		return err
	}
	d.view.Store(view)
	return nil
}
