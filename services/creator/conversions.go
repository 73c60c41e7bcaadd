package creator

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
)

// AdmitForConversions returns the caller of an RPC about conversions, and charges
// their rate limit.
func (s *Service) AdmitForConversions(ctx context.Context) (account.Actor, error) {
	c, err := s.authenticate(account.ForConversions(ctx))
	return c.Actor, err
}
