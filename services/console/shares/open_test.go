package shares

import (
	"testing"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store"
)

// A share's token is only hashed. Its pass is what is taken apart.
func FuzzPass(f *testing.F) {
	const now = 1000
	s, share := &Service{cfg: Config{Store: &store.Store{}}}, account.Share{ID: 1, PasswordHash: "a"}
	right := s.pass(share, now+1)
	for _, seed := range []string{
		right, "", "+" + right, "2" + right, s.pass(share, now),
		s.pass(account.Share{ID: 2, PasswordHash: "a"}, now+1), s.pass(account.Share{ID: 1, PasswordHash: "b"}, now+1),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pass string) {
		if got := s.unlocks(share, pass, now); got != (pass == right) {
			t.Errorf("%q unlocks: %v", pass, got)
		}
	})
}
