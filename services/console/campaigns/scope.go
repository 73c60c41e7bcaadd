package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

const scanLinks = 1000

// Scope names the links that a fix may change: those that a campaign or an
// import made or, if Kind is empty, all of a group's.
type Scope struct {
	Kind campaign.Kind
	ID   int64
}

// target is a Scope that has been looked up.
type target struct {
	group link.Group
	// source has the ID zero for a whole group.
	source campaign.Job
}

func (s *Service) target(ctx context.Context, actor account.Actor, scope Scope, role account.Role) (t target, err error) {
	if err := actor.Require(account.Viewer); err != nil {
		return t, err
	}
	groupID := scope.ID
	if scope.Kind != "" {
		if t.source, err = s.Get(ctx, actor, scope.Kind, scope.ID); err != nil {
			return t, err
		}
		groupID = t.source.GroupID
	}
	if groupID <= 0 { // never the default group by accident
		return t, problem.New(problem.NotFound, "group_not_found", "there is no such group")
	}
	if t.group, err = s.group(ctx, actor, groupID); err != nil {
		return t, err
	}
	return t, actor.Require(role)
}

// confine returns a fix that reaches the target's links.
func (t target) confine(fix campaign.Job) campaign.Job {
	fix.WorkspaceID, fix.GroupID, fix.Name = t.group.WorkspaceID, t.group.ID, t.group.Name
	if t.source.ID != 0 {
		fix.Name, fix.Spec.Groups, fix.Spec.Source = t.source.Name, t.source.Spec.Groups, campaign.JobRef{Kind: t.source.Kind, ID: t.source.ID}
	}
	return fix
}

// eachLink visits the target's links that are not deleted, until visit returns false.
func (s *Service) eachLink(ctx context.Context, t target, visit func(*link.Link) bool) error {
	if t.source.ID != 0 {
		return s.eachOwnLink(ctx, t.source, visit)
	}
	for after := int64(0); ; {
		links, err := linkdb.Scan(ctx, s.cfg.Store.Shard(t.group.Shard), t.group.ID, linkdb.Filter{}, after, scanLinks)
		if err != nil || !visitKept(links, visit) || len(links) < scanLinks {
			return err
		}
		after = links[len(links)-1].ID
	}
}

func (s *Service) eachOwnLink(ctx context.Context, source campaign.Job, visit func(*link.Link) bool) error {
	home, err := s.shard(ctx, source.GroupID)
	if err != nil {
		return err
	}
	for seq := range source.Spec.Chunks {
		byGroup, err := campaigndb.OwnLinks(ctx, home, source, seq)
		if err != nil {
			return err
		}
		for groupID, ids := range byGroup {
			db, err := s.shard(ctx, groupID)
			if err != nil {
				return err
			}
			if links, err := linkdb.Uncounted(ctx, db, groupID, ids); err != nil || !visitKept(links, visit) {
				return err
			}
		}
	}
	return nil
}

func visitKept(links []link.Link, visit func(*link.Link) bool) (more bool) {
	for i := range links {
		if links[i].Life == link.Kept && !visit(&links[i]) {
			return false
		}
	}
	return true
}

// Subject is what a page says of a scope.
type Subject struct {
	Name string
	// Example is one of the destinations as people read it, or empty.
	Example string
}

// Describe returns the subject of a scope's fixes.
func (s *Service) Describe(ctx context.Context, actor account.Actor, scope Scope) (Subject, error) {
	t, err := s.target(ctx, actor, scope, account.Viewer)
	if err != nil {
		return Subject{}, err
	}
	subject := Subject{Name: t.confine(campaign.Job{}).Name}
	if concealed, err := s.conceals(ctx, actor, t); concealed || err != nil {
		return subject, err
	}
	err = s.eachLink(ctx, t, func(l *link.Link) bool {
		subject.Example = campaign.Readable(l.URL)
		return false
	})
	return subject, err
}
