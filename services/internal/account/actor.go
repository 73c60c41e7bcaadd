// Package account describes who is calling and what they may do.
package account

import (
	"cmp"
	"context"

	"github.com/hopline/hopline/services/internal/problem"
)

// Role is a member's standing in a workspace. Each includes those below it.
type Role uint8

// The roles. The numbers are stored.
const (
	Viewer Role = 1
	Editor Role = 2
	Owner  Role = 3
)

var roleNames = map[Role]string{Viewer: "viewer", Editor: "editor", Owner: "owner"}

// String returns the role's name in the API, or "" for no role.
func (r Role) String() string { return roleNames[r] }

// ParseRole is the inverse of String.
func ParseRole(name string) (Role, bool) {
	for role, n := range roleNames {
		if n == name {
			return role, true
		}
	}
	return 0, false
}

// Credential is what a caller presents. The console passes it on to the
// creator, which checks it for itself.
type Credential struct {
	// Token is an API key or the value of a session cookie.
	Token string
	// WorkspaceID picks one of the account's workspaces; zero means its
	// first. A stored API key belongs to one workspace and allows no other.
	WorkspaceID int64
}

// Actor is an authenticated caller, acting in one workspace.
type Actor struct {
	// AccountID is zero for a workspace's key, and Name is then the key's.
	AccountID int64
	Name      string
	Admin     bool // administers the installation
	// WorkspaceID and Role are zero for an account that has no workspace.
	WorkspaceID int64
	Role        Role
	KeyID       int64 // zero for a session and for HOPLINE_ADMIN_KEY
	SessionID   int64 // zero for a key
	ReadOnly    bool  // the key may change nothing
	// ConversionsOnly means that the key may do nothing else; see ForConversions.
	ConversionsOnly bool
	// ViewersSeeRecipients is the workspace's setting of that name.
	ViewersSeeRecipients bool
	// MustEnrol marks a session that has no rights until it sets up a second factor.
	MustEnrol bool

	Credential Credential
}

// Require returns a Forbidden error unless the actor holds at least role.
// Every role above Viewer implies a write, which a read-only key may not do.
func (a Actor) Require(role Role) error {
	switch {
	case a.Role < role:
		return cmp.Or[error](a.requireEnrolled(), problem.New(problem.Forbidden, "forbidden:role", "this needs the {role} role in the workspace", role))
	case role > Viewer:
		return a.RequireWrite()
	}
	return nil
}

// RequireWrite returns a Forbidden error if the actor is a read-only key.
func (a Actor) RequireWrite() error {
	if a.ReadOnly {
		return problem.New(problem.Forbidden, "read_only_key", "this API key is read-only")
	}
	return nil
}

// SeesRecipients reports whether the actor may see more of a campaign than its
// totals: its rows, the values of its columns, its links and who opened them.
func (a Actor) SeesRecipients() bool {
	return a.Role >= Editor && !a.ReadOnly || a.Role >= Viewer && a.ViewersSeeRecipients
}

// RequireRecipients returns a Forbidden error unless the actor SeesRecipients.
func (a Actor) RequireRecipients() error {
	if !a.SeesRecipients() {
		return problem.New(problem.Forbidden, "totals_only", "viewers and read-only keys see only a campaign's totals, unless an owner allows more in the workspace's settings")
	}
	return nil
}

// RequireAdmin returns a Forbidden error unless the actor administers the
// installation. An administrator's key is never read-only.
func (a Actor) RequireAdmin() error {
	if !a.Admin {
		return problem.New(problem.Forbidden, "forbidden:admin", "this needs an administrator")
	}
	return nil
}

// RequirePerson returns a Forbidden error for an ordinary API key. It guards
// whatever grants access, so that a leaked key cannot outlive its revocation.
func (a Actor) RequirePerson() error {
	if a.KeyID != 0 && !a.Admin {
		return problem.New(problem.Forbidden, "session_required", "an API key may not do this; sign in instead")
	}
	return a.requireEnrolled()
}

type credentialKey struct{}

// WithCredential returns a context that carries c to the creator.
func WithCredential(ctx context.Context, c Credential) context.Context {
	return context.WithValue(ctx, credentialKey{}, c)
}

// CredentialFrom returns the credential in ctx, which is empty if there is none.
func CredentialFrom(ctx context.Context) Credential {
	c, _ := ctx.Value(credentialKey{}).(Credential)
	return c
}

type recheckKey struct{}

// WithRecheck returns a context in which Recheck calls check.
func WithRecheck(ctx context.Context, check func(context.Context) error) context.Context {
	return context.WithValue(ctx, recheckKey{}, check)
}

// Recheck returns an error if the caller of a long request has lost their access
// since it began. Call it between reading something new and passing it on.
func Recheck(ctx context.Context) error {
	if check, ok := ctx.Value(recheckKey{}).(func(context.Context) error); ok {
		return check(ctx)
	}
	return nil
}
