package shares

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/sharedb"
)

const (
	// PassLifetime is how long a browser need not give a share's password again.
	PassLifetime = 12 * time.Hour
	// auditGap keeps a reader who reloads from filling the audit log.
	auditGap = time.Hour
)

var (
	viewsByAddress = ratelimit.Rule{Name: "shared_reports", Burst: 30, Every: 2 * time.Second, What: "requests for shared reports"}
	// guessesByShare holds however many addresses a guesser has.
	guessesByShare = ratelimit.Rule{Name: "share_passwords", Burst: 30, Every: time.Minute, What: "wrong passwords"}
)

// ErrLocked is the error for a share that needs its password.
var ErrLocked = problem.New(problem.Forbidden, "password_needed:share", "this report needs its password")

// Open returns the report that a token names. pass is what Unlock returned, or empty.
func (s *Service) Open(ctx context.Context, from netip.Addr, token, pass string) (*Report, error) {
	share, err := s.find(ctx, from, token)
	if err != nil {
		return nil, err
	}
	now := time.Now().UnixMilli()
	if share.PasswordHash != "" && !s.unlocks(share, pass, now) {
		return nil, ErrLocked
	}
	report, err := s.reports.get(ctx, share.ID, func(ctx context.Context) (*Report, error) { return s.report(ctx, share) })
	if problem.Is(err, problem.NotFound) {
		return nil, notFound()
	} else if err != nil || now-share.OpenedAt < auditGap.Milliseconds() {
		return report, err
	}
	first, err := sharedb.MarkOpened(ctx, s.cfg.Store.Control(), share, now)
	if first {
		s.cfg.Guard.Record(ctx, readerOf(share), "share.open", share.Name, "")
	}
	return report, err
}

func (s *Service) unlocks(share account.Share, pass string, now int64) bool {
	text, _, _ := strings.Cut(pass, ".")
	until, _ := strconv.ParseInt(text, 10, 64)
	return until > now && hmac.Equal([]byte(pass), []byte(s.pass(share, until)))
}

// Unlock exchanges a share's password for a pass.
func (s *Service) Unlock(ctx context.Context, from netip.Addr, token, guess string) (pass string, err error) {
	share, err := s.find(ctx, from, token)
	if err != nil || share.PasswordHash == "" {
		return "", err
	}
	// Charged first and refunded if right, so that parallel guesses cannot outrun the limits.
	address, id := ratelimit.Address(from), link.FormatID(share.ID)
	if err := s.cfg.Limiter.Allow(ctx, ratelimit.LinkPasswords, address); err != nil {
		return "", err
	}
	if err := s.cfg.Limiter.Allow(ctx, guessesByShare, id); err != nil {
		return "", err
	}
	if right, err := password.Verify(ctx, share.PasswordHash, guess); err != nil {
		return "", err
	} else if !right {
		wrong := problem.New(problem.Forbidden, "wrong_password:share", "the password is wrong")
		wrong.Field = "password"
		return "", wrong
	}
	s.cfg.Limiter.Refund(ctx, ratelimit.LinkPasswords, address)
	s.cfg.Limiter.Refund(ctx, guessesByShare, id)
	return s.pass(share, time.Now().Add(PassLifetime).UnixMilli()), nil
}

func (s *Service) pass(share account.Share, until int64) string {
	mac := hmac.New(sha256.New, s.cfg.Store.Installation.Key("share passes"))
	mac.Write(fmt.Appendf(nil, "%d %d %s", share.ID, until, share.PasswordHash))
	return fmt.Sprint(until, ".", hex.EncodeToString(mac.Sum(nil)))
}

// find reads the primary each time, so that a share which is ended stops at once.
func (s *Service) find(ctx context.Context, from netip.Addr, token string) (account.Share, error) {
	now := time.Now().UnixMilli()
	if ban, banned := s.cfg.Directory.Current().Ban(from.Unmap(), now); banned && !ban.Automatic {
		return account.Share{}, problem.New(problem.Forbidden, "banned", "an administrator has banned your address")
	}
	if err := s.cfg.Limiter.Allow(ctx, viewsByAddress, ratelimit.Address(from)); err != nil {
		return account.Share{}, err
	}
	found, err := sharedb.ByToken(ctx, s.cfg.Store.Control(), auth.HashToken(token), now)
	if err != nil {
		return account.Share{}, err
	}
	if len(found) == 0 {
		return account.Share{}, notFound()
	}
	return found[0], nil
}
