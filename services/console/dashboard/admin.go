package dashboard

import (
	"context"
	"net/url"
	"strings"

	"github.com/hopline/hopline/services/console/accounts"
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

func (d *Dashboard) accountsPage(ctx context.Context, r *request) error {
	return renderList(ctx, d, r, "admin/accounts", func(ctx context.Context, actor account.Actor, cursor string, size int) (paging.Page[account.Account], error) {
		return d.cfg.Accounts.Accounts(ctx, actor, r.text("q"), cursor, size)
	})
}

func (d *Dashboard) updateAccount(ctx context.Context, r *request) error {
	_, err := d.cfg.Accounts.UpdateAccount(ctx, r.actor, r.id(), accounts.AccountPatch{Admin: r.choice("admin"), Disabled: r.choice("disabled")})
	return r.done(err, r.T("Account updated"))
}

func (d *Dashboard) bansPage(ctx context.Context, r *request) error {
	return renderList(ctx, d, r, "admin/bans", d.cfg.Accounts.Bans)
}

func (d *Dashboard) createBan(ctx context.Context, r *request) error {
	expires, err := r.deadline("hours")
	if err == nil {
		_, err = d.cfg.Accounts.CreateBan(ctx, r.actor, r.text("cidr"), r.text("reason"), expires)
	}
	return r.done(err, r.T("Address banned"))
}

func (d *Dashboard) liftBan(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.DeleteBan(ctx, r.actor, r.id()), r.T("Ban lifted"))
}

func (d *Dashboard) blockedPage(ctx context.Context, r *request) error {
	return renderList(ctx, d, r, "admin/blocked", d.cfg.Accounts.BlockedHosts)
}

func (d *Dashboard) blockHost(ctx context.Context, r *request) error {
	_, err := d.cfg.Accounts.BlockHost(ctx, r.actor, r.typedHost(), r.text("reason"))
	return r.done(err, r.T("Host blocked"))
}

func (d *Dashboard) unblockHost(ctx context.Context, r *request) error {
	return r.done(d.cfg.Accounts.UnblockHost(ctx, r.actor, r.text("host")), r.T("Host unblocked"))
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
	return renderList(ctx, d, r, "admin/audit", d.cfg.Accounts.InstallationAudit)
}
