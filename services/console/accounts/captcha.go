package accounts

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"time"

	altcha "github.com/altcha-org/altcha-lib-go"

	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
)

const (
	captchaLifetime = 10 * time.Minute
	captchaWork     = 100_000
	maxCaptchaBytes = 2048
)

// Challenge is a proof of work in ALTCHA's format. Its solver finds the number,
// from 0 to MaxNumber, for which the SHA-256 of Salt followed by the number in
// decimal is Challenge in hex. The answer is the standard base64 of this JSON
// with "number" added.
type Challenge struct {
	Algorithm string `json:"algorithm"`
	Challenge string `json:"challenge"`
	MaxNumber int64  `json:"max_number"`
	Salt      string `json:"salt"`
	Signature string `json:"signature"`
}

// Captcha returns a challenge that can be answered once, at any console.
func (s *Service) Captcha(ctx context.Context, client Client) (Challenge, error) {
	if err := s.enter(ctx, client, anyBan, ratelimit.Lookups); err != nil {
		return Challenge{}, err
	}
	c, err := altcha.CreateChallenge(altcha.ChallengeOptions{
		MaxNumber: captchaWork, HMACKey: s.captchaKey(), Expires: new(time.Now().Add(captchaLifetime)),
	})
	return Challenge(c), err
}

func (s *Service) captchaKey() string { return string(s.cfg.Store.Installation.Key("captcha")) }

// spendCaptcha keeps spent challenges in SQL, so that no flush of Redis and no
// second console lets one be used again.
func (s *Service) spendCaptcha(ctx context.Context, answer string) error {
	if answer == "" {
		return problem.Field("captcha", "captcha_required", "is required; solve the challenge of GET /api/v1/captcha")
	}
	challenge, ok := s.solved(answer)
	if !ok {
		return problem.Field("captcha", "captcha_invalid", "is wrong or has expired; solve a new one")
	}
	err := accountdb.SpendChallenge(ctx, s.db(), challenge, time.Now().Add(captchaLifetime).UnixMilli())
	if store.IsDuplicate(err) {
		return problem.Field("captcha", "captcha_invalid", "has already been used; solve a new one")
	}
	return err
}

func (s *Service) solved(answer string) (challenge string, ok bool) {
	if len(answer) > maxCaptchaBytes {
		return "", false
	}
	var payload altcha.Payload
	text, err := base64.StdEncoding.DecodeString(answer)
	if err != nil || json.Unmarshal(text, &payload) != nil || payload.Algorithm != string(altcha.SHA256) {
		return "", false
	}
	ok, err = altcha.VerifySolutionSafe(payload, s.captchaKey(), true)
	return payload.Challenge, ok && err == nil
}
