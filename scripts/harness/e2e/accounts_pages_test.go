package e2e

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// pagesTable has every address of the dashboard, as accountsTable has the API's, with
// forms for bodies. The dashboard's TestEveryPageHasARule fails if one is missing.
var pagesTable = []accountsRow{
	{"GET /-/", "", accountsPublic},
	{"GET /-/setup", "", accountsPublic},
	{"POST /-/setup", "token=1-2&name=ada&password=0123456789", accountsPublic},
	{"GET /-/sign-in", "", accountsPublic},
	{"POST /-/sign-in", "name=admin", accountsPublic},
	{"GET /-/register", "", accountsPublic},
	{"POST /-/register", "name=ada&password=0123456789", accountsPublic},
	{"GET /-/invite", "?token=none", accountsPublic},
	{"POST /-/invite", "token=none&name=ada&password=0123456789", accountsPublic},
	{"GET /-/sso", "", accountsPublic},
	{"GET /-/sso/callback", "?state=none", accountsPublic},
	{"GET /-/forgot", "", accountsPublic},
	{"POST /-/forgot", "name=ada@example.com", accountsPublic},
	{"GET /-/reset", "?token=none", accountsPublic},
	{"POST /-/reset", "token=none&password=0123456789", accountsPublic},
	{"GET /-/shared/$report", "", accountsPublic},
	{"POST /-/shared/$report", "password=none", accountsPublic},
	{"POST /-/sign-out", "", accountsPublic},

	{"GET /-/links", "", accountsReadsOwn},
	{"GET /-/links", "?group=$group", accountsReadsIt},
	{"POST /-/links", "url=https://example.com/", accountsChangesOwn},
	{"GET /-/links/new", "", accountsChangesOwn},
	{"GET /-/links/edit", "?code=$link", accountsReadsIt},
	{"GET /-/links/edit", "?code=$personal", accountsChangesIt},
	{"POST /-/links/edit", "code=$link&was={}&url=https://example.com/edited", accountsChangesIt},
	{"GET /-/links/history", "?code=$link", accountsReadsIt},
	{"GET /-/links/history", "?code=$personal", accountsChangesIt},
	{"GET /-/links/revert", "?code=$link&version=1", accountsReadsIt},
	{"GET /-/links/revert", "?code=$personal&version=1", accountsChangesIt},
	{"POST /-/links/revert", "code=$link&version=1", accountsChangesIt},
	{"POST /-/links/url", "url=example.com", accountsReadsOwn},
	{"GET /-/links/share", "?code=$link", accountsReadsIt},
	{"GET /-/links/share", "?code=$personal", accountsChangesIt},
	{"GET /-/links/qr", "?code=$link", accountsReadsIt},
	{"GET /-/links/export", "", accountsReadsOwn},
	{"GET /-/links/export", "?group=$group", accountsReadsIt},
	{"GET /-/links/ab-test", "?code=$link", accountsReadsIt},
	{"POST /-/links/winner", "code=$link&variant=1", accountsChangesIt},
	{"GET /-/groups", "", accountsReadsOwn},
	{"POST /-/groups", "name=new", accountsChangesOwn},
	{"GET /-/groups/find", "", accountsReadsOwn},
	{"POST /-/groups/{id}", "name=changed", accountsChangesIt},
	{"GET /-/tags", "", accountsReadsOwn},
	{"GET /-/tags/options", "", accountsReadsOwn},
	{"GET /-/tags/find", "", accountsReadsOwn},
	{"POST /-/tags", "from=confidential&name=renamed", accountsChangesOwn},

	{"GET /-/analytics", "", accountsReadsOwn},
	{"GET /-/analytics", "?code=$link", accountsReadsIt},
	{"GET /-/analytics", "?code=$personal", accountsChangesIt},
	{"GET /-/analytics", "?group=$group", accountsReadsIt},
	{"GET /-/analytics/report.csv", "", accountsReadsOwn},
	{"GET /-/analytics/report.csv", "?code=$link", accountsReadsIt},
	{"GET /-/analytics/clicks", "", accountsReadsOwn},
	{"GET /-/analytics/clicks", "?code=$link", accountsReadsIt},
	{"GET /-/analytics/clicks.csv", "", accountsReadsOwn},
	{"GET /-/analytics/clicks.csv", "?group=$group", accountsReadsIt},
	{"GET /-/analytics/live", "?code=$link", accountsReadsIt},
	{"GET /-/analytics/conversions", "", accountsReadsOwn},
	{"GET /-/analytics/conversions", "?code=$link", accountsReadsIt},
	{"POST /-/analytics/conversions", "code=$link&external_id=A", accountsChangesIt},
	{"POST /-/analytics/conversions/{id}/delete", "", accountsChangesIt},
	{"POST /-/overrules", "network=Example", accountsChangesOwn},

	{"GET /-/groups/{id}/fix", "", accountsReadsIt},
	{"POST /-/groups/{id}/fix/preview", "find=example.com&replace=example.org", accountsChangesIt},
	{"POST /-/groups/{id}/fix/undo", "rewrite=$rewrite", accountsChangesIt},
	{"POST /-/groups/{id}/fix", "find=example.com&replace=example.org", accountsChangesIt},

	{"GET /-/campaigns", "", accountsReadsOwn},
	{"GET /-/campaigns/new", "", accountsChangesOwn},
	{"POST /-/campaigns", accountsFile, accountsChangesOwn},
	{"POST /-/campaigns/preview", accountsFile, accountsChangesOwn},
	{"GET /-/campaigns/{id}", "", accountsReadsIt},
	{"GET /-/campaigns/{id}/rows", "", accountsChangesIt},
	{"GET /-/campaigns/{id}/sheet", "", accountsChangesIt},
	{"GET /-/campaigns/{id}/fix", "", accountsReadsIt},
	{"POST /-/campaigns/{id}/fix/preview", "find=example.com&replace=example.org", accountsChangesIt},
	{"POST /-/campaigns/{id}/fix/undo", "rewrite=${campaign-rewrite}", accountsChangesIt},
	{"POST /-/campaigns/{id}/fix", "find=example.com&replace=example.org", accountsChangesIt},
	{"POST /-/campaigns/{id}/cancel", "", accountsChangesIt},
	{"POST /-/campaigns/{id}/resume", "", accountsChangesIt},

	{"GET /-/imports", "", accountsReadsOwn},
	{"GET /-/imports/new", "", accountsChangesOwn},
	{"POST /-/imports", accountsFile, accountsChangesOwn},
	{"POST /-/imports/preview", accountsFile, accountsChangesOwn},
	{"GET /-/imports/{id}", "", accountsReadsIt},
	{"GET /-/imports/{id}/rows", "", accountsReadsIt},
	{"GET /-/imports/{id}/sheet", "", accountsReadsIt},
	{"GET /-/imports/{id}/fix", "", accountsReadsIt},
	{"POST /-/imports/{id}/fix/preview", "find=example.com&replace=example.org", accountsChangesIt},
	{"POST /-/imports/{id}/fix/undo", "rewrite=${import-rewrite}", accountsChangesIt},
	{"POST /-/imports/{id}/fix", "find=example.com&replace=example.org", accountsChangesIt},
	{"POST /-/imports/{id}/cancel", "", accountsChangesIt},
	{"POST /-/imports/{id}/resume", "", accountsChangesIt},
	{"POST /-/imports/{id}/run", "", accountsChangesIt},

	{"GET /-/campaigns/{id}/reach", "", accountsReadsIt},
	{"GET /-/campaigns/{id}/results", "?by=link", accountsReadsIt},
	{"GET /-/campaigns/{id}/results", "?by=column:A", accountsChangesIt},
	{"GET /-/campaigns/{id}/results/sheet", "?by=link", accountsReadsIt},
	{"GET /-/campaigns/{id}/results/sheet", "?by=column:A", accountsChangesIt},
	{"GET /-/campaigns/{id}/ab-test", "", accountsReadsIt},
	{"POST /-/campaigns/{id}/winner", "variant=A", accountsChangesIt},
	{"GET /-/campaigns/{id}/orders", "", accountsChangesIt},
	{"POST /-/campaigns/{id}/orders", accountsFile, accountsChangesIt},
	{"GET /-/campaigns/{id}/follow-up", "", accountsChangesIt},
	{"POST /-/campaigns/{id}/follow-up/preview", "who=not_clicked", accountsChangesIt},
	{"POST /-/campaigns/{id}/follow-up", "who=not_clicked", accountsChangesIt},
	{"GET /-/campaigns/person", "", accountsChangesOwn},
	{"POST /-/campaigns/person", "value=ada@example.com", accountsChangesOwn},
	{"POST /-/campaigns/person/download", "value=ada@example.com", accountsChangesOwn},
	{"POST /-/campaigns/person/erase", "value=ada@example.com", accountsChangesOwn},
	{"GET /-/settings/shares", "", accountsReadsOwn},
	{"GET /-/settings/shares/new", "?campaign=$campaign", accountsReadsIt},
	{"POST /-/settings/shares", "campaign=$campaign", accountsChangesIt},
	{"POST /-/settings/shares/{id}/end", "", accountsChangesIt},
	{"GET /-/campaigns/{id}/erase", "", accountsChangesIt},
	{"POST /-/campaigns/{id}/erase", "", accountsChangesIt},
	{"POST /-/campaigns/{id}/delete", "", accountsChangesIt},
	{"POST /-/links/change", "link=/$link&action=delete", accountsChangesIt},
	{"POST /-/groups/{id}/delete", "", accountsChangesIt},

	{"GET /-/settings", "", accountsReadsOwn},
	{"POST /-/settings", "name=changed", accountsOwnsOwn},
	{"POST /-/settings/recipients", "erase_after_days=0", accountsOwnsOwn},
	{"GET /-/settings/scanners", "", accountsReadsOwn},
	{"POST /-/settings/scanners", "detect=true", accountsOwnsOwn},
	{"GET /-/settings/webhooks", "", accountsOwnsOwn},
	{"POST /-/settings/webhooks", "url=$receiver&types=conversion.deleted", accountsOwnsOwn},
	{"POST /-/settings/webhooks/{id}/test", "", accountsOwnsIt},
	{"POST /-/settings/webhooks/{id}/replay", "since=2020-01-01T00:00", accountsOwnsIt},
	{"POST /-/settings/webhooks/{id}/rotate", "", accountsOwnsIt},
	{"POST /-/settings/webhooks/{id}/delete", "", accountsOwnsIt},
	{"GET /-/settings/domains", "", accountsReadsOwn},
	{"POST /-/settings/domains", "host=www.$domain", accountsAdminOnly},
	{"GET /-/settings/domains/show", "?host=$domain", accountsReadsIt},
	{"POST /-/settings/domains/update", "host=$domain&root_url=https://example.com/", accountsOwnsIt},
	{"POST /-/settings/domains/files", "?host=$domain " + accountsFile, accountsOwnsIt},
	{"POST /-/settings/domains/files/delete", "host=$domain&path=$file", accountsOwnsIt},
	{"GET /-/settings/members", "", accountsReadsOwn},
	{"POST /-/settings/members/{id}/role", "role=viewer", accountsGrantsIt},
	{"POST /-/settings/members/{id}/remove", "", accountsGrantsIt},
	{"POST /-/settings/invitations", "role=viewer", accountsGrantsOwn},
	{"POST /-/settings/invitations/{id}/revoke", "", accountsGrantsIt},
	{"GET /-/settings/keys", "", accountsPersonal},
	{"POST /-/settings/keys", "name=reads&access=read", accountsPersonal},
	{"POST /-/settings/keys", "name=stays&access=read&workspace_key=true", accountsGrantsOwn},
	{"POST /-/settings/keys", "name=administers&access=admin", accountsAdminOnly},
	{"POST /-/settings/keys/{id}/revoke", "", accountsRule{404, 404, 403, 404, 403}},
	{"GET /-/settings/audit", "", accountsRule{viewer: 403, editor: 403}},

	{"GET /-/admin", "", accountsAdminOnly},
	{"GET /-/admin/accounts", "", accountsAdminOnly},
	{"POST /-/admin/accounts/{id}", "disabled=true", accountsAdminOnly},
	{"POST /-/admin/accounts/{id}/reset-link", "", accountsAdminOnly},
	{"POST /-/admin/accounts/{id}/second-factor/remove", "", accountsAdminOnly},
	{"POST /-/admin/accounts/{id}/delete", "", accountsAdminOnly},
	{"POST /-/admin/workspaces/{id}/owner", "name=admin", accountsAdminOnly},
	{"GET /-/admin/bans", "", accountsAdminOnly},
	{"POST /-/admin/bans", "cidr=$banned", accountsAdminOnly},
	{"POST /-/admin/bans/{id}/lift", "", accountsAdminOnly},
	{"GET /-/admin/blocked", "", accountsAdminOnly},
	{"POST /-/admin/blocked", "host=$domain", accountsAdminOnly},
	{"POST /-/admin/blocked/lift", "host=$domain", accountsAdminOnly},
	{"POST /-/admin/blocked/link", "short_url=none", accountsAdminOnly},
	{"GET /-/admin/audit", "", accountsAdminOnly},

	{"GET /-/api", "", accountsReadsOwn},
	{"POST /-/workspaces", "name=new", accountsAdminOnly},
	{"POST /-/workspaces/{id}/open", "", accountsReadsOwn},
	{"GET /-/account", "", accountsPersonal},
	{"POST /-/account/password", "current_password=wrong&new_password=0123456789", accountsPersonal},
	{"POST /-/account/sso", "", accountsPersonal},
	{"POST /-/account/second-factor", "", accountsPersonal},
	{"POST /-/account/second-factor/confirm", "", accountsPersonal},
	{"POST /-/account/second-factor/recovery-codes", "", accountsPersonal},
	{"POST /-/account/address", "", accountsPersonal},
	{"POST /-/account/second-factor/remove", "", accountsPersonal},
	{"POST /-/account/delete", "", accountsPersonal},
	{"POST /-/invite/accept", "token=$token", accountsPersonal},
	{"POST /-/account/sessions/{id}/revoke", "", accountsRule{404, 404, 403, 404, 403}},
}

// pagesOfAPerson open even if the browser names a workspace that is not the person's.
var pagesOfAPerson = regexp.MustCompile(` /-/(account|admin|api|workspaces|invite)`)

// callPage opens a page as a browser does, and sends a form as its script does.
// Being sent to sign in counts as 401.
func (w *accountsWorld) callPage(method, path, form string, as accountsCaller) (int, string) {
	if strings.Contains(path, "/live?") {
		return w.streamStatus(path, as), ""
	}
	if path == "/-/sign-out" { // later rows need the sessions
		as = w.visitor
	}
	api := w.in.API(w.t).Unchecked().As(as.token)
	tweaks := []rig.Tweak{accountsIn(as.workspace)}
	switch as {
	case w.visitor, w.intruder, w.outsider, w.viewer, w.editor, w.owner:
		api, tweaks = api.As(""), append(tweaks, rig.Header("Cookie", "hopline_session="+as.token))
	}
	var body []byte
	if method == http.MethodPost {
		body = []byte(form + "&confirmed=true")
		tweaks = append(tweaks, rig.Header("Hopline-Script", "1"))
	}
	var answer *rig.Response
	if form == accountsFile {
		answer = api.Upload(path, w.things["file"], accountsSheet("https://example.com/"), nil, tweaks...)
	} else {
		answer = api.Do(method, path, body, append(tweaks, rig.Header("Content-Type", "application/x-www-form-urlencoded"))...)
	}
	if strings.HasPrefix(answer.Header.Get("Location"), "/-/sign-in") {
		return http.StatusUnauthorized, ""
	}
	return answer.Status, string(answer.Body)
}
