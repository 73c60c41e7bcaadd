package dashboard

import (
	"slices"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
)

// numberNamesakes returns a copy of items in which those that share a name have
// their id after it, as groups do.
func numberNamesakes[T any](items []T, of func(*T) (id int64, name *string)) []T {
	items = slices.Clone(items)
	uses := map[string]int{}
	for i := range items {
		_, name := of(&items[i])
		uses[*name]++
	}
	for i := range items {
		if id, name := of(&items[i]); uses[*name] > 1 {
			*name += " #" + link.FormatID(id)
		}
	}
	return items
}

func workspaceName(w *link.Workspace) (int64, *string) { return w.ID, &w.Name }

func membershipName(m *account.Member) (int64, *string) { return m.WorkspaceID, &m.WorkspaceName }
