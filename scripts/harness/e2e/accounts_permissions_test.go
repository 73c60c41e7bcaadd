package e2e

import (
	"cmp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/scripts/harness/rig"
)

// accountsRule is what each caller gets from a route. Unless the route is public,
// nobody, a revoked key and a share's visitor get 401, and an outsider who names the
// workspace gets 404. A workspace's key is refused where its role or a key would be.
type accountsRule struct {
	outsider int // the owner of another workspace
	viewer   int // a viewer of the workspace
	readOnly int // a read-only key of its owner
	editor   int // an editor of the workspace
	key      int // a read-write key of its owner
}

// accountsAllowed stands for any status but 401, 403, 404 and those from 500.
const accountsAllowed = 0

var (
	// The route names something of the workspace.
	accountsReadsIt   = accountsRule{outsider: 404}
	accountsChangesIt = accountsRule{outsider: 404, viewer: 403, readOnly: 403}
	accountsOwnsIt    = accountsRule{outsider: 404, viewer: 403, readOnly: 403, editor: 403}
	accountsGrantsIt  = accountsRule{404, 403, 403, 403, 403}
	// The route works on whichever workspace the caller is in.
	accountsReadsOwn   = accountsRule{}
	accountsChangesOwn = accountsRule{viewer: 403, readOnly: 403}
	accountsOwnsOwn    = accountsRule{viewer: 403, readOnly: 403, editor: 403}
	accountsGrantsOwn  = accountsRule{accountsAllowed, 403, 403, 403, 403}
	accountsPersonal   = accountsRule{readOnly: 403, key: 403}
	accountsAdminOnly  = accountsRule{403, 403, 403, 403, 403}
	accountsPublic     = accountsRule{-1, -1, -1, -1, -1}
)

type accountsRow struct {
	route, input string
	rule         accountsRule
}

// accountsTable has every REST route and every RPC. In a query or body, $name
// stands for something of the workspace. Rows that remove something come after
// those that need it.
var accountsTable = []accountsRow{
	{"GET /api/v1/openapi.yaml", "", accountsPublic},
	{"GET /api/v1/captcha", "", accountsPublic},
	{"GET /api/v1/register/check", "?name=ada", accountsPublic},
	{"POST /api/v1/register", `{"name": "ada", "password": "0123456789"}`, accountsPublic},
	{"POST /api/v1/setup", `{"token": "1-2", "name": "ada", "password": "0123456789"}`, accountsPublic},
	{"POST /api/v1/join", `{"token": "none", "name": "ada", "password": "0123456789"}`, accountsPublic},
	{"POST /api/v1/session", `{"name": "admin", "password": ""}`, accountsPublic},
	{"POST /api/v1/password-resets", `{"name": "ada@example.com"}`, accountsPublic},
	{"POST /api/v1/password-resets/use", `{"token": "none", "new_password": "0123456789"}`, accountsPublic},

	{"POST /api/shorten", `{"long_url": "https://example.com/"}`, accountsChangesOwn},
	{"POST /api/v1/links", `{"url": "https://example.com/"}`, accountsChangesOwn},
	{"POST /api/v1/links", `{"url": "https://example.com/", "group": "$group"}`, accountsRule{422, 403, 403, accountsAllowed, accountsAllowed}},
	{"POST /api/v1/links", `{"url": "https://example.com/", "domain": "$domain"}`, accountsRule{422, 403, 403, accountsAllowed, accountsAllowed}},
	{"POST /api/v1/links/batch", `{"links": [{"url": "https://example.com/"}]}`, accountsChangesOwn},
	{"GET /api/v1/links", "", accountsReadsOwn},
	{"GET /api/v1/links", "?group=$group", accountsReadsIt},
	{"GET /api/v1/links/{code}", "", accountsReadsIt},
	{"GET /api/v1/links/{code}/history", "", accountsReadsIt},
	{"GET /api/v1/links/{code}/qr", "", accountsReadsIt},
	{"PATCH /api/v1/links/{code}", `{"title": "changed"}`, accountsChangesIt},
	{"POST /api/v1/links/{code}/revert", `{"version": 1}`, accountsChangesIt},
	{"POST /api/v1/links/{code}/block", "", accountsAdminOnly},
	{"POST /api/v1/links/{code}/unblock", "", accountsAdminOnly},
	{"GET /api/v1/tags", "", accountsReadsOwn},
	{"GET /api/v1/tags", "?group=$group", accountsReadsIt},
	{"PATCH /api/v1/tags", `?tag=confidential {"name": "renamed"}`, accountsChangesOwn},
	{"DELETE /api/v1/tags", "?tag=confidential", accountsChangesOwn},
	{"POST /api/v1/groups", `{"name": "new"}`, accountsChangesOwn},
	{"GET /api/v1/groups", "", accountsReadsOwn},
	{"GET /api/v1/groups/{id}", "", accountsReadsIt},
	{"PATCH /api/v1/groups/{id}", `{"name": "changed"}`, accountsChangesIt},

	{"RPC CreateLink", `{"url": "https://example.com/"}`, accountsChangesOwn},
	{"RPC CreateLink", `{"url": "https://example.com/", "group": "$group"}`, accountsRule{422, 403, 403, accountsAllowed, accountsAllowed}},
	{"RPC BatchCreateLinks", `{"links": [{"url": "https://example.com/"}]}`, accountsChangesOwn},
	{"RPC BundleCreateLinks", `{"calls": [{"link": {"url": "https://example.com/"}}]}`, accountsChangesOwn},
	{"RPC GetLink", `{"code": "$link"}`, accountsReadsIt},
	{"RPC UpdateLink", `{"code": "$link", "title": "again", "update_mask": "title"}`, accountsChangesIt},
	{"RPC DeleteLink", `{"code": "$link"}`, accountsChangesIt},
	{"RPC ChangeLink", `{"code": "$link", "action": "restore"}`, accountsChangesIt},
	{"RPC ChangeLink", `{"code": "$link", "action": "unblock"}`, accountsAdminOnly},
	{"RPC RenameTag", `{"tag": "confidential", "name": "renamed"}`, accountsChangesOwn},
	{"RPC CreateGroup", `{"name": "newer"}`, accountsChangesOwn},
	{"RPC ListGroups", `{}`, accountsReadsOwn},
	{"RPC UpdateGroup", `{"id": "$group", "name": "again"}`, accountsChangesIt},

	{"POST /api/v1/conversions", `{"code": "$link", "external_id": "A"}`, accountsChangesIt},
	{"GET /api/v1/conversions", "", accountsReadsOwn},
	{"GET /api/v1/conversions", "?code=$link", accountsReadsIt},
	{"GET /api/v1/conversions", "?group=$group", accountsReadsIt},
	{"DELETE /api/v1/conversions/{id}", "", accountsChangesIt},
	{"RPC CreateConversion", `{"code": "$link", "external_id": "B"}`, accountsChangesIt},
	{"RPC ListConversions", `{"code": "$link"}`, accountsReadsIt},
	{"RPC DeleteConversion", `{"id": "$refund"}`, accountsChangesIt},

	{"GET /api/v1/links/{code}/stats", "", accountsReadsIt},
	{"GET /api/v1/links/{code}/clicks", "", accountsReadsIt},
	{"GET /api/v1/links/{code}/stats.csv", "", accountsReadsIt},
	{"GET /api/v1/links/{code}/clicks.csv", "", accountsReadsIt},
	{"GET /api/v1/links/{code}/clicks/live", "", accountsReadsIt},
	{"GET /api/v1/groups/{id}/stats", "", accountsReadsIt},
	{"GET /api/v1/groups/{id}/top-links", "", accountsReadsIt},
	{"GET /api/v1/groups/{id}/clicks", "", accountsReadsIt},
	{"GET /api/v1/groups/{id}/stats.csv", "", accountsReadsIt},
	{"GET /api/v1/groups/{id}/clicks.csv", "", accountsReadsIt},
	{"GET /api/v1/groups/{id}/clicks/live", "", accountsReadsIt},
	{"GET /api/v1/workspace/stats", "", accountsReadsOwn},
	{"GET /api/v1/workspace/top-links", "", accountsReadsOwn},
	{"GET /api/v1/workspace/clicks", "", accountsReadsOwn},
	{"GET /api/v1/workspace/stats.csv", "", accountsReadsOwn},
	{"GET /api/v1/workspace/clicks.csv", "", accountsReadsOwn},
	{"GET /api/v1/workspace/clicks/live", "", accountsReadsOwn},

	{"GET /api/v1/groups/{id}/rewrites", "", accountsReadsIt},
	{"GET /api/v1/groups/{id}/rewrites/{rewrite}", "", accountsReadsIt},
	{"POST /api/v1/groups/{id}/rewrites/{rewrite}/undo", "", accountsChangesIt},
	{"POST /api/v1/groups/{id}/rewrites", `{"find": "example.com", "replace": "example.org"}`, accountsChangesIt},
	{"POST /api/v1/campaigns", accountsFile, accountsChangesOwn},
	{"POST /api/v1/campaigns/preview", accountsFile, accountsChangesOwn},
	{"GET /api/v1/campaigns", "", accountsReadsOwn},
	{"GET /api/v1/campaigns/{id}", "", accountsReadsIt},
	{"GET /api/v1/campaigns/{id}/sheet", "", accountsChangesIt},
	{"POST /api/v1/recipients/search", `{"value": "ada@example.com"}`, accountsChangesOwn},
	{"POST /api/v1/recipients/download", `{"value": "ada@example.com"}`, accountsChangesOwn},
	{"POST /api/v1/recipients/erase", `{"value": "ada@example.com"}`, accountsChangesOwn},
	{"GET /api/v1/campaigns/{id}/reach", "", accountsReadsIt},
	{"GET /api/v1/campaigns/{id}/results", "?by=link", accountsReadsIt},
	{"GET /api/v1/campaigns/{id}/results", "?by=column:A", accountsChangesIt},
	{"POST /api/v1/campaigns/{id}/follow-ups", `{"who": "not_clicked"}`, accountsChangesIt},
	{"POST /api/v1/campaigns/{id}/conversions", accountsFile, accountsChangesIt},
	{"GET /api/v1/campaigns/{id}/ab-test", "", accountsReadsIt},
	{"POST /api/v1/campaigns/{id}/winner", `{"variant": "A"}`, accountsChangesIt},
	{"DELETE /api/v1/campaigns/{id}/winner", "", accountsChangesIt},
	{"GET /api/v1/links/{code}/ab-test", "", accountsReadsIt},
	{"POST /api/v1/links/{code}/winner", `{"variant": "1"}`, accountsChangesIt},
	{"DELETE /api/v1/links/{code}/winner", "", accountsChangesIt},
	{"GET /api/v1/shares", "", accountsReadsOwn},
	{"POST /api/v1/shares", `{"campaign": "$campaign"}`, accountsChangesIt},
	{"POST /api/v1/shares", `{"group": "$group"}`, accountsChangesIt},
	{"POST /api/v1/shares", `{"code": "$link"}`, accountsChangesIt},
	{"DELETE /api/v1/shares/{id}", "", accountsChangesIt},
	{"POST /api/v1/campaigns/{id}/cancel", "", accountsChangesIt},
	{"POST /api/v1/campaigns/{id}/resume", "", accountsChangesIt},
	{"POST /api/v1/imports", accountsFile, accountsChangesOwn},
	{"POST /api/v1/imports/preview", accountsFile, accountsChangesOwn},
	{"GET /api/v1/imports", "", accountsReadsOwn},
	{"GET /api/v1/imports/{id}", "", accountsReadsIt},
	{"GET /api/v1/imports/{id}/sheet", "", accountsReadsIt},
	{"POST /api/v1/imports/{id}/cancel", "", accountsChangesIt},
	{"POST /api/v1/imports/{id}/resume", "", accountsChangesIt},
	{"POST /api/v1/imports/{id}/run", "", accountsChangesIt},
	{"GET /api/v1/campaigns/{id}/rows", "", accountsChangesIt},
	{"GET /api/v1/campaigns/{id}/rewrites", "", accountsReadsIt},
	{"GET /api/v1/campaigns/{id}/rewrites/{rewrite}", "", accountsReadsIt},
	{"POST /api/v1/campaigns/{id}/rewrites/{rewrite}/undo", "", accountsChangesIt},
	{"POST /api/v1/campaigns/{id}/rewrites", `{"find": "example.com", "replace": "example.org"}`, accountsChangesIt},
	{"GET /api/v1/imports/{id}/rows", "", accountsReadsIt},
	{"GET /api/v1/imports/{id}/rewrites", "", accountsReadsIt},
	{"GET /api/v1/imports/{id}/rewrites/{rewrite}", "", accountsReadsIt},
	{"POST /api/v1/imports/{id}/rewrites/{rewrite}/undo", "", accountsChangesIt},
	{"POST /api/v1/imports/{id}/rewrites", `{"find": "example.com", "replace": "example.org"}`, accountsChangesIt},
	{"POST /api/v1/campaigns/{id}/erase", "", accountsChangesIt},
	{"DELETE /api/v1/campaigns/{id}", "", accountsChangesIt},
	{"GET /api/v1/export", "", accountsReadsOwn},
	{"GET /api/v1/export", "?group=$group", accountsReadsIt},

	{"DELETE /api/v1/links/{code}", "", accountsChangesIt},
	{"POST /api/v1/links/{code}/restore", "", accountsChangesIt},
	{"POST /api/v1/links/{code}/purge", "", accountsChangesIt},
	{"DELETE /api/v1/groups/{id}", "", accountsChangesIt},
	{"RPC DeleteGroup", `{"id": "$spare"}`, accountsChangesIt},

	{"GET /api/v1/events", "", accountsReadsOwn},
	{"GET /api/v1/webhooks", "", accountsOwnsOwn},
	{"POST /api/v1/webhooks", `{"url": "$receiver", "types": ["conversion.deleted"]}`, accountsOwnsOwn},
	{"GET /api/v1/webhooks/{id}", "", accountsOwnsIt},
	{"POST /api/v1/webhooks/{id}/test", "", accountsOwnsIt},
	{"POST /api/v1/webhooks/{id}/rotate", "", accountsOwnsIt},
	{"POST /api/v1/webhooks/{id}/replay", `{"since": "$now"}`, accountsOwnsIt},
	{"DELETE /api/v1/webhooks/{id}", "", accountsOwnsIt},

	{"GET /api/v1/domains", "", accountsReadsOwn},
	{"POST /api/v1/domains", `{"host": "www.$domain"}`, accountsAdminOnly},
	{"GET /api/v1/domains/{host}", "", accountsReadsIt},
	{"GET /api/v1/domains/{host}/certificate", "", accountsReadsIt},
	{"PUT /api/v1/domains/{host}/files/{path}", "proof", accountsOwnsIt},
	{"GET /api/v1/domains/{host}/files", "", accountsReadsIt},
	{"DELETE /api/v1/domains/{host}/files/{path}", "", accountsOwnsIt},
	{"PATCH /api/v1/domains/{host}", `{"root_url": "https://example.com/"}`, accountsOwnsIt},
	{"GET /api/v1/workspaces", "", accountsReadsOwn},
	{"POST /api/v1/workspaces", `{"name": "new"}`, accountsAdminOnly},
	{"GET /api/v1/workspace/scanners", "", accountsReadsOwn},
	{"PATCH /api/v1/workspace/scanners", `{"detect": true}`, accountsOwnsOwn},
	{"POST /api/v1/overrules", `{"network": "Example", "people": false}`, accountsChangesOwn},
	{"GET /api/v1/workspace", "", accountsReadsOwn},
	{"PATCH /api/v1/workspace", `{"name": "changed"}`, accountsOwnsOwn},
	{"GET /api/v1/members", "", accountsReadsOwn},
	{"PATCH /api/v1/members/{id}", `{"role": "owner"}`, accountsGrantsIt},
	{"DELETE /api/v1/members/{id}", "", accountsGrantsIt},
	{"GET /api/v1/invitations", "", accountsGrantsOwn},
	{"POST /api/v1/invitations", `{"role": "viewer"}`, accountsGrantsOwn},
	{"DELETE /api/v1/invitations/{id}", "", accountsGrantsIt},
	{"GET /api/v1/audit", "", accountsRule{accountsAllowed, 403, accountsAllowed, 403, accountsAllowed}},
	{"GET /api/v1/keys", "", accountsPersonal},
	{"POST /api/v1/keys", `{"name": "writes"}`, accountsRule{accountsAllowed, 403, 403, accountsAllowed, 403}},
	{"POST /api/v1/keys", `{"name": "reads", "read_only": true}`, accountsPersonal},
	{"POST /api/v1/keys", `{"name": "administers", "admin": true}`, accountsAdminOnly},
	{"POST /api/v1/keys", `{"name": "stays", "read_only": true, "workspace_key": true}`, accountsGrantsOwn},
	{"DELETE /api/v1/keys/{id}", "", accountsRule{404, 404, 403, 404, 403}},

	{"GET /api/v1/admin/accounts", "", accountsAdminOnly},
	{"PATCH /api/v1/admin/accounts/{id}", `{"disabled": true}`, accountsAdminOnly},
	{"POST /api/v1/admin/accounts/{id}/reset-link", "", accountsAdminOnly},
	{"DELETE /api/v1/admin/accounts/{id}/second-factor", "", accountsAdminOnly},
	{"DELETE /api/v1/admin/accounts/{id}", "", accountsAdminOnly},
	{"GET /api/v1/admin/workspaces", "", accountsAdminOnly},
	{"POST /api/v1/admin/workspaces/{id}/owner", `{"name": "admin"}`, accountsAdminOnly},
	{"GET /api/v1/admin/bans", "", accountsAdminOnly},
	{"POST /api/v1/admin/bans", `{"cidr": "$banned"}`, accountsAdminOnly},
	{"DELETE /api/v1/admin/bans/{id}", "", accountsAdminOnly},
	{"GET /api/v1/admin/blocked-hosts", "", accountsAdminOnly},
	{"POST /api/v1/admin/blocked-hosts", `{"host": "$domain"}`, accountsAdminOnly},
	{"DELETE /api/v1/admin/blocked-hosts/{host}", "", accountsAdminOnly},
	{"GET /api/v1/admin/blocked-links", "", accountsAdminOnly},
	{"GET /api/v1/admin/audit", "", accountsAdminOnly},
	{"GET /api/v1/admin/status", "", accountsAdminOnly},

	{"GET /api/v1/account", "", accountsReadsOwn},
	{"POST /api/v1/account/password", `{"current_password": "wrong", "new_password": "0123456789"}`, accountsPersonal},
	{"POST /api/v1/account/second-factor", `{}`, accountsPersonal},
	{"POST /api/v1/account/second-factor/confirm", `{}`, accountsPersonal},
	{"POST /api/v1/account/second-factor/recovery-codes", `{}`, accountsPersonal},
	{"POST /api/v1/account/second-factor/remove", `{}`, accountsPersonal},
	{"POST /api/v1/account/delete", `{}`, accountsPersonal},
	{"POST /api/v1/account/invitations", `{"token": "$token"}`, accountsPersonal},
	{"GET /api/v1/account/sessions", "", accountsPersonal},
	{"DELETE /api/v1/account/sessions/{id}", "", accountsRule{404, 404, 403, 404, 403}},
	{"DELETE /api/v1/session", "", accountsPersonal},
}

func TestThePermissionTableIsComplete(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromFile(rig.Path("idl/openapi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]accountsRule{}
	for _, row := range accountsTable {
		rules[row.route] = row.rule
	}
	check := func(route string, public bool) {
		if rule, ok := rules[route]; !ok {
			t.Errorf("accountsTable lacks %s", route)
		} else if (rule == accountsPublic) != public {
			t.Errorf("accountsTable and the description disagree on whether %s is public", route)
		}
	}
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			check(method+" "+path, operation.Security != nil && len(*operation.Security) == 0)
		}
	}
	methods := hoplinev1.File_link_proto.Services().ByName("LinkService").Methods()
	for i := range methods.Len() {
		check("RPC "+string(methods.Get(i).Name()), false)
	}
	wantEveryPeerRoute(t)
}

// TestPermissions gives each caller who may change things a workspace of their own
// to do it in. The rules are the same code in both modes, so a cluster is only
// walked once, for what passes between its processes.
func TestPermissions(t *testing.T) {
	t.Parallel()
	walk := func(name string, mode rig.Mode, steps func(*accountsWorld)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps(newAccountsWorld(t, rig.Shared(t, mode)))
		})
	}
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		walk("api/"+string(mode), mode, func(w *accountsWorld) {
			w.wantPeerRules()
			w.wantRules(accountsTable)
		})
	}
	walk("pages/single", rig.Single, func(w *accountsWorld) {
		w.addPeerLinks()
		w.wantRules(pagesTable)
	})
	for name, table := range map[string][]accountsRow{"api": accountsTable, "pages": pagesTable} {
		for i, writer := range []string{"editor", "key", "workspace key"} {
			walk(name+"/"+writer, rig.Single, func(w *accountsWorld) {
				if name == "pages" {
					w.addPeerLinks()
				}
				for _, row := range table {
					if row.rule != accountsPublic {
						w.want(row.route, row.input, w.writers()[i], row.rule.ofWriters()[i])
					}
				}
			})
		}
	}
}

func (w *accountsWorld) writers() [3]accountsCaller {
	return [3]accountsCaller{w.editor, w.key, w.workspaceKey}
}

// ofWriters is in the order of writers.
func (r accountsRule) ofWriters() [3]int { return [3]int{r.editor, r.key, cmp.Or(r.key, r.editor)} }

// wantRules takes all who may change nothing through a table, and then the owner.
func (w *accountsWorld) wantRules(table []accountsRow) {
	for _, row := range table {
		if row.rule == accountsPublic {
			w.wantNothingGained(row.route, row.input)
			continue
		}
		shop, intruder := 403, 404
		if strings.Contains(row.route, " /api/v1/conversions") || strings.Contains(row.route, "Conversion") {
			shop = accountsAllowed
		}
		if pagesOfAPerson.MatchString(row.route) {
			intruder = row.rule.outsider
		}
		// The owner needs the conversions that the shop could delete.
		if shop != accountsAllowed || !strings.Contains(strings.ToLower(row.route), "delete") {
			w.want(row.route, row.input, w.shop, shop)
		}
		w.want(row.route, row.input, w.nobody, 401)
		w.want(row.route, row.input, w.revoked, 401)
		w.want(row.route, row.input, w.visitor, 401)
		w.want(row.route, row.input, w.intruder, intruder)
		w.want(row.route, row.input, w.outsider, row.rule.outsider)
		w.want(row.route, row.input, w.viewer, row.rule.viewer)
		w.want(row.route, row.input, w.readOnly, row.rule.readOnly)
		w.want(row.route, row.input, w.workspaceReader, cmp.Or(row.rule.readOnly, row.rule.viewer))
	}

	if link := w.in.API(w.t).Get(rig.LinkPath(w.things["link"]), accountsIn(w.workspace)).Want(200); link.JSON()["version"] != w.version {
		w.t.Errorf("the link was changed: %v", link)
	}
	// This shows that the refusals above were not those of a wrong path or body.
	for _, row := range table {
		switch row.rule {
		case accountsPublic:
		case accountsAdminOnly:
			w.want(row.route, row.input, w.owner, 403)
			w.want(row.route, row.input, w.admin, accountsAllowed)
		default:
			w.want(row.route, row.input, w.owner, accountsAllowed)
		}
	}
}
