package redirect

import "testing"

func TestALinkOfFormat1AtThePathOfYOURLSIsFound(t *testing.T) {
	n := newTestNode(t)
	l := n.add("yourls-api.php", "https://example.com/")
	if e := must(n.resolver.resolve(n.ctx, l.Key, n.cfg.Follower.Now())); e == nil {
		t.Error("the link was denied")
	}
}
