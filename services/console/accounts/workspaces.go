package accounts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/timezone"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// Workspaces returns the workspaces in which the actor can act, its first one first.
func (s *Service) Workspaces(ctx context.Context, actor account.Actor) ([]account.Member, error) {
	if actor.MustEnrol {
		return nil, nil
	}
	if actor.AccountID == 0 {
		workspace, err := s.Workspace(ctx, actor)
		return []account.Member{{WorkspaceID: workspace.ID, WorkspaceName: workspace.Name, Role: actor.Role, CreatedAt: workspace.CreatedAt}}, err
	}
	members, err := accountdb.Memberships(ctx, s.db(), actor.AccountID)
	return slices.DeleteFunc(members, func(m account.Member) bool {
		return actor.KeyID != 0 && m.WorkspaceID != actor.WorkspaceID
	}), err
}

// Workspace returns the workspace in which the actor is acting.
func (s *Service) Workspace(ctx context.Context, actor account.Actor) (link.Workspace, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return link.Workspace{}, err
	}
	return controldb.Workspace(ctx, s.db(), actor.WorkspaceID)
}

// MayCreateWorkspace reports whether the actor may call CreateWorkspace. Where
// registration is closed, an invited viewer must not be able to make a place in
// which they can publish links.
func (s *Service) MayCreateWorkspace(actor account.Actor) bool {
	return actor.Admin || (s.cfg.OpenRegistration && actor.KeyID == 0 && !actor.MustEnrol)
}

// WorkspaceDraft describes a workspace to be made.
type WorkspaceDraft struct {
	Name string
	// TimeZone is an IANA name, or empty for the installation's zone.
	TimeZone string
}

func (d *WorkspaceDraft) clean() (err error) {
	if d.Name, err = account.RequireLabel("name", d.Name); err != nil {
		return err
	}
	d.TimeZone, err = cleanZone(d.TimeZone)
	return err
}

func cleanZone(name string) (string, error) {
	name = strings.TrimSpace(name)
	_, err := timezone.Load("time_zone", name)
	return name, err
}

// DefaultZone returns the time zone of a workspace that has chosen none.
func (s *Service) DefaultZone() *time.Location { return s.cfg.Directory.DefaultZone() }

// CreateWorkspace makes a workspace that the actor owns. A repeat with the same
// idempotency key, which may be empty, returns the same workspace.
func (s *Service) CreateWorkspace(ctx context.Context, actor account.Actor, draft WorkspaceDraft, idempotencyKey string) (link.Workspace, error) {
	if !s.MayCreateWorkspace(actor) {
		return link.Workspace{}, actor.RequireAdmin()
	}
	if err := draft.clean(); err != nil {
		return link.Workspace{}, err
	}
	request, err := s.claim(ctx, actor, idempotencyKey, draft)
	if err != nil {
		return link.Workspace{}, err
	}
	id, repeat, err := controldb.CreateOnce(ctx, s.cfg.Store, request, func(tx store.DB) (int64, error) {
		if err := roomForMembership(ctx, tx, actor.AccountID); err != nil {
			return 0, err
		}
		workspace, err := accountdb.InsertWorkspace(ctx, s.cfg.Store, tx, draft.Name, draft.TimeZone, actor.AccountID)
		return workspace.ID, err
	})
	if err != nil {
		return link.Workspace{}, err
	}
	if !repeat {
		actor.WorkspaceID = id
		s.cfg.Guard.Record(ctx, actor, "workspace.create", draft.Name, "")
	}
	return controldb.Workspace(ctx, s.db(), id)
}

func roomForMembership(ctx context.Context, tx store.DB, accountID int64) error {
	joined, err := accountdb.Memberships(ctx, tx, accountID)
	if err == nil && len(joined) >= account.MaxMemberships {
		return account.TooMany("workspaces for one account", account.MaxMemberships)
	}
	return err
}

// WorkspacePatch sets the fields of a workspace that are not nil.
type WorkspacePatch struct {
	Name, TimeZone       *string
	ViewersSeeRecipients *bool
	// EraseAfterDays is zero for never.
	EraseAfterDays *int64
}

func (p WorkspacePatch) apply(w *link.Workspace) error {
	draft := WorkspaceDraft{Name: *cmp.Or(p.Name, &w.Name), TimeZone: *cmp.Or(p.TimeZone, &w.TimeZone)}
	if err := draft.clean(); err != nil {
		return err
	}
	w.Name, w.TimeZone = draft.Name, draft.TimeZone
	w.ViewersSeeRecipients, w.EraseAfterDays = *cmp.Or(p.ViewersSeeRecipients, &w.ViewersSeeRecipients), *cmp.Or(p.EraseAfterDays, &w.EraseAfterDays)
	if w.EraseAfterDays < 0 || w.EraseAfterDays > link.MaxEraseAfterDays {
		return problem.Field("erase_after_days", "invalid_option:between", "must be between {least} and {most}", 0, link.MaxEraseAfterDays)
	}
	return nil
}

// UpdateWorkspace needs an owner.
func (s *Service) UpdateWorkspace(ctx context.Context, actor account.Actor, patch WorkspacePatch) (link.Workspace, error) {
	if err := actor.Require(account.Owner); err != nil {
		return link.Workspace{}, err
	}
	var before, after link.Workspace
	err := s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if before, err = controldb.Workspace(ctx, tx, actor.WorkspaceID); err != nil {
			return err
		}
		after = before
		if err := patch.apply(&after); err != nil {
			return err
		}
		return accountdb.UpdateWorkspace(ctx, tx, after)
	})
	if err != nil {
		return link.Workspace{}, err
	}
	if after.Name != before.Name {
		s.cfg.Guard.Record(ctx, actor, "workspace.rename", after.Name, "")
	}
	if after.TimeZone != before.TimeZone {
		s.cfg.Guard.Record(ctx, actor, "workspace.set_time_zone", cmp.Or(after.TimeZone, s.DefaultZone().String()), "")
	}
	if after.ViewersSeeRecipients != before.ViewersSeeRecipients {
		s.cfg.Guard.Record(ctx, actor, "workspace.guard_recipients", after.Name, fmt.Sprint("viewers_see_recipients=", after.ViewersSeeRecipients))
	}
	if after.EraseAfterDays != before.EraseAfterDays {
		s.cfg.Guard.Record(ctx, actor, "workspace.guard_recipients", after.Name, fmt.Sprint("erase_after_days=", after.EraseAfterDays))
	}
	return after, nil
}

// Members returns the members of the actor's workspace.
func (s *Service) Members(ctx context.Context, actor account.Actor) ([]account.Member, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return nil, err
	}
	return accountdb.Members(ctx, s.db(), actor.WorkspaceID)
}

// requireOwnerSession guards the changes to who can get into a workspace.
func requireOwnerSession(actor account.Actor) error {
	if err := actor.Require(account.Owner); err != nil {
		return err
	}
	return actor.RequirePerson()
}

func checkRole(role account.Role) error {
	if role.String() == "" {
		return problem.Field("role", "invalid_role", "must be owner, editor or viewer")
	}
	return nil
}

// SetRole needs an owner. A workspace always keeps one.
func (s *Service) SetRole(ctx context.Context, actor account.Actor, accountID int64, role account.Role) (member account.Member, err error) {
	if err := requireOwnerSession(actor); err != nil {
		return member, err
	}
	if err := checkRole(role); err != nil {
		return member, err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if member, err = movableMember(ctx, tx, actor.WorkspaceID, accountID, role); err != nil {
			return err
		}
		return accountdb.SetMember(ctx, tx, actor.WorkspaceID, accountID, role)
	})
	if err != nil {
		return member, err
	}
	s.cfg.Guard.Record(ctx, actor, "member.set_role", member.Name, member.Role.String()+" → "+role.String())
	member.Role = role
	return member, nil
}

// RemoveMember needs an owner, unless the actor is leaving. It revokes the
// member's own keys in the workspace.
func (s *Service) RemoveMember(ctx context.Context, actor account.Actor, accountID int64) error {
	err := actor.RequirePerson()
	if accountID != actor.AccountID {
		err = requireOwnerSession(actor)
	}
	if err != nil {
		return err
	}
	var member account.Member
	err = s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		if member, err = movableMember(ctx, tx, actor.WorkspaceID, accountID, 0); err != nil {
			return err
		}
		return accountdb.DeleteMember(ctx, tx, actor.WorkspaceID, accountID)
	})
	if err != nil {
		return err
	}
	s.cfg.Guard.Record(ctx, actor, "member.remove", member.Name, "")
	return nil
}

// movableMember returns a member, unless giving them role would leave the
// workspace without an owner who can sign in.
func movableMember(ctx context.Context, tx store.DB, workspaceID, accountID int64, role account.Role) (account.Member, error) {
	members, err := accountdb.Members(ctx, tx, workspaceID)
	if err != nil {
		return account.Member{}, err
	}
	i := slices.IndexFunc(members, func(m account.Member) bool { return m.AccountID == accountID })
	if i < 0 {
		return account.Member{}, account.NotFound("member")
	}
	otherOwner := slices.ContainsFunc(members, func(m account.Member) bool {
		return m.IsActiveOwner() && m.AccountID != accountID
	})
	if members[i].Role == account.Owner && role != account.Owner && !otherOwner {
		return account.Member{}, problem.New(problem.Conflict, "last_owner", "a workspace needs an owner; make someone else one first")
	}
	return members[i], nil
}
