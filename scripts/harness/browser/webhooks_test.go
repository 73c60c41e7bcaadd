package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestWebhooks(t *testing.T) {
	t.Parallel()
	var status atomic.Int64
	status.Store(http.StatusNoContent)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	t.Cleanup(receiver.Close)
	in := rig.Start(t, rig.Single, rig.Flags("--webhook-networks", "127.0.0.1"))
	b := setUp(t, in)
	b.open("/-/settings/webhooks")
	b.click("[data-open=new-webhook]")
	b.fill("#new-webhook [name=url]", receiver.URL+"/<b>"+strings.Repeat("long", 20))
	b.click("#new-webhook [value='link.created']")
	b.click("#new-webhook .primary")
	b.see("#secret", "whsec_")
	b.follow("#new-webhook [data-close]")
	b.click("[formaction$=test]")
	b.toast("The test was delivered")

	status.Store(http.StatusBadGateway)
	in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
	rig.Eventually(t, func() error {
		if hook := rig.List[rig.JSON](in.API(t), "/api/v1/webhooks")[0]; hook["last_error"] == nil {
			return fmt.Errorf("%v", hook)
		}
		return nil
	})
	b.open("/-/settings/webhooks")
	b.see(".webhook", "<b>", "link.created", "Failing", "The receiver answered 502")
	b.resize(375, 700)
	b.inspect()
	b.click("[data-open^=replay]")
	b.click("dialog[open] .primary")
	b.toast("Sending again")
	b.click("[data-open^=rotate]")
	b.click("dialog[open] .primary")
	b.see("#secret", "whsec_")
	b.follow("dialog[open] [data-close]")
	b.click("[formaction$=delete]")
	b.follow("#confirm [value=yes]")
	b.see("main", "No webhooks yet")
	b.follow("main [href$=events]")
	b.click(".feed summary")
	b.see(".feed pre", "link.created", "https://example.com/")
	b.inspect()
}
