package links

import (
	"context"

	"github.com/hopline/hopline/services/internal/link"
)

// WorkspaceOfGroup is WorkspaceOf for a group.
func (s *Service) WorkspaceOfGroup(ctx context.Context, id string) (int64, error) {
	number, err := link.ParseGroupID(id)
	if err != nil {
		return 0, err
	}
	group, err := s.directory.Current().Group(ctx, number)
	return group.WorkspaceID, err
}
