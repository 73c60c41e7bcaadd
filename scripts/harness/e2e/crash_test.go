package e2e

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// crashLoad creates and opens links until the installation stops answering.
type crashLoad struct {
	running    sync.WaitGroup
	redirects  atomic.Int64 // that visitors received
	unanswered atomic.Int64 // visits in flight at a crash

	mu    sync.Mutex // guards links
	links []rig.Link // acknowledged
}

func (l *crashLoad) start(t *testing.T, in *rig.Installation, target rig.Link) {
	for i := range 8 {
		l.running.Go(func() { l.visit(t, in.Node(i), target) })
		l.running.Go(func() { l.create(in.Consoles[i%len(in.Consoles)].API(t).Unchecked()) })
	}
}

func (l *crashLoad) visit(t *testing.T, node *rig.Process, target rig.Link) {
	for {
		answer, err := node.TryOpen(target.Code)
		if err != nil {
			l.unanswered.Add(1)
			return
		}
		if err := answer.CheckRedirect(target.URL); err != nil {
			t.Error(err)
			return
		}
		l.redirects.Add(1)
	}
}

func (l *crashLoad) create(api *rig.Client) {
	for {
		link, err := api.TryCreateLink(rig.JSON{"url": rig.Unique("https://example.com/")})
		if err != nil {
			return
		}
		l.mu.Lock()
		l.links = append(l.links, link)
		l.mu.Unlock()
	}
}

// await waits until the load has come this far.
func (l *crashLoad) await(t *testing.T, links int, redirects int64) {
	rig.Eventually(t, func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if len(l.links) < links || l.redirects.Load() < redirects {
			return fmt.Errorf("only %d links and %d redirects", len(l.links), l.redirects.Load())
		}
		return nil
	})
}

// wantNothingLost checks the restarted installation against what the load saw.
func (l *crashLoad) wantNothingLost(t *testing.T, in *rig.Installation, target rig.Link, excess int64) {
	rig.Concurrently(t, len(l.links), 16, func(i int) error { return in.Node(i).CheckRedirect(l.links[i].Code, l.links[i].URL) })
	in.WaitForClicks(t)
	seen, counted := l.redirects.Load(), in.API(t).Link(target.Code).Clicks
	t.Logf("%d links; %d redirects seen, %d counted", len(l.links), seen, counted)
	if counted < seen || counted > seen+excess {
		t.Errorf("want from %d to %d clicks", seen, seen+excess)
	}
}

func TestKillUnderLoadLosesNothing(t *testing.T) {
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		t.Run(string(mode), func(t *testing.T) {
			in := rig.Start(t, mode)
			target := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/target"})
			var load crashLoad
			defer load.running.Wait()
			defer in.Kill()
			for range 3 {
				links, redirects := len(load.links), load.redirects.Load()
				load.start(t, in, target)
				load.await(t, links+100, redirects+1000)
				in.Kill()
				load.running.Wait()
				in.Start(t)
			}
			load.wantNothingLost(t, in, target, load.unanswered.Load())
		})
	}
}

func TestStopUnderLoadCountsExactly(t *testing.T) {
	in := rig.Start(t, rig.Single)
	target := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/target"})
	var load crashLoad
	defer load.running.Wait()
	defer in.Kill()
	load.start(t, in, target)
	load.await(t, 100, 1000)
	in.Processes[0].Stop(t)
	load.running.Wait()
	in.Start(t)
	load.wantNothingLost(t, in, target, 0)
}
