package dashboard

import (
	"context"
	"net/http"

	"github.com/cloudwego/hertz/pkg/route"

	"github.com/hopline/hopline/services/internal/problem"
)

const home = "/-/links"

type entry struct {
	method, path string
	handler      handler
	options      option
}

const get, post = http.MethodGet, http.MethodPost

// siteMap lists every address below /-/.
func (d *Dashboard) siteMap() []entry {
	routes := []entry{
		{get, "", goHome, public},
		{get, "setup", d.setupPage, public},
		{post, "setup", d.setup, public},
		{get, "sign-in", d.signInPage, public},
		{post, "sign-in", d.signIn, public},
		{post, "sign-out", d.signOut, public},
		{get, "register", d.registerPage, public},
		{post, "register", d.register, public},
		{get, "invite", d.invitePage, public},
		{post, "invite", d.join, public},
		{post, "invite/accept", d.acceptInvitation, personal},

		{get, "links", d.linksPage, 0},
		{post, "links", d.createLink, 0},
		{get, "links/new", d.newLinkPage, 0},
		{get, "links/edit", d.editLinkPage, 0},
		{post, "links/edit", d.updateLink, 0},
		{post, "links/change", d.changeLinks, 0},
		{get, "links/history", d.historyPage, 0},
		{get, "links/revert", d.revertDialog, 0},
		{post, "links/revert", d.revertLink, 0},
		{post, "links/url", typedURL, 0},
		{get, "links/share", d.shareDialog, 0},
		{get, "links/qr", d.qrCode, 0},
		{get, "links/export", d.exportLinks, long},

		{get, "groups", d.groupsPage, 0},
		{post, "groups", d.createGroup, 0},
		{get, "groups/find", d.findGroup, 0},
		{post, "groups/:id", d.updateGroup, 0},
		{post, "groups/:id/delete", d.deleteGroup, 0},
		{get, "tags", d.tagsPage, 0},
		{get, "tags/options", d.tagOptions, 0},
		{get, "tags/find", d.findTag, 0},
		{post, "tags", d.renameTag, long},

		{get, "analytics", d.analyticsPage, 0},
		{get, "analytics/report.csv", d.exportReport, 0},
		{get, "analytics/clicks", d.clicksPage, 0},
		{get, "analytics/clicks.csv", d.exportClicks, long},
		{get, "analytics/live", d.liveClicks, long},
		{get, "analytics/conversions", d.conversionsPage, 0},
		{post, "analytics/conversions", d.recordConversion, 0},
		{post, "analytics/conversions/:id/delete", d.deleteConversion, 0},

		{post, "campaigns/:id/delete", d.deleteCampaign, long},
		{post, "imports/:id/run", d.importForReal, long},

		{get, "settings", d.workspacePage, 0},
		{post, "settings", d.updateWorkspace, 0},
		{get, "settings/members", d.membersPage, 0},
		{post, "settings/members/:id/role", d.setRole, 0},
		{post, "settings/members/:id/remove", d.removeMember, 0},
		{post, "settings/invitations", d.invite, 0},
		{post, "settings/invitations/:id/revoke", d.revokeInvitation, 0},
		{get, "settings/keys", d.keysPage, 0},
		{post, "settings/keys", d.createKey, 0},
		{post, "settings/keys/:id/revoke", d.revokeKey, 0},
		{get, "settings/domains", d.domainsPage, 0},
		{post, "settings/domains", d.createDomain, 0},
		{post, "settings/domains/update", d.updateDomain, 0},
		{get, "settings/domains/show", d.domainPage, 0},
		{post, "settings/domains/files", d.putDomainFile, upload},
		{post, "settings/domains/files/delete", d.deleteDomainFile, 0},
		{get, "settings/audit", d.auditPage, 0},

		{get, "account", d.accountPage, personal},
		{post, "account/password", d.changePassword, personal},
		{post, "account/sessions/:id/revoke", d.revokeSession, personal},
		{post, "workspaces", d.createWorkspace, personal},
		{post, "workspaces/:id/open", d.openWorkspace, personal},

		{get, "admin", d.statusPage, personal},
		{get, "admin/accounts", d.accountsPage, personal},
		{post, "admin/accounts/:id", d.updateAccount, personal},
		{post, "admin/workspaces/:id/owner", d.setOwner, personal},
		{get, "admin/bans", d.bansPage, personal},
		{post, "admin/bans", d.createBan, personal},
		{post, "admin/bans/:id/lift", d.liftBan, personal},
		{get, "admin/blocked", d.blockedPage, personal},
		{post, "admin/blocked", d.blockHost, personal},
		{post, "admin/blocked/lift", d.unblockHost, personal},
		{post, "admin/blocked/link", d.blockLink, personal},
		{get, "admin/audit", d.installationAuditPage, personal},

		{get, "api", d.referencePage, personal},
	}
	routes = append(routes, d.webhookRoutes()...)
	routes = append(routes, d.securityRoutes()...)
	routes = append(routes, d.scannerRoutes()...)
	routes = append(routes, d.recipientRoutes()...)
	routes = append(routes, d.resultsRoutes()...)
	for _, jobs := range d.jobSections() {
		routes = append(routes,
			entry{get, jobs.path, jobs.listPage, 0},
			entry{post, jobs.path, jobs.start, long | upload},
			entry{get, jobs.path + "/new", jobs.uploadPage, 0},
			entry{post, jobs.path + "/preview", jobs.preview, long | upload},
			entry{get, jobs.path + "/:id", jobs.jobPage, 0},
			entry{get, jobs.path + "/:id/rows", jobs.rows, 0},
			entry{get, jobs.path + "/:id/sheet", jobs.sheet, long},
			entry{post, jobs.path + "/:id/cancel", jobs.cancel, 0},
			entry{post, jobs.path + "/:id/resume", jobs.resume, 0},
		)
	}
	return append(routes, d.fixRoutes()...)
}

// Mount adds the dashboard to a server.
func (d *Dashboard) Mount(engine *route.Engine) {
	for _, e := range d.siteMap() {
		engine.Handle(e.method, "/-/"+e.path, d.serve(e.handler, e.options))
		if e.method == get && e.options&long == 0 {
			engine.HEAD("/-/"+e.path, d.serve(e.handler, e.options))
		}
	}
	engine.GET("/-", d.serve(goHome, public))
	engine.GET("/-/static/:version/:name", d.assets.serve)
	engine.Any("/-/*rest", d.serve(func(context.Context, *request) error { return noSuchPage() }, public))
}

func goHome(_ context.Context, r *request) error { return r.goTo(home, "") }

func noSuchPage() error {
	return problem.New(problem.NotFound, "no_such_page", "there is no page at this address")
}
