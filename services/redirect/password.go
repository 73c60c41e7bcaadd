package redirect

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strconv"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
)

// maxVerified bounds the right passwords that a node remembers.
const maxVerified = 10_000

// passwords checks the passwords of links. In a send a crowd gives the same
// right one, so argon2 is paid for it once.
type passwords struct {
	limiter *ratelimit.Limiter
	salt    string
	// attempts merges the equal attempts of one address, and checks those of all.
	attempts, checks singleflight.Group

	mu       sync.Mutex          // guards verified
	verified map[string]struct{} // digests of a hash and its password
}

func newPasswords(limiter *ratelimit.Limiter) *passwords {
	return &passwords{limiter: limiter, salt: rand.Text(), verified: map[string]struct{}{}}
}

// try reports whether a password is right, and charges who if it is not. The
// charge is made first and given back, so that guesses sent at once cannot
// outrun the limit. Past it a right password is refused too, or the refusal
// would tell it from a wrong one.
func (p *passwords) try(ctx context.Context, who, hash, given string) (bool, error) {
	sum := sha256.Sum256([]byte(p.salt + hash + "\x00" + given))
	digest := string(sum[:])
	return merged(&p.attempts, digest+who, func() (bool, error) {
		if err := p.limiter.Allow(ctx, ratelimit.LinkPasswords, who); err != nil {
			return false, err
		}
		right, err := merged(&p.checks, digest, func() (bool, error) { return p.check(ctx, digest, hash, given) })
		if right || err != nil {
			p.limiter.Refund(ctx, ratelimit.LinkPasswords, who)
		}
		return right, err
	})
}

func merged(calls *singleflight.Group, key string, fn func() (bool, error)) (bool, error) {
	result, err, _ := calls.Do(key, func() (any, error) { return fn() })
	return result == true, err
}

func (p *passwords) check(ctx context.Context, digest, hash, given string) (bool, error) {
	p.mu.Lock()
	_, known := p.verified[digest]
	p.mu.Unlock()
	if known {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*loadTimeout)
	defer cancel()
	if right, err := password.Verify(ctx, hash, given); !right {
		return false, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	makeRoom(p.verified, maxVerified)
	p.verified[digest] = struct{}{}
	return true, nil
}

// makeRoom drops entries at random until m has fewer than limit.
func makeRoom[K comparable, V any](m map[K]V, limit int) {
	for key := range m {
		if len(m) < limit {
			return
		}
		delete(m, key)
	}
}

// unlock checks a posted password, and answers if it is wrong.
func (v *visit) unlock(ctx context.Context, e *entry, l *link.Link) (bool, error) {
	// Counted by link too, because a carrier puts thousands behind one address.
	who := ratelimit.Address(v.addr) + " " + strconv.FormatInt(e.linkID, 10)
	right, err := v.passwords.try(ctx, who, l.PasswordHash, v.form.Get(passwordField))
	switch {
	case problem.Is(err, problem.RateLimited):
		v.click.Outcome = click.PasswordWrong
	case err == nil && !right:
		v.askPassword(wrongPasswordPage, click.PasswordWrong)
	}
	return right, err
}

// askPassword passes on any proof of work, which the answer will need too.
func (v *visit) askPassword(p page, outcome click.Outcome) {
	v.note(outcome)
	v.showForm(p, visitField, rand.Text(), proofField, v.form.Get(proofField))
}
