package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
)

func (h accountRoutes) mountWorkspaces(r *Router) {
	r.Handle(http.MethodGet, "/api/v1/workspaces", h.workspaces)
	r.Handle(http.MethodPost, "/api/v1/workspaces", h.createWorkspace, Personal)
	r.Handle(http.MethodGet, "/api/v1/workspace", h.workspace)
	r.Handle(http.MethodPatch, "/api/v1/workspace", h.updateWorkspace)
	r.Handle(http.MethodGet, "/api/v1/members", h.members)
	r.Handle(http.MethodPatch, "/api/v1/members/{id}", h.setRole)
	r.Handle(http.MethodDelete, "/api/v1/members/{id}", h.removeMember)
	r.Handle(http.MethodGet, "/api/v1/invitations", h.invitations)
	r.Handle(http.MethodPost, "/api/v1/invitations", h.invite)
	r.Handle(http.MethodDelete, "/api/v1/invitations/{id}", h.revokeInvitation)
	r.Handle(http.MethodPost, "/api/v1/account/invitations", h.acceptInvitation, Personal)
	r.Handle(http.MethodGet, "/api/v1/audit", listed(eventOf, h.accounts.Audit))
	r.Handle(http.MethodGet, "/api/v1/admin/audit", listed(eventOf, h.accounts.InstallationAudit))
}

type workspaceJSON struct {
	ID           string  `json:"id"`
	Name         string  `json:"name"`
	TimeZone     *string `json:"time_zone"`
	DefaultGroup string  `json:"default_group"`
	CreatedAt    Time    `json:"created_at"`

	ViewersSeeRecipients bool  `json:"viewers_see_recipients"`
	EraseAfterDays       int64 `json:"erase_after_days"`
}

func workspaceOf(w link.Workspace) workspaceJSON {
	return workspaceJSON{link.FormatID(w.ID), w.Name, orNull(w.TimeZone), link.FormatID(w.DefaultGroupID), Time(w.CreatedAt), w.ViewersSeeRecipients, w.EraseAfterDays}
}

func (h accountRoutes) workspaces(ctx context.Context, c *Call) error {
	joined, err := h.accounts.Workspaces(ctx, c.Actor)
	return replyPart(c, func(m account.Member) map[string]string {
		return map[string]string{"id": link.FormatID(m.WorkspaceID), "name": m.WorkspaceName, "role": m.Role.String()}
	}, joined, err)
}

func (h accountRoutes) workspace(ctx context.Context, c *Call) error {
	workspace, err := h.accounts.Workspace(ctx, c.Actor)
	return replyWith(c, http.StatusOK, workspaceOf, workspace, err)
}

func (h accountRoutes) createWorkspace(ctx context.Context, c *Call) error {
	var body struct {
		Name     string `json:"name"`
		TimeZone string `json:"time_zone"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	workspace, err := h.accounts.CreateWorkspace(ctx, c.Actor, accounts.WorkspaceDraft(body), c.IdempotencyKey())
	return replyWith(c, http.StatusCreated, workspaceOf, workspace, err)
}

func (h accountRoutes) updateWorkspace(ctx context.Context, c *Call) error {
	var body struct {
		Name     clearable `json:"name"`
		TimeZone clearable `json:"time_zone"`

		ViewersSeeRecipients *bool  `json:"viewers_see_recipients"`
		EraseAfterDays       *int64 `json:"erase_after_days"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	workspace, err := h.accounts.UpdateWorkspace(ctx, c.Actor, accounts.WorkspacePatch{
		Name: body.Name.value, TimeZone: body.TimeZone.value, ViewersSeeRecipients: body.ViewersSeeRecipients, EraseAfterDays: body.EraseAfterDays,
	})
	return replyWith(c, http.StatusOK, workspaceOf, workspace, err)
}

type memberJSON struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Role      string `json:"role"`
	Disabled  bool   `json:"disabled"`
	CreatedAt Time   `json:"created_at"`
}

func memberOf(m account.Member) memberJSON {
	return memberJSON{link.FormatID(m.AccountID), m.Name, m.Role.String(), m.Disabled, Time(m.CreatedAt)}
}

func (h accountRoutes) members(ctx context.Context, c *Call) error {
	members, err := h.accounts.Members(ctx, c.Actor)
	return replyPart(c, memberOf, members, err)
}

func (h accountRoutes) setRole(ctx context.Context, c *Call) error {
	var body struct {
		Role string `json:"role"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	role, _ := account.ParseRole(body.Role) // the service refuses no role
	member, err := h.accounts.SetRole(ctx, c.Actor, c.id("id"), role)
	return replyWith(c, http.StatusOK, memberOf, member, err)
}

func (h accountRoutes) removeMember(ctx context.Context, c *Call) error {
	return c.done(h.accounts.RemoveMember(ctx, c.Actor, c.id("id")))
}

type invitationJSON struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Role      string `json:"role"`
	Note      string `json:"note"`
	Token     string `json:"token,omitempty"`
	URL       string `json:"url,omitempty"`
	Mailed    *bool  `json:"mailed,omitempty"`
	CreatedAt Time   `json:"created_at"`
	ExpiresAt Time   `json:"expires_at"`
}

func invitationOf(i account.Invitation) invitationJSON {
	return invitationJSON{
		ID: link.FormatID(i.ID), Workspace: link.FormatID(i.WorkspaceID), Role: i.Role.String(), Note: i.Note,
		CreatedAt: Time(i.CreatedAt), ExpiresAt: Time(i.ExpiresAt),
	}
}

func (h accountRoutes) invitations(ctx context.Context, c *Call) error {
	invitations, err := h.accounts.Invitations(ctx, c.Actor)
	return replyPart(c, invitationOf, invitations, err)
}

func (h accountRoutes) invite(ctx context.Context, c *Call) error {
	var body struct {
		Role     string `json:"role"`
		Note     string `json:"note"`
		Email    string `json:"email"`
		Language string `json:"language"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	role, _ := account.ParseRole(body.Role) // the service refuses no role
	made, err := h.accounts.InviteByMail(ctx, c.Actor, role, body.Note, c.addressee(body.Email, body.Language), c.IdempotencyKey())
	if err != nil {
		return err
	}
	answer := invitationOf(made.Invitation)
	answer.Token, answer.URL = made.Token, h.accounts.LinkOrigin(session.Origin(c.RequestContext))+made.Path()
	if body.Email != "" {
		answer.Mailed = &made.Mailed
	}
	return c.Reply(http.StatusCreated, answer)
}

func (h accountRoutes) revokeInvitation(ctx context.Context, c *Call) error {
	return c.done(h.accounts.RevokeInvitation(ctx, c.Actor, c.id("id")))
}

func (h accountRoutes) acceptInvitation(ctx context.Context, c *Call) error {
	var body struct {
		Token string `json:"token"`
	}
	if err := c.Decode(&body); err != nil {
		return err
	}
	invitation, err := h.accounts.AcceptInvitation(ctx, c.Actor, body.Token)
	return replyWith(c, http.StatusOK, invitationOf, invitation, err)
}

type eventJSON struct {
	At          Time    `json:"at"`
	Account     *string `json:"account"`
	AccountName string  `json:"account_name"`
	Key         *string `json:"key"`
	Action      string  `json:"action"`
	Subject     string  `json:"subject"`
	Detail      string  `json:"detail"`
}

func eventOf(e account.Event) eventJSON {
	return eventJSON{Time(e.At), orNull(link.FormatID(e.AccountID)), e.AccountName, orNull(link.FormatID(e.KeyID)), e.Action, e.Subject, e.Detail}
}
