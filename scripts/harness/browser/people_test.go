package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func (b *tab) signOut() {
	b.t.Helper()
	b.click("#own-menu summary")
	b.follow("[formaction='/-/sign-out']")
}

// invite returns the path of a new invitation.
func (b *tab) invite(role string) string {
	b.t.Helper()
	b.open("/-/settings/members")
	b.click("[data-open=invite]")
	b.click("#invite [value=" + role + "]")
	b.click("#invite .primary")
	return strings.TrimPrefix(b.text("#secret"), b.origin)
}

func TestInvitationRegistrationAndSignIn(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--open-registration"))
	in.API(t).CreateLink(rig.JSON{"url": "https://example.com/", "code": "ours"})
	b := setUp(t, in)
	invitation := b.invite("viewer")
	b.open("/-/links")
	b.signOut()

	b.open(invitation)
	b.signUp("vera")
	b.count("[data-code=ours]", 1)
	b.count("#shorten, #selection, a[href='/-/admin']", 0)
	for _, path := range []string{"/-/links/new", "/-/admin", "/-/admin/accounts", "/-/settings/audit"} {
		b.expectRefusal(http.StatusForbidden)
		b.open(path)
		b.see("#error", "You cannot open this")
	}
	b.signOut()

	// Registering needs the captcha, and gives a workspace that has none of the other's links.
	b.follow("a[href='/-/register']")
	b.fill("[name=name]", "Vera")
	b.fill("[name=password]", password)
	b.see(".refusal", "That name is taken")
	b.signUp("stranger")
	b.see("main", "Make your first short link")
	b.expectRefusal(http.StatusNotFound)
	b.open("/-/links/edit?code=ours")
	b.see("#error", "Not found")
	b.signOut()

	b.speak("zh-CN")
	b.open("/-/analytics?range=7d")
	b.fill("[name=name]", "vera")
	b.fill("[name=password]", "not her password")
	b.expectRefusal(http.StatusUnauthorized)
	b.click("main .primary")
	b.see(".refusal", "账号或密码错误")
	b.fill("[name=password]", password)
	b.follow("main .primary")
	b.wait("location.pathname + location.search == '/-/analytics?range=7d'")
	b.click("#own-menu summary")
	b.follow("[data-prefer][value=en]")
	b.see("h1", "Analytics")
}

func TestSettingsAndAdministration(t *testing.T) {
	in := rig.Start(t, rig.Single)
	b := setUp(t, in)
	b.open("/-/settings/keys")
	b.click("[data-open=new-key]")
	b.fill("#new-key [name=name]", "CRM")
	b.click("#new-key .primary")
	api := in.API(t).As(b.text("#secret"))
	made := api.CreateLink(rig.JSON{"url": "https://spam.example/"})
	b.follow("#new-key [data-close]")
	b.click("[formaction$=revoke]")
	b.follow("#confirm [value=yes]")
	api.Get("/api/v1/links").Want(http.StatusUnauthorized)

	b.open("/-/settings/domains")
	b.click("[data-open=new-domain]")
	b.fill("#new-domain [name=host]", "https://go.example.com/")
	b.follow("#new-domain .primary")
	b.click(".items li:last-child [data-open]")
	b.fill("dialog[open] [name=root_url]", "example.com/home")
	b.follow("dialog[open] .primary")
	b.see(".items", "go.example.com", "example.com/home")

	b.open("/-/admin/blocked")
	b.fill("[name=short_url]", made.ShortURL)
	b.follow("#block-link .danger")
	rig.Eventually(t, func() error { return in.Node(0).CheckStatus(made.Code, http.StatusGone) })
	b.click("[data-open=new-block]")
	b.fill("#new-block [name=host]", "spam.example")
	b.follow("#new-block .primary")
	in.API(t).Post("/api/v1/links", rig.JSON{"url": "https://www.spam.example/"}).WantProblem(http.StatusUnprocessableEntity, "blocked")

	b.open("/-/admin/bans")
	b.click("[data-open=new-ban]")
	b.fill("[name=cidr]", "203.0.113.0/24")
	b.follow("#new-ban .primary")
	b.follow("[formaction$=lift]")
	b.see("main", "Nobody is banned")

	b.open("/-/account")
	b.fill("[name=current_password]", password)
	b.fill("[name=new_password]", password+" staple")
	b.follow("form[action$=password] .primary")
	b.toast("Password changed")
	b.click("[data-open=new-workspace]")
	b.fill("#new-workspace [name=name]", "Second")
	b.follow("#new-workspace .primary")
	b.see("main", "Make your first short link")
	b.click(".switcher")
	b.follow("[formaction='/-/workspaces/1/open']")
	b.see(".links", made.Code)
}
