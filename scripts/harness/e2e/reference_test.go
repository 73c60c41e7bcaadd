package e2e

import (
	"bufio"
	"context"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var (
	shownExample    = regexp.MustCompile(`(?s)<details id="(\w+)">.*?<pre tabindex="0">(.*?)</pre>`)
	exampleVariable = regexp.MustCompile(`\$([A-Z_]+)`)
)

// TestEveryExampleOfTheReferenceRuns pastes each into a shell, as the page shows it.
func TestEveryExampleOfTheReferenceRuns(t *testing.T) {
	rig.Tool(t, "curl")
	in := rig.Start(t, rig.Single, rig.Flags("--open-registration", "--webhook-networks", "127.0.0.1", "--smtp", "smtp://"+rig.FreeAddr(t), "--mail-from", "links@example.com"))
	admin := in.API(t)
	workspace := admin.Get("/api/v1/workspace").Text("id")
	owner := accountsInvite(t, admin, workspace, "owner")
	_, key := owner.newKey(rig.JSON{})
	page, err := rig.TrySend("GET", in.Consoles[0].URL()+"/-/api", nil, owner.session)
	if err != nil || page.Status != 200 {
		t.Fatal(page, err)
	}
	examples := shownExample.FindAllStringSubmatch(string(page.Body), -1)
	if want := strings.Count(string(admin.Get("/api/v1/openapi.yaml").Body), "operationId:"); len(examples) != want {
		t.Fatalf("the page has %d examples for %d operations", len(examples), want)
	}
	for _, example := range examples {
		t.Run(example[1], func(t *testing.T) {
			r := &exampleReader{t: t, in: in, admin: in.API(t), workspace: workspace, person: owner, values: map[string]string{
				"HOPLINE_KEY": key, "HOPLINE_ADMIN_KEY": rig.AdminKey,
				"ACCOUNT_PASSWORD": accountsPassword, "CURRENT_PASSWORD": accountsPassword, "NEW_PASSWORD": "another good password",
			}}
			r.person.Client = r.admin.As("")
			r.prepare(example[1])
			r.run(html.UnescapeString(example[2]))
		})
	}
}

// exampleReader makes what one example asks its reader to have, so that no example
// depends on another.
type exampleReader struct {
	t         *testing.T
	in        *rig.Installation
	admin     *rig.Client
	workspace string
	person    accountsPerson // whose session is in cookies.txt
	values    map[string]string
}

// prepare brings about what an operation needs beyond the things that it names.
func (r *exampleReader) prepare(operation string) {
	switch operation {
	case "restoreLink", "purgeLink":
		r.admin.Delete(rig.LinkPath(r.value("LINK_CODE"))).Want(204)
	case "revertLink":
		r.admin.Patch(rig.LinkPath(r.value("LINK_CODE")), rig.JSON{"url": "https://example.org/"}).Want(200)
	case "unblockHost":
		r.admin.Post("/api/v1/admin/blocked-hosts", rig.JSON{"host": r.value("BLOCKED_HOST")}).Want(201)
	case "getLinkABTest", "chooseLinkWinner", "undoLinkWinner", "getCampaignABTest", "chooseCampaignWinner", "undoCampaignWinner", "deleteShare":
		r.prepareReport(operation)
	case "runImport":
		r.values["IMPORT_ID"] = finishedJob(r.t, r.admin, "/api/v1/imports?dry_run=true")
	case "createDomain":
		r.values["DOMAIN_HOST"] = rig.Unique("new") + ".example"
	case "signOut", "changePassword", "revokeSession", "deleteOwnAccount":
		r.person = accountsInvite(r.t, r.admin, r.workspace, "viewer")
	case "confirmSecondFactor":
		r.person = accountsInvite(r.t, r.admin, r.workspace, "viewer")
		r.values["APP_CODE"] = rig.AppCode(r.t, r.person.startSecondFactor(), 0)
	case "renewRecoveryCodes", "removeOwnSecondFactor":
		r.person = accountsInvite(r.t, r.admin, r.workspace, "viewer")
		_, codes := r.person.enrol(r.t)
		r.values["APP_CODE"] = codes[0]
	case "signIn", "setWorkspaceOwner":
		r.values["ACCOUNT_NAME"] = r.person.name
	}
}

func (r *exampleReader) value(name string) string {
	if r.values[name] == "" {
		r.values[name] = r.provide(name)
	}
	return r.values[name]
}

func (r *exampleReader) provide(name string) string {
	post := func(path string, body rig.JSON) *rig.Response { return r.admin.Post("/api/v1/"+path, body).Want(201) }
	switch name {
	case "LINK_CODE":
		return r.admin.CreateLink(rig.JSON{"url": "https://example.com/"}).Code
	case "TAG":
		r.admin.CreateLink(rig.JSON{"url": "https://example.com/", "tags": []string{"sms"}})
		return "sms"
	case "GROUP_ID":
		return r.admin.NewGroup()
	case "CAMPAIGN_ID":
		return finishedJob(r.t, r.admin, "/api/v1/campaigns")
	case "IMPORT_ID":
		return finishedJob(r.t, r.admin, "/api/v1/imports")
	case "REWRITE":
		return r.admin.Post(r.fixable()+"/rewrites", rig.JSON{"find": "example.com", "replace": "example.org"}).Want(200).Text("id")
	case "WEBHOOK_URL":
		return "http://" + rig.FreeAddr(r.t)
	case "WEBHOOK_ID":
		return post("webhooks", rig.JSON{"url": r.value("WEBHOOK_URL"), "types": []string{"group.deleted"}}).Text("id")
	case "REPLAY_TIME":
		return eventsNow()
	case "FIND":
		return "example.com"
	case "REPLACE":
		return "example.org"
	case "DOMAIN_HOST":
		return post("domains", rig.JSON{"host": rig.Unique("go") + ".example"}).Text("host")
	case "FILE_PATH":
		return ".well-known/apple-app-site-association"
	case "BLOCKED_HOST":
		return rig.Unique("spam") + ".example"
	case "CIDR":
		return "192.0.2.0/24"
	case "BAN_ID":
		return post("admin/bans", rig.JSON{"cidr": "198.51.100.0/24"}).Text("id")
	case "CONVERSION_ID":
		return post("conversions", rig.JSON{"code": r.value("LINK_CODE"), "external_id": rig.Unique("order")}).Text("id")
	case "KEY_ID":
		return post("keys", rig.JSON{"name": "old"}).Text("id")
	case "INVITATION_ID":
		return post("invitations", rig.JSON{"role": "viewer"}).Text("id")
	}
	return r.providePeople(name)
}

// fixable returns the address of the campaign, import or group that the example names.
func (r *exampleReader) fixable() string {
	if id := r.values["CAMPAIGN_ID"]; id != "" {
		return "/api/v1/campaigns/" + id
	}
	if id := r.values["IMPORT_ID"]; id != "" {
		return "/api/v1/imports/" + id
	}
	r.admin.CreateLink(rig.JSON{"url": "https://example.com/", "group": r.value("GROUP_ID")})
	return "/api/v1/groups/" + r.value("GROUP_ID")
}

func (r *exampleReader) providePeople(name string) string {
	switch name {
	case "ACCOUNT_NAME":
		return rig.Unique("ada")
	case "MEMBER_ID", "ACCOUNT_ID":
		return accountsInvite(r.t, r.admin, r.workspace, "editor").do("GET", "/api/v1/account", nil).Text("id")
	case "SESSION_ID":
		return fmt.Sprint(rig.List[rig.JSON](r.admin.As(r.person.cookie.Value), "/api/v1/account/sessions")[0]["id"])
	case "INVITATION_TOKEN":
		return r.admin.Post("/api/v1/invitations", rig.JSON{"role": "viewer"}, accountsIn(accountsWorkspace(r.t, r.admin))).Text("token")
	case "RESET_TOKEN":
		return r.admin.Post("/api/v1/admin/accounts/"+r.value("ACCOUNT_ID")+"/reset-link", nil).Want(201).Text("token")
	case "SETUP_TOKEN":
		return accountsSetupLink.FindStringSubmatch(r.in.Consoles[0].Log())[1]
	case "WORKSPACE_ID": // of one whose only owner is disabled
		only := accountsInvite(r.t, r.admin, r.workspace, "viewer")
		id := only.do("POST", "/api/v1/workspaces", rig.JSON{"name": "Left"}).Want(201).Text("id")
		r.admin.Patch("/api/v1/admin/accounts/"+only.do("GET", "/api/v1/account", nil).Text("id"), rig.JSON{"disabled": true}).Want(200)
		return id
	case "CAPTCHA_ANSWER":
		answer, err := accountsCaptcha(r.admin)
		if err != nil {
			r.t.Fatal(err)
		}
		return answer
	}
	r.t.Fatalf("the example needs $%s: have exampleReader make one, or give the field an example in idl/openapi.yaml", name)
	return ""
}

// finishedJob uploads a sheet of one row to address, and returns the job's id.
func finishedJob(t *testing.T, api *rig.Client, address string) string {
	t.Helper()
	path, _, _ := strings.Cut(address, "?")
	id := api.Upload(address, "list.csv", accountsSheet("https://example.com/"), nil).Want(202).Text("id")
	rig.Eventually(t, func() error {
		if job := api.Get(path + "/" + id); job.Text("state") != "done" {
			return fmt.Errorf("%v", job)
		}
		return nil
	})
	return id
}

// run fails unless the example is answered with success.
func (r *exampleReader) run(example string) {
	ctx, cancel := context.WithTimeout(r.t.Context(), rig.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-uc", `curl() { exec curl --silent --dump-header - "$@"; }; `+example)
	cmd.Dir, cmd.Env = r.t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
	for _, variable := range exampleVariable.FindAllStringSubmatch(example, -1) {
		cmd.Env = append(cmd.Env, variable[1]+"="+r.value(variable[1]))
	}
	for name, content := range map[string][]byte{
		"sheet.csv":   accountsSheet("https://example.com/"),
		"cookies.txt": fmt.Appendf(nil, "127.0.0.1\tFALSE\t/\tFALSE\t0\t%s\t%s\n", r.person.cookie.Name, r.person.cookie.Value),
	} {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), content, 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		r.t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	answer := bufio.NewReader(output)
	status, _ := answer.ReadString('\n')
	endless := strings.Contains(example, "--no-buffer")
	if endless {
		cancel()
	}
	rest, _ := io.ReadAll(answer)
	if err := cmd.Wait(); !strings.HasPrefix(status, "HTTP/1.1 2") || (err != nil && !endless) {
		r.t.Errorf("%s\ngave %v:\n%s%s", example, err, status, rest)
	}
}

func TestAMistypedFilterIsRefused(t *testing.T) {
	api := rig.Shared(t, rig.Single).API(t)
	sheet := "/api/v1/campaigns/" + finishedJob(t, api, "/api/v1/campaigns") + "/sheet"
	api.Get(sheet+"?not_clicked=true").WantProblem(422, "not_clicked", "nearest is clicked")
	api.Get("/api/v1/export?tags=x").WantProblem(422, "tags", "nearest is tag")
	api.Get(sheet+"?clicked=").WantProblem(422, "clicked", "true or false")
	api.Get(sheet+"?failed").WantProblem(422, "failed", "true or false")
	api.Get("/api/v1/workspace/clicks?bot=").WantProblem(422, "bot", "true or false")
	api.Get("/api/v1/workspace/clicks?outcome=").WantProblem(422, "outcome", "is empty")
	api.Get("/api/v1/export?state=").WantProblem(422, "state", "is empty")
	api.Get("/api/v1/links?q=&cursor=").Want(200)
	api.Get(sheet + "?clicked=false&_=1700000000").Want(200)
	api.Get("/api/v1/workspace/stats?format=csv").Want(200)
	api.As("").Get("/api/v1/export?tags=x").WantProblem(401)
}
