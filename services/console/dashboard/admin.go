package dashboard

import (
	"context"
	"net/url"
	"strings"

	"github.com/hopline/hopline/services/console/admin"
	"github.com/hopline/hopline/services/console/admin/status"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

type statusPage struct {
	frame
	*status.Overview
}

func (p *statusPage) Rankings() [][]ranking {
	var hot, layers []rank
	var requests int64
	for _, l := range p.HotLinks {
		hot, requests = append(hot, rank{Label: l.Host + "/" + l.Code, Value: l.Requests}), requests+l.Requests
	}
	for _, layer := range status.Layers {
		if n := p.Total.Lookups[layer]; n > 0 {
			layers = append(layers, rank{Label: p.r.Term("layer", layer), Value: n})
		}
	}
	lists := [][]ranking{
		{newRanking("hot", p.r.T("Hot links, last minute"), requests, hot)},
		{newRanking("layers", p.r.T("What answered"), p.Total.AllLookups(), layers)},
	}
	lists[0][0].Empty, lists[1][0].Empty = p.r.T("No link was opened in the last minute."), p.r.T("No link has been opened since the start.")
	return lists
}

func (d *Dashboard) statusPage(ctx context.Context, r *request) error {
	overview, err := d.cfg.Status.Overview(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "admin/status", &statusPage{Overview: overview})
}

type accountsPage struct {
	listPage[account.Account]
	Ownerless []link.Workspace
	Passwords bool
}

// IsFirst reports whether a is the first administrator.
func (*accountsPage) IsFirst(a account.Account) bool { return a.ID == account.FirstID }

func (d *Dashboard) accountsPage(ctx context.Context, r *request) (err error) {
	page := &accountsPage{Passwords: !d.cfg.Accounts.Policy().NoPasswords}
	if page.Page, err = d.cfg.Admin.Accounts(ctx, r.actor, r.text("q"), r.text("cursor"), pageSize); err != nil {
		return err
	}
	ownerless, err := d.cfg.Admin.Workspaces(ctx, r.actor, true, "", paging.MaxSize)
	if err != nil {
		return err
	}
	page.Ownerless = numberNamesakes(ownerless.Items, workspaceName)
	return d.render(ctx, r, "admin/accounts", page)
}

func (d *Dashboard) updateAccount(ctx context.Context, r *request) error {
	if r.checked("disabled") && !r.confirmed() {
		return d.askAbout(ctx, r, r.T("Disable"), func(name string) string {
			return r.T("Disable %s? They are signed out and their keys stop working. Their links stay.", name)
		})
	}
	_, err := d.cfg.Admin.UpdateAccount(ctx, r.actor, r.id(), admin.AccountPatch{Admin: r.choice("admin"), Disabled: r.choice("disabled")})
	return r.done(err, r.T("Account updated"))
}

func (d *Dashboard) deleteAccount(ctx context.Context, r *request) error {
	if !r.confirmed() {
		return d.askAbout(ctx, r, r.T("Delete"), func(name string) string {
			return r.T("Delete %s for good? Their own keys stop working. Their links, and workspaces' keys, stay.", name)
		})
	}
	return r.done(d.cfg.Accounts.DeleteAccount(ctx, r.actor, r.id()), r.T("Account deleted"))
}

// askAbout asks before an account is shut, and names the workspaces left without an owner.
func (d *Dashboard) askAbout(ctx context.Context, r *request, yes string, word func(name string) string) error {
	person, owned, err := d.cfg.Admin.Account(ctx, r.actor, r.id())
	if err != nil {
		return err
	}
	question := word(person.Name)
	if len(owned) == 0 {
		return r.ask(question, yes)
	}
	var names []string
	for _, workspace := range owned {
		names = append(names, workspace.Name)
	}
	return r.ask(question+" "+r.T("They are the only owner of %s, which nobody can manage until you choose a new one.", strings.Join(names, ", ")), yes)
}

func (d *Dashboard) setOwner(ctx context.Context, r *request) error {
	_, err := d.cfg.Admin.SetOwner(ctx, r.actor, r.id(), r.text("name"))
	return r.done(err, r.T("The workspace has a new owner"))
}

type bansPage struct{ listPage[account.Ban] }

// Reason words that of an automatic ban, which is stored in English.
func (p *bansPage) Reason(ban account.Ban) string {
	if ban.Automatic {
		return p.r.Term("ban_reason", ban.Reason)
	}
	return ban.Reason
}

func (d *Dashboard) bansPage(ctx context.Context, r *request) (err error) {
	page := &bansPage{}
	if page.Page, err = d.cfg.Admin.Bans(ctx, r.actor, r.text("cursor"), pageSize); err != nil {
		return err
	}
	return d.render(ctx, r, "admin/bans", page)
}

func (d *Dashboard) createBan(ctx context.Context, r *request) error {
	expires, err := r.deadline("hours")
	if err != nil {
		return err
	}
	if admin.BanCovers(r.text("cidr"), r.client.Address) && !r.confirmed() {
		return r.ask(r.T("This covers your own address, %s. Nobody there, you included, can then sign in or open links. Ban it anyway?", r.client.Address), r.T("Ban"))
	}
	_, err = d.cfg.Admin.CreateBan(ctx, r.actor, r.text("cidr"), r.text("reason"), expires)
	return r.done(err, r.T("Address banned"))
}

func (d *Dashboard) liftBan(ctx context.Context, r *request) error {
	return r.done(d.cfg.Admin.DeleteBan(ctx, r.actor, r.id()), r.T("Ban lifted"))
}

// blockedPage has two lists: hosts go on at "cursor", and links at "links".
type blockedPage struct {
	listPage[account.BlockedHost]
	Links paging.Page[link.BlockedLink]
}

func (p *blockedPage) LinkPager() (links pager) {
	if p.Param("links") != "" {
		links.First = p.With("links", "")
	}
	if p.Links.Next != "" {
		links.Next = p.With("links", p.Links.Next)
	}
	return links
}

func (d *Dashboard) blockedPage(ctx context.Context, r *request) (err error) {
	page := &blockedPage{}
	if page.Page, err = d.cfg.Admin.BlockedHosts(ctx, r.actor, r.text("cursor"), pageSize); err != nil {
		return err
	}
	if page.Links, err = d.cfg.Links.Blocked(r.allowPartial(ctx), r.actor, r.text("links"), pageSize); err != nil {
		return err
	}
	return d.render(ctx, r, "admin/blocked", page)
}

func (d *Dashboard) blockHost(ctx context.Context, r *request) error {
	host, port := link.SplitPort(r.typedHost())
	switch {
	case r.confirmed():
	case admin.IsPublicSuffix(host):
		return r.ask(r.T("Unrelated sites share the ending %s. Every link to any of them stops working, in every workspace. Block it anyway?", host), r.T("Block"))
	case port != "":
		return r.ask(r.T("This blocks %s on every port. Block it anyway?", host), r.T("Block"))
	}
	_, err := d.cfg.Admin.BlockHost(ctx, r.actor, r.typedHost(), r.text("reason"))
	return r.done(err, r.T("Host blocked"))
}

func (d *Dashboard) unblockHost(ctx context.Context, r *request) error {
	return r.done(d.cfg.Admin.UnblockHost(ctx, r.actor, r.text("host")), r.T("Host unblocked"))
}

// blockLink takes a whole short URL, as a report of abuse quotes it.
func (d *Dashboard) blockLink(ctx context.Context, r *request) error {
	if err := r.actor.RequireAdmin(); err != nil {
		return err
	}
	u, err := url.Parse("//" + bare(r.text("short_url")))
	if err != nil || len(u.Path) < 2 {
		return problem.Field("short_url", "invalid_url:short_link", "must be a whole short link, with its domain")
	}
	action, notice := link.Block, r.T("Link blocked")
	if r.checked("unblock") {
		action, notice = link.Unblock, r.T("Link unblocked")
	}
	_, err = d.cfg.Links.Change(ctx, r.actor, link.Ref{Domain: u.Hostname(), Code: strings.Trim(u.Path, "/")}, action, 0)
	return r.done(err, notice)
}

func (d *Dashboard) installationAuditPage(ctx context.Context, r *request) error {
	return d.renderAudit(ctx, r, "admin/audit", d.cfg.Accounts.InstallationAudit)
}
