package fault

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// network puts a proxy in front of each server and creator, so that its connections can be harmed.
type network struct {
	t       *testing.T
	server  *toxiproxy.ApiServer
	proxies map[string]*toxiproxy.Proxy // by the name of what is behind
}

func newNetwork(t *testing.T) *network {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	return &network{t: t, server: server, proxies: map[string]*toxiproxy.Proxy{}}
}

var loopback = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// through returns a DSN or URL with the address of a new proxy in place of the server's.
func (n *network) through(name, setting string) string {
	addr := loopback.FindString(setting)
	return strings.Replace(setting, addr, n.route(name, addr), 1)
}

// route returns the address of a new proxy to addr.
func (n *network) route(name, addr string) string {
	front := rig.FreeAddr(n.t)
	n.listen(name, front, addr)
	return front
}

func (n *network) listen(name, front, back string) {
	proxy := toxiproxy.NewProxy(n.server, name, front, back)
	must(n.t, proxy.Start())
	n.t.Cleanup(proxy.Stop)
	n.proxies[name] = proxy
}

// cut closes the connections and refuses new ones.
func (n *network) cut(name string) cure {
	n.proxies[name].Stop()
	return func(t testing.TB) { must(t, n.proxies[name].Start()) }
}

// mute lets requests through and loses their answers, so that callers cannot know what was done.
func (n *network) mute(t testing.TB, name string) cure {
	return n.poison(t, name, `{"type": "timeout", "stream": "downstream", "attributes": {"timeout": 0}}`)
}

// delay holds back answers, which are then old by the time that they are acted on.
func (n *network) delay(t testing.TB, name string) cure {
	return n.poison(t, name, `{"type": "latency", "stream": "downstream", "attributes": {"latency": 400, "jitter": 350}}`)
}

func (n *network) poison(t testing.TB, name, toxic string) cure {
	toxics := n.proxies[name].Toxics
	_, err := toxics.AddToxicJson(strings.NewReader(toxic))
	must(t, err)
	return func(testing.TB) { toxics.ResetToxics(context.Background()) }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
