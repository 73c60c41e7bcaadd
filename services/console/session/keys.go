package session

import (
	"context"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/problem"
)

// KeyGate is a Gate for routes that any site may call and read. It takes an API
// key and nothing else, and neither reads nor writes a cookie.
type KeyGate struct {
	*Gate
	keyOf func(*app.RequestContext) (string, error)
}

// ByKey returns a KeyGate that finds a request's key with keyOf.
func (g *Gate) ByKey(keyOf func(*app.RequestContext) (string, error)) KeyGate {
	return KeyGate{g, keyOf}
}

// Admit returns the holder of the request's key, subject to bans and rate limits.
func (g KeyGate) Admit(ctx context.Context, c *app.RequestContext, public bool) (account.Actor, error) {
	if public {
		return account.Actor{}, nil
	}
	key, err := g.keyOf(c)
	if err != nil {
		return account.Actor{}, err
	}
	actor, err := g.accounts.Admit(ctx, Client(ctx, c), account.Credential{Token: key})
	if actor.SessionID != 0 {
		return account.Actor{}, problem.New(problem.Unauthenticated, "invalid_credential:session", "this route takes an API key, not a session")
	}
	return actor, err
}

// AdmitPerson is Admit, since a key belongs to one workspace.
func (g KeyGate) AdmitPerson(ctx context.Context, c *app.RequestContext) (account.Actor, error) {
	return g.Admit(ctx, c, false)
}

// Refused leaves the session alone, or another site could sign its holder out.
func (KeyGate) Refused(context.Context, *app.RequestContext, error) {}
