package slots

import (
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestEachWorkspaceGetsHalfOfWhatIsLeft(t *testing.T) {
	pool := New("uploads", 16)
	var releases []func()
	for range 2 { // the second round shows that everything was given back, once
		for workspace, want := range []struct {
			slots   int
			refusal problem.Kind
		}{
			{8, problem.RateLimited},
			{4, problem.RateLimited},
			{2, problem.RateLimited},
			{1, problem.RateLimited},
			{1, problem.Unavailable},
			{0, problem.Unavailable},
		} {
			for range want.slots {
				release, err := pool.Take(int64(workspace))
				if err != nil {
					t.Fatalf("workspace %d: %v", workspace, err)
				}
				releases = append(releases, release)
			}
			if _, err := pool.Take(int64(workspace)); !problem.Is(err, want.refusal) || problem.From(err).RetryAfter == 0 {
				t.Fatalf("workspace %d, after %d slots: %v", workspace, want.slots, err)
			}
		}
		for _, release := range releases {
			release()
		}
		if pool.free != 16 || len(pool.held) > 0 {
			t.Fatalf("%d slots are free, and %v held", pool.free, pool.held)
		}
	}
}
