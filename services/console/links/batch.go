package links

import (
	"context"
	"encoding/hex"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// PartsKey is for a batch that is too large to create at once. It binds the
// caller's idempotency key to a digest of the whole, and returns what the key of
// each part starts with.
func (s *Service) PartsKey(ctx context.Context, actor account.Actor, idempotencyKey string, digest []byte) (string, error) {
	if err := actor.Require(account.Editor); err != nil {
		return "", err
	}
	record, err := controldb.ClaimRequest(ctx, s.store, actor.WorkspaceID, idempotencyKey, digest)
	return hex.EncodeToString(record.RetryKey), err
}
