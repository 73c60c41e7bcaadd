package browser

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// violations lists what axe-core finds serious or critical. Transitions end first, or it would judge a colour halfway.
const violations = `(async () => {
	for (const animation of document.getAnimations()) animation.cancel();
	const results = await axe.run(document.querySelector("dialog:modal") ?? document, {
		preload: false, resultTypes: ["violations"], rules: {"target-size": {enabled: true}},
	});
	return results.violations.flatMap(rule => rule.nodes.filter(node => ["serious", "critical"].includes(node.impact))
		.map(node => rule.id + " at " + node.target + ": " + node.failureSummary));
})()`

// barriers returns what would stop someone who has a screen reader, poor sight or no mouse.
func (b *tab) barriers() []string {
	b.t.Helper()
	if !evaluate[bool](b, "'axe' in window") {
		clients := cmp.Or(os.Getenv("HOPLINE_TEST_CLIENTS"), "$HOPLINE_TEST_CLIENTS")
		source, err := os.ReadFile(filepath.Join(clients, "node_modules/axe-core/axe.min.js"))
		if err != nil {
			b.t.Fatalf("axe-core, which scripts/test installs, is missing: %v", err)
		}
		run(b, chromedp.Evaluate[bool](string(source)+"\n;true"))
	}
	return evaluate[[]string](b, violations)
}

// auditDialogs opens each dialog that came with the page.
func (b *tab) auditDialogs() {
	b.t.Helper()
	for _, id := range evaluate[[]string](b, "[...document.querySelectorAll('main dialog')].map(e => e.id)") {
		b.wait("(document.getElementById(%s).showModal(), true)", id)
		b.audit()
		b.wait("(document.getElementById(%s).close(), true)", id)
	}
}

// wantBarriersFound shows that an audit which finds nothing did look.
func wantBarriersFound(b *tab) {
	b.wait("(document.querySelector('h1').style.color = 'var(--edge)', document.querySelector('.brand img').removeAttribute('alt'), true)")
	if found := strings.Join(b.barriers(), "\n"); !strings.Contains(found, "color-contrast at h1") || !strings.Contains(found, "image-alt") {
		b.t.Errorf("with a faint heading and an image that has no text, axe-core finds %q", found)
	}
}

// auditEntryPages signs out.
func auditEntryPages(b *tab) {
	b.open("/-/account")
	b.click("[data-expand]")
	b.audit()
	b.signOut()
	b.fill("[name=name]", "ada@example.com")
	b.fill("[name=password]", "not her password")
	b.expectRefusal(http.StatusUnauthorized)
	b.click("main .primary")
	b.count("#refusal[role=alert]", 1)
	b.audit()
	b.open("/-/register")
	b.audit()
}

func auditVisitorsPages(b *tab, in *rig.Installation) {
	api := in.API(b.t)
	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "gone", "disabled": true})
	api.CreateLink(rig.JSON{"url": "https://example.com/", "code": "locked", "password": password})
	b.expectRefusal(http.StatusNotFound)
	b.expectRefusal(http.StatusGone)
	for _, code := range []string{"nowhere", "gone", "locked"} {
		run(b, chromedp.Navigate(b.origin+"/"+code))
		b.await("document.querySelector('h1')")
		b.audit()
	}
	b.await("document.activeElement.id == 'password'")
	b.expectRefusal(http.StatusForbidden)
	b.press("guess\r")
	b.await("document.querySelector('[role=alert]') && document.activeElement.id == 'password'")
	b.audit()
}
