package links

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// CreateGroupOnce is CreateGroup for a request that may be repeated: with the same
// idempotency key, which may be empty, it returns the same group.
func (s *Service) CreateGroupOnce(ctx context.Context, actor account.Actor, draft link.Group, idempotencyKey string) (link.Group, error) {
	if idempotencyKey == "" {
		return s.CreateGroup(ctx, actor, draft)
	}
	if err := actor.Require(account.Editor); err != nil {
		return link.Group{}, err
	}
	body := fmt.Appendf(nil, "group %q %q %d", draft.Name, draft.Strategy, draft.CodeLength)
	request, err := controldb.ClaimRequest(ctx, s.store, actor.WorkspaceID, idempotencyKey, body)
	if err != nil {
		return link.Group{}, err
	}
	if request.Answer != nil {
		return s.answeredGroup(ctx, actor, request)
	}
	made, err := s.CreateGroup(ctx, actor, draft)
	if err != nil {
		return link.Group{}, err
	}
	if err := controldb.SaveAnswer(ctx, s.store.Control(), request, []byte(link.FormatID(made.ID))); err != nil {
		return link.Group{}, err
	}
	if request, err = controldb.ClaimRequest(ctx, s.store, actor.WorkspaceID, idempotencyKey, body); err != nil {
		return link.Group{}, err
	}
	if string(request.Answer) == link.FormatID(made.ID) {
		return made, nil
	}
	// An attempt that ran at the same time was quicker.
	if err := s.DeleteGroup(ctx, actor, link.FormatID(made.ID)); err != nil {
		return link.Group{}, err
	}
	return s.answeredGroup(ctx, actor, request)
}

func (s *Service) answeredGroup(ctx context.Context, actor account.Actor, request controldb.Request) (link.Group, error) {
	// The group may be newer than this request.
	if _, err := s.directory.Fresh(ctx); err != nil {
		return link.Group{}, err
	}
	return s.Group(ctx, actor, string(request.Answer))
}
