package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// TestAdministration shares one browser, in which the first administrator is signed in.
func TestAdministration(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b, api := setUp(t, in), in.API(t)
	retryAfterLostAnswers(b, api)
	confirmSweepingActions(b, api)
	replaceTheOnlyOwner(b, api)
	blockAndUnblockALink(b, api)
	readTheAuditLogs(b)
	leaveAndSignOut(b, api)
}

// loseTheNextAnswer lets a request through, and tells the page that it failed.
func (b *tab) loseTheNextAnswer() {
	b.t.Helper()
	b.wait(`(({ send }) => XMLHttpRequest.prototype.send = function (body) {
		XMLHttpRequest.prototype.send = send;
		this.onload = this.onerror;
		send.call(this, body);
	})(XMLHttpRequest.prototype)`)
}

// sendWithLostAnswer fills in a dialog's name, and leaves its form ready to be sent again.
func (b *tab) sendWithLostAnswer(path, dialog, field string) {
	b.t.Helper()
	b.open(path)
	b.click("[data-open=" + dialog + "]")
	b.fill("#"+dialog+" [name="+field+"]", "Once")
	b.loseTheNextAnswer()
	b.click("#" + dialog + " .primary")
	b.wait("document.querySelector('dialog[open] .refusal')")
}

func retryAfterLostAnswers(b *tab, api *rig.Client) {
	b.sendWithLostAnswer("/-/settings/keys", "new-key", "name")
	b.click("#new-key .primary")
	api.As(b.text("#secret")).Get("/api/v1/links").Want(http.StatusOK)
	b.sendWithLostAnswer("/-/settings/members", "invite", "note")
	b.click("#invite .primary")
	b.text("#secret")
	b.sendWithLostAnswer("/-/account", "new-workspace", "name")
	b.follow("#new-workspace .primary")
	for _, list := range []string{"keys", "invitations", "workspaces"} {
		if body := string(api.Get("/api/v1/" + list).Body); strings.Count(body, `"Once"`) != 1 {
			b.t.Errorf("there is not exactly one new item among the %s: %s", list, body)
		}
	}
	workspaces := rig.List[rig.JSON](api, "/api/v1/admin/workspaces")
	for _, workspace := range workspaces {
		if workspace["time_zone"] != "Asia/Shanghai" {
			b.t.Errorf("the browser's time zone is not that of %v", workspace)
		}
	}
}

// decline answers a question with no, once it has the text.
func (b *tab) decline(text string) {
	b.t.Helper()
	b.see("#question", text)
	b.click("#confirm button:not([value=yes])")
	b.settle()
}

func confirmSweepingActions(b *tab, api *rig.Client) {
	b.open("/-/admin/bans")
	b.click("[data-open=new-ban]")
	b.fill("[name=cidr]", "127.0.0.0/8")
	b.click("#new-ban .primary")
	b.decline("your own address, 127.0.0.1")
	if bans := rig.List[rig.JSON](api, "/api/v1/admin/bans"); len(bans) != 0 {
		b.t.Fatalf("the bans are %v", bans)
	}

	b.open("/-/admin/blocked")
	b.click("[data-open=new-block]")
	b.fill("#new-block [name=host]", "com")
	b.click("#new-block .primary")
	b.decline("share the ending com")
	b.fill("#new-block [name=host]", "github.io")
	b.click("#new-block .primary")
	b.follow("#confirm [value=yes]")
	if hosts := rig.List[rig.JSON](api, "/api/v1/admin/blocked-hosts"); len(hosts) != 1 || hosts[0]["host"] != "github.io" {
		b.t.Errorf("the blocked hosts are %v", hosts)
	}

	b.open("/-/settings/members")
	b.wait("(e => (e.focus(), document.activeElement == e))(document.querySelector('.items select'))")
	run(b, chromedp.KeyEvent(kb.ArrowUp))
	b.decline("Change your own role to Viewer?")
	b.wait("document.querySelector('.items select').value == 'owner'")
}

// joinAsOwner has a new account join a workspace of the administrator's.
func joinAsOwner(api *rig.Client, name string, workspace rig.Tweak) (id string) {
	token := api.Post("/api/v1/invitations", rig.JSON{"role": "owner"}, workspace).Want(http.StatusCreated).Text("token")
	joined := api.As("").Post("/api/v1/join", rig.JSON{"token": token, "name": name, "password": password}).Want(http.StatusCreated)
	account, _ := joined.JSON()["account"].(map[string]any)
	return fmt.Sprint(account["id"])
}

func replaceTheOnlyOwner(b *tab, api *rig.Client) {
	team := rig.Header("Hopline-Workspace", api.Post("/api/v1/workspaces", rig.JSON{"name": "Retail"}).Text("id"))
	bo := joinAsOwner(api, "bo", team)
	api.Delete("/api/v1/members/1", team).Want(http.StatusNoContent)

	b.open("/-/admin/accounts")
	b.click("#results .menu summary")
	b.click("[formaction='/-/admin/accounts/" + bo + "?disabled=true']")
	b.see("#question", "only owner of Retail")
	b.follow("#confirm [value=yes]")
	b.see("#ownerless", "Retail")
	b.inspect()
	b.click("#ownerless [data-open]")
	b.fill("#ownerless [name=name]", "ada@example.com")
	b.follow("#ownerless .primary")
	b.count("#ownerless", 0)
	api.Get("/api/v1/invitations", team).Want(http.StatusOK)
}

func blockAndUnblockALink(b *tab, api *rig.Client) {
	made := api.CreateLink(rig.JSON{"url": "https://phish.example/login"})
	b.open("/-/admin/blocked")
	b.fill("[name=short_url]", made.ShortURL)
	b.follow("#block-link .danger")
	b.see("#blocked-links", made.Code, "phish.example/login")
	if links := rig.List[rig.JSON](api, "/api/v1/admin/blocked-links"); len(links) != 1 || links[0]["code"] != made.Code || links[0]["workspace"] != "1" {
		b.t.Errorf("the blocked links are %v", links)
	}
	b.follow("#blocked-links button")
	b.count("#blocked-links", 0)
}

func readTheAuditLogs(b *tab) {
	b.open("/-/admin/audit")
	b.see("table", "Blocked a link", "Gave a workspace a new owner", "bo\nDisabled")
	b.speak("zh-CN")
	b.open("/-/admin/audit")
	b.see("table", "bo\n已停用")
	b.speak("en-GB")
}

func leaveAndSignOut(b *tab, api *rig.Client) {
	b.open("/-/settings/members")
	here := rig.Header("Hopline-Workspace", evaluate[string](b, "document.body.dataset.workspace"))
	joinAsOwner(api, "cy", here)
	invitation := "/-/invite?token=" + api.Post("/api/v1/invitations", rig.JSON{"role": "viewer"}).Text("token")
	api.Delete("/api/v1/members/1", here).Want(http.StatusNoContent)
	b.signOut()
	b.wait("location.pathname == '/-/sign-in'")

	b.signUp("cy")
	b.open(invitation)
	b.see("main", "Join as cy")
	b.follow("main [formaction^='/-/sign-out']")
	b.signUp("di")
	b.open("/-/settings/members")
	b.see(".items", "di", "ada@example.com")
}
