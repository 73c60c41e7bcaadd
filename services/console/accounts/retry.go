package accounts

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// claim ties an idempotency key, which may be empty, to a request to make draft.
// The keys are an account's own, so one member is never given another's secret.
func (s *Service) claim(ctx context.Context, actor account.Actor, idempotencyKey string, draft ...any) (controldb.Request, error) {
	if idempotencyKey == "" {
		return controldb.Request{}, nil
	}
	// Negative, to stay apart from the keys of workspaces.
	return controldb.ClaimRequest(ctx, s.cfg.Store, -actor.AccountID, idempotencyKey, fmt.Appendf(nil, "%#v", draft))
}

// secretFor returns a secret that every attempt at a request agrees on, as long
// as they come with one credential.
func (s *Service) secretFor(kind auth.TokenKind, actor account.Actor, r controldb.Request) (token string, hash []byte) {
	if r.RetryKey == nil {
		return s.cfg.Guard.NewToken(kind)
	}
	return s.cfg.Guard.DeriveToken(kind, actor.Credential.Token, r.RetryKey)
}

func alreadyCreated(id int64) error {
	return problem.New(problem.Conflict, "already_created",
		"this request was carried out before and made number {id}, which has been ended since or was shown to another session", id)
}
