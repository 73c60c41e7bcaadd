package browser

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// await is wait for a visitor's pages, which have none of the dashboard's scripts.
func (b *tab) await(condition string) {
	b.t.Helper()
	rig.Eventually(b.t, func() error {
		if holds, err := try(b, chromedp.Evaluate[bool]("Boolean("+condition+")")); err != nil || holds {
			return err
		}
		return fmt.Errorf("still waiting for %s", condition)
	})
}

func TestAPersonBesideAGuesserOpensAOneUseLinkWithADoubleTap(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--rate-limits", "on"))
	api := in.API(t)
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "arrived") }))
	defer shop.Close()
	link := api.CreateLink(rig.JSON{"url": shop.URL + "/", "password": password, "max_clicks": 1})
	rig.Concurrently(t, 2200, 100, func(int) error {
		_, err := in.Node(0).TryOpen(rig.Unique("no"))
		return err
	})
	b := newTab(t, in.BaseURL)
	b.expectRefusal(http.StatusTooManyRequests)
	run(b, chromedp.Navigate(link.ShortURL))
	b.await("document.querySelector('#password')")
	b.mu.Lock()
	b.origin = "http:/" // the shop is another
	b.mu.Unlock()
	evaluate[bool](b, `(form => (form.password.value = %s, form.requestSubmit(), setTimeout(() => form.requestSubmit(), 5), true))(document.forms[0])`, password)
	b.await("document.body.innerText == 'arrived'")
	in.WaitForClicks(t)
	api.WaitClicks(link.Code, 1, 0)
}
