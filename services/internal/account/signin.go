package account

import "github.com/hopline/hopline/services/internal/problem"

// SignInMethod is how a session began.
type SignInMethod uint8

// The methods. The numbers are stored.
const (
	ByPassword SignInMethod = 0
	// ByPasswordToEnrol is ByPassword where a second factor was required. It binds
	// even a process that was not told of the requirement.
	ByPasswordToEnrol SignInMethod = 1
	BySingleSignOn    SignInMethod = 2
)

// Policy is what the operator asks of signing in. The zero value asks nothing.
type Policy struct {
	// NoPasswords leaves single sign-on as the only way in.
	NoPasswords bool
	// RequireSecondFactor holds for whoever signs in with a password.
	RequireSecondFactor bool
}

// RequirePasswords returns a Forbidden error if passwords are turned off.
func (p Policy) RequirePasswords() error {
	if p.NoPasswords {
		return problem.New(problem.Forbidden, "passwords_off", "passwords are turned off here; use single sign-on")
	}
	return nil
}

// Place is a role in a workspace.
type Place struct {
	WorkspaceID int64
	Role        Role
}

func (a Actor) requireEnrolled() error {
	if a.MustEnrol {
		return problem.New(problem.Forbidden, "second_factor_required", "this installation requires a second factor; set one up first")
	}
	return nil
}
