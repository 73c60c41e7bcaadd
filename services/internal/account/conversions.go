package account

import (
	"context"

	"github.com/hopline/hopline/services/internal/problem"
)

type conversionsKey struct{}

// ForConversions marks a request as one about conversions. A key that is only for
// those is refused wherever the mark is missing, so a new route needs no check.
func ForConversions(ctx context.Context) context.Context {
	return context.WithValue(ctx, conversionsKey{}, true)
}

// RequirePurpose returns a Forbidden error if the actor's key is only for
// conversions, and the request is not marked as being about them.
func (a Actor) RequirePurpose(ctx context.Context) error {
	if a.ConversionsOnly && ctx.Value(conversionsKey{}) == nil {
		return problem.New(problem.Forbidden, "conversions_only_key", "this API key can only record, list and delete conversions")
	}
	return nil
}
