package browser

import (
	"net/http"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestTheStatusPageWarnsOfAnUntrustedProxy(t *testing.T) {
	in := rig.Start(t, rig.Single)
	for range 20 {
		in.Open(t, "-/healthz", rig.From("203.0.113.9")).Want(http.StatusOK)
	}
	b := setUp(t, in)
	b.open("/-/admin")
	b.see("[data-warning=untrusted_proxy]", "--trusted-proxies", "share one address")
	b.speak("zh-CN")
	b.resize(360, 740)
	b.open("/-/admin")
	b.see("[data-warning=untrusted_proxy]", "--trusted-proxies", "同一个地址")
	b.inspect()
}
