package fault

import (
	"context"
	"fmt"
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

// startServers returns servers whose addresses are those of their proxies, and
// the pair of mysql0 and its replica.
func (n *network) startServers() (*rig.Servers, *rig.Pair) {
	broker := rig.FreeAddr(n.t)
	servers := rig.StartServers(n.t, "--kafka-via", broker, "--binlog")
	n.listen("kafka", broker, servers.Kafka)
	servers.Kafka = broker

	through := func(name, setting string) string {
		addr := loopback.FindString(setting)
		return strings.Replace(setting, addr, n.route(name, addr), 1)
	}
	servers.Redis = through("redis", servers.Redis)
	pair := rig.Replicate(n.t, servers.Addr(n.t, "mysql0"), rig.StartServers(n.t, "mysql0", "--binlog").Addr(n.t, "mysql0"))
	servers.MySQL[0], pair.ReplicaDSN = pair.DSN, through("replica0", pair.ReplicaDSN)
	for i, dsn := range servers.MySQL {
		servers.MySQL[i] = through(fmt.Sprint("mysql", i), dsn)
	}
	return servers, pair
}

var loopback = regexp.MustCompile(`127\.0\.0\.1:\d+`)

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
func (n *network) cut(name string) (heal func()) {
	n.proxies[name].Stop()
	return func() { must(n.t, n.proxies[name].Start()) }
}

// mute lets requests through and loses their answers, so that callers cannot know what was done.
func (n *network) mute(name string) (heal func()) {
	return n.poison(name, `{"type": "timeout", "stream": "downstream", "attributes": {"timeout": 0}}`)
}

// delay holds back answers, which are then old by the time that they are acted on.
func (n *network) delay(name string) (heal func()) {
	return n.poison(name, `{"type": "latency", "stream": "downstream", "attributes": {"latency": 400, "jitter": 350}}`)
}

func (n *network) poison(name, toxic string) (heal func()) {
	toxics := n.proxies[name].Toxics
	_, err := toxics.AddToxicJson(strings.NewReader(toxic))
	must(n.t, err)
	return func() { toxics.ResetToxics(context.Background()) }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
