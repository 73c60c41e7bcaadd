package accounts

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// InvitationLifetime is how long an invitation can be accepted.
const InvitationLifetime = 7 * 24 * time.Hour

// NewInvitation is an invitation with its token, which is shown only once.
type NewInvitation struct {
	account.Invitation
	Token string
	// Mailed says that a mail server has taken the link.
	Mailed bool
}

// Path returns the path and query of the link to pass on.
func (i NewInvitation) Path() string { return "/-/invite?token=" + i.Token }

// Invite needs an owner. note says whom the invitation is for, and may be empty.
// A repeat with the same idempotency key, if there is one, returns the same invitation.
func (s *Service) Invite(ctx context.Context, actor account.Actor, role account.Role, note, idempotencyKey string) (NewInvitation, error) {
	if err := requireOwnerSession(actor); err != nil {
		return NewInvitation{}, err
	}
	if err := checkRole(role); err != nil {
		return NewInvitation{}, err
	}
	note, err := account.CleanLabel("note", note)
	if err != nil {
		return NewInvitation{}, err
	}
	workspace, err := s.Workspace(ctx, actor)
	if err != nil {
		return NewInvitation{}, err
	}
	request, err := s.claim(ctx, actor, idempotencyKey, workspace.ID, role, note)
	if err != nil {
		return NewInvitation{}, err
	}
	now := time.Now()
	invitation := account.Invitation{
		WorkspaceID: workspace.ID, WorkspaceName: workspace.Name, Role: role, Note: note, CreatedBy: actor.AccountID,
		CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(InvitationLifetime).UnixMilli(),
	}
	token, hash := s.secretFor(auth.InvitationToken, actor, request)
	id, repeat, err := controldb.CreateOnce(ctx, s.cfg.Store, request, func(tx store.DB) (int64, error) {
		return insertInvitation(ctx, tx, &invitation, hash)
	})
	if err != nil {
		return NewInvitation{}, err
	}
	if !repeat {
		s.cfg.Guard.Record(ctx, actor, "invitation.create", note, role.String())
		return NewInvitation{Invitation: invitation, Token: token}, nil
	}
	if invitation, err = accountdb.Invitation(ctx, s.db(), hash, now.UnixMilli()); store.IsMissing(err) {
		return NewInvitation{}, alreadyCreated(id)
	}
	return NewInvitation{Invitation: invitation, Token: token}, err
}

func insertInvitation(ctx context.Context, tx store.DB, invitation *account.Invitation, hash []byte) (id int64, err error) {
	open, err := accountdb.Invitations(ctx, tx, invitation.WorkspaceID, invitation.CreatedAt)
	if err != nil {
		return 0, err
	}
	if len(open) >= MaxInvitations {
		return 0, account.TooMany("open invitations", MaxInvitations)
	}
	err = accountdb.InsertInvitation(ctx, tx, invitation, hash)
	return invitation.ID, err
}

// Invitations returns the open invitations, newest first. It needs an owner.
func (s *Service) Invitations(ctx context.Context, actor account.Actor) ([]account.Invitation, error) {
	if err := requireOwnerSession(actor); err != nil {
		return nil, err
	}
	return accountdb.Invitations(ctx, s.db(), actor.WorkspaceID, time.Now().UnixMilli())
}

// RevokeInvitation needs an owner.
func (s *Service) RevokeInvitation(ctx context.Context, actor account.Actor, id int64) error {
	if err := requireOwnerSession(actor); err != nil {
		return err
	}
	var withdrawn account.Invitation
	err := s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		withdrawn, err = accountdb.DeleteInvitation(ctx, tx, actor.WorkspaceID, id)
		return err
	})
	if store.IsMissing(err) {
		return account.NotFound("invitation")
	}
	if err != nil {
		return err
	}
	s.cfg.Guard.Record(ctx, actor, "invitation.revoke", withdrawn.Note, withdrawn.Role.String())
	return nil
}

// Invitation returns what a token invites to, without using it.
func (s *Service) Invitation(ctx context.Context, client Client, token string) (account.Invitation, error) {
	if err := s.enter(ctx, client, banByHand, ratelimit.Lookups); err != nil {
		return account.Invitation{}, err
	}
	invitation, err := openInvitation(ctx, s.db(), token)
	if problem.Is(err, problem.NotFound) {
		err = s.refuseToken(ctx, client, err)
	}
	return invitation, err
}

func openInvitation(ctx context.Context, db store.DB, token string) (account.Invitation, error) {
	invitation, err := accountdb.Invitation(ctx, db, auth.HashToken(token), time.Now().UnixMilli())
	if store.IsMissing(err) {
		err = problem.New(problem.NotFound, "invitation_not_found", "this invitation has been used, has expired or was withdrawn; ask for a new one")
	}
	return invitation, err
}

// Join uses an invitation to make an account, and signs it in.
func (s *Service) Join(ctx context.Context, client Client, token string, form Signup) (SignedIn, error) {
	invitation, err := s.Invitation(ctx, client, token)
	if err != nil {
		return SignedIn{}, err
	}
	if err := form.clean(s.Policy()); err != nil {
		return SignedIn{}, err
	}
	login, err := s.createAccount(ctx, form, func(tx store.DB, id int64) error {
		_, err := useInvitation(ctx, tx, token, id)
		return err
	})
	if err != nil {
		return SignedIn{}, err
	}
	s.cfg.Guard.RecordGlobal(ctx, actorOf(login), "account.register", login.Name, client.Address.String())
	s.recordJoin(ctx, actorOf(login), invitation)
	return s.startSession(ctx, client, login)
}

// AcceptInvitation uses an invitation for the actor's own account.
func (s *Service) AcceptInvitation(ctx context.Context, actor account.Actor, token string) (invitation account.Invitation, err error) {
	if err := actor.RequirePerson(); err != nil {
		return invitation, err
	}
	err = s.cfg.Store.Change(ctx, func(tx store.DB) (err error) {
		invitation, err = useInvitation(ctx, tx, token, actor.AccountID)
		return err
	})
	if err != nil {
		return invitation, err
	}
	s.recordJoin(ctx, actor, invitation)
	return invitation, nil
}

func (s *Service) recordJoin(ctx context.Context, actor account.Actor, invitation account.Invitation) {
	actor.WorkspaceID = invitation.WorkspaceID
	s.cfg.Guard.Record(ctx, actor, "member.join", actor.Name, invitation.Role.String())
}

func useInvitation(ctx context.Context, tx store.DB, token string, accountID int64) (account.Invitation, error) {
	invitation, err := openInvitation(ctx, tx, token)
	if err != nil {
		return invitation, err
	}
	if err := addMember(ctx, tx, account.Place{WorkspaceID: invitation.WorkspaceID, Role: invitation.Role}, accountID); err != nil {
		return invitation, err
	}
	_, err = accountdb.DeleteInvitation(ctx, tx, invitation.WorkspaceID, invitation.ID)
	return invitation, err
}

func addMember(ctx context.Context, tx store.DB, place account.Place, accountID int64) error {
	members, err := accountdb.Members(ctx, tx, place.WorkspaceID)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(members, func(m account.Member) bool { return m.AccountID == accountID }):
		return problem.New(problem.Conflict, "already_member", "you are already a member of this workspace")
	case len(members) >= account.MaxMembers:
		return account.TooMany("members", account.MaxMembers)
	}
	if err := roomForMembership(ctx, tx, accountID); err != nil {
		return err
	}
	return accountdb.SetMember(ctx, tx, place.WorkspaceID, accountID, place.Role)
}
