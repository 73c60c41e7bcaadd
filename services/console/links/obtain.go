package links

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// Obtain looks among the last searchedLinks of the default group, and compares
// the first comparedLinks of those that have the destination.
const (
	searchedLinks = 100_000
	comparedLinks = 100
)

// Domain returns the domain with a host, or the default one for "". It is nil
// unless the actor's workspace may use it.
func (s *Service) Domain(actor account.Actor, host string) *link.Domain {
	if domain := s.directory.Current().Domain(host); domain != nil && domain.UsableBy(actor.WorkspaceID) {
		return domain
	}
	return nil
}

// Shape asks for a code of Length random letters and digits after Prefix. The zero
// Shape leaves the code to the draft, or to its group.
type Shape struct {
	Prefix string
	Length int
}

func (s Shape) draw() string {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	code := []byte(s.Prefix)
	for range s.Length {
		code = append(code, alphabet[rand.IntN(len(alphabet))])
	}
	return string(code)
}

func (s Shape) fits(code string) bool {
	return s == Shape{} || (strings.HasPrefix(code, s.Prefix) && len(code) == len(s.Prefix)+s.Length)
}

// Obtain is Create for a draft of the default group, as other shorteners do it: the
// code may have a shape, and Reuse also finds a link that was imported or made without it.
func (s *Service) Obtain(ctx context.Context, actor account.Actor, draft link.Draft, shape Shape) (link.Link, error) {
	if err := actor.Require(account.Editor); err != nil {
		return link.Link{}, err
	}
	candidates, err := s.candidates(ctx, actor, draft)
	if err != nil {
		return link.Link{}, err
	}
	for _, l := range candidates {
		if s.directory.Current().Name(&l); shape.fits(l.Code) && standsFor(&l, &draft) {
			return l, nil
		}
	}
	if shape == (Shape{}) {
		result, err := s.Create(ctx, actor, draft, "")
		return result.Link, err
	}
	const draws = 10
	for draw := 1; ; draw++ {
		draft.Code = shape.draw()
		if result, err := s.Create(ctx, actor, draft, ""); !problem.Is(err, problem.Conflict) || draw == draws {
			return result.Link, err
		}
	}
}

// candidates returns the links that a draft with Reuse might stand for.
func (s *Service) candidates(ctx context.Context, actor account.Actor, draft link.Draft) ([]link.Link, error) {
	if !draft.Reuse {
		return nil, nil
	}
	if draft.Code != "" {
		l, err := s.Get(ctx, actor, link.Ref{Domain: draft.Domain, Code: draft.Code})
		if problem.Is(err, problem.NotFound) {
			return nil, nil
		}
		return []link.Link{l}, err
	}
	domain := s.Domain(actor, draft.Domain)
	if domain == nil || link.CheckText("url", draft.URL, link.MaxURLBytes) != nil {
		return nil, nil
	}
	group, err := s.directory.Current().GroupIn(ctx, actor.WorkspaceID, 0)
	if err != nil {
		return nil, err
	}
	return linkdb.WithURL(ctx, s.store.Shard(group.Shard), group.ID, domain.ID, draft.URL, searchedLinks, comparedLinks)
}

// standsFor reports whether l sends every visitor where the draft would, and has
// the title and tags that the draft names.
func standsFor(l *link.Link, draft *link.Draft) bool {
	state := l.State(time.Now().UnixMilli())
	if l.HasPassword || (state != link.StateActive && state != link.StateScheduled) {
		return false
	}
	return !slices.ContainsFunc(link.Changed(l.Settings, draft.Settings), func(option string) bool {
		switch option {
		case "title":
			return draft.Title != ""
		case "tags":
			return slices.ContainsFunc(draft.Tags, func(tag string) bool { return !slices.Contains(l.Tags, tag) })
		}
		return option != "external_id" && option != "metadata"
	})
}
