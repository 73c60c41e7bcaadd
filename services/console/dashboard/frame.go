package dashboard

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/dashboard/locale"
	"github.com/hopline/hopline/services/internal/account"
)

// frame is what every page shows around its own content. Each page's data
// embeds one, so its methods are at hand in the templates.
type frame struct {
	Actor      account.Actor
	Workspace  string
	Workspaces []account.Member
	Locales    locale.Set
	Theme      string // "light", "dark", or empty to follow the system
	Demo       bool
	Path       string

	r *request
}

// page is the data of a template.
type page interface{ setFrame(frame) }

func (f *frame) setFrame(to frame) { *f = to }

func (d *Dashboard) bareFrame(r *request) frame {
	f := frame{Actor: r.actor, Locales: d.locales, Demo: d.cfg.DemoSession != nil, Path: string(r.c.Path()), r: r}
	if theme := string(r.c.Cookie(themeCookie)); theme == "light" || theme == "dark" {
		f.Theme = theme
	}
	return f
}

func (d *Dashboard) fullFrame(ctx context.Context, r *request) (f frame, err error) {
	if f = d.bareFrame(r); !f.SignedIn() {
		return f, nil
	}
	f.Workspaces, err = d.cfg.Accounts.Workspaces(ctx, r.actor)
	for _, member := range f.Workspaces {
		if member.WorkspaceID == r.actor.WorkspaceID {
			f.Workspace = member.WorkspaceName
		}
	}
	f.Workspaces = numberNamesakes(f.Workspaces, membershipName)
	return f, err
}

func (f *frame) SignedIn() bool { return f.Actor.AccountID != 0 }
func (f *frame) CanEdit() bool  { return f.Actor.Role >= account.Editor }
func (f *frame) IsOwner() bool  { return f.Actor.Role >= account.Owner }
func (f *frame) Lang() string   { return f.r.Tag }
func (f *frame) Zone() string   { return f.r.zone.String() }

// SeesRecipients is false for a reader who gets only a campaign's totals.
func (f *frame) SeesRecipients() bool { return f.Actor.SeesRecipients() }

// Param returns a value of the page's query.
func (f *frame) Param(name string) string { return f.r.values.Get(name) }

// With returns the page's own address, from its first row, with some values changed.
func (f *frame) With(pairs ...string) string { return f.Carry(f.Path, pairs...) }

// Carry is With for another path.
func (f *frame) Carry(path string, pairs ...string) string {
	query := maps.Clone(f.r.values)
	query.Del("cursor")
	return addressWith(path, query, pairs...)
}

func (f *frame) at(ms int64) time.Time { return time.UnixMilli(ms).In(f.r.zone) }

// Date, Time and Ago write Unix milliseconds in the reader's language and zone.
func (f *frame) Date(ms int64) string { return f.r.Format("date", f.at(ms)) }
func (f *frame) Time(ms int64) string { return f.r.Format("minute", f.at(ms)) }
func (f *frame) Ago(ms int64) string  { return f.r.Ago(f.at(ms), time.Now()) }

// Past reports whether a time that is set has gone by.
func (f *frame) Past(ms int64) bool { return ms != 0 && ms <= time.Now().UnixMilli() }

// navItem is a link of the sidebar or of a row of tabs.
type navItem struct {
	Href, Icon, Label string
	Current           bool
}

// Nav returns an item of the sidebar, which is current on every page below it.
func (f *frame) Nav(href, icon, label string) navItem {
	return navItem{href, icon, label, strings.HasPrefix(f.Path, href)}
}

// Tab returns a tab, which is current on its own page only.
func (f *frame) Tab(href, label string) navItem {
	path, _, _ := strings.Cut(href, "?")
	return navItem{Href: href, Label: label, Current: f.Path == path}
}

// pager leads to the first and the next page of a list.
type pager struct{ First, Next string }

// Pager returns the pager of a list that goes on at a cursor.
func (f *frame) Pager(next string) (p pager) {
	if f.Param("cursor") != "" {
		p.First = f.With()
	}
	if next != "" {
		p.Next = f.With("cursor", next)
	}
	return p
}
