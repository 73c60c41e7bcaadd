package bench

import (
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func BenchmarkPassword(b *testing.B) {
	servers, move := serversOnLoadCore(b)
	s := newSite(b, rig.Cluster, servers, 10_000)
	link := s.API(b).CreateLink(rig.JSON{"url": "https://example.com/locked", "password": "sesame", "group": s.group})
	s.quiet()
	s.node().Args = append(s.node().Args, "--trusted-proxies", "127.0.0.1")
	s.node().Restart(b)
	move()
	crowd := func(name, addresses string) *contender {
		return &contender{name: name, turn: func() sample {
			result := serverOf(s.node()).load(b, "1", *seconds, "password.lua", link.Code, link.URL, "sesame", addresses)
			s.answered, s.sent = s.answered+result.answered, s.sent+result.sent
			return result
		}}
	}
	plain := s.contend("a link with no password", inTurn(b, s.links[:1]))
	many, one := crowd("from 50,000 addresses", "50000"), crowd("from one address", "1")
	race("Right passwords", plain, many, one)
	compare("rate", sample.rate, many, plain)
	s.checkClicks()
}
