package server

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/accounts"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/mail"
	"github.com/hopline/hopline/services/internal/platform/sso"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

type signInSettings struct {
	oidc                sso.Config
	domains             List
	workspace           int64
	role, passwords     string
	requireSecondFactor bool
	smtp, mailFrom      string

	sender *mail.Sender // set by check
}

func (s *signInSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.oidc.Issuer, "oidc-issuer", "", "`URL` of an OpenID Connect provider, for single sign-on")
	flags.StringVar(&s.oidc.ClientID, "oidc-client-id", "", "Hopline's `id` at that provider")
	flags.StringVar(&s.oidc.ClientSecret, "oidc-client-secret", "", "its `secret`; prefer HOPLINE_OIDC_CLIENT_SECRET")
	flags.Var(&s.domains, "oidc-domains", "e-mail domains that may use single sign-on, or * for all whom the provider lets in")
	flags.Int64Var(&s.workspace, "oidc-workspace", 0, "`id` of the workspace that newcomers by single sign-on join")
	flags.StringVar(&s.role, "oidc-role", "viewer", "their role there: viewer, editor or owner")
	flags.StringVar(&s.passwords, "passwords", "on", "on, or off to leave single sign-on as the only way in")
	flags.BoolVar(&s.requireSecondFactor, "require-second-factor", false, "make everyone who signs in with a password set up a second factor")
	flags.StringVar(&s.smtp, "smtp", "", "`URL` of a mail server, for invitations and password resets: smtp://user:password@host:587 or smtps://")
	flags.StringVar(&s.mailFrom, "mail-from", "", "`address` that mail comes from")
}

func (s *signInSettings) check() (err error) {
	if s.smtp != "" || s.mailFrom != "" {
		if s.sender, err = mail.New(s.smtp, s.mailFrom); err != nil {
			return fmt.Errorf("--smtp and --mail-from: %w", err)
		}
	}
	for i, domain := range s.domains {
		if s.domains[i] = strings.TrimPrefix(domain, "@"); domain != accounts.AnyDomain && (strings.Contains(domain, "*") || !mail.IsAddress("a@"+s.domains[i])) {
			return fmt.Errorf("--oidc-domains: %q is not a domain such as example.com; name each subdomain", domain)
		}
	}
	_, isRole := account.ParseRole(s.role)
	switch {
	case s.passwords != "on" && s.passwords != "off":
		return errors.New("--passwords must be on or off")
	case !isRole:
		return errors.New("--oidc-role must be viewer, editor or owner")
	case s.oidc == sso.Config{} && len(s.domains) == 0 && s.workspace == 0 && s.passwords == "on":
		return nil
	case s.oidc.Issuer == "" || s.oidc.ClientID == "":
		return errors.New("--passwords off and the --oidc settings need --oidc-issuer and --oidc-client-id")
	case !isSecureURL(s.oidc.Issuer) || strings.Contains(s.oidc.Issuer, "/.well-known/"):
		return errors.New("--oidc-issuer must be like https://accounts.example.com, without /.well-known/openid-configuration")
	case s.workspace < 0:
		return errors.New("--oidc-workspace must be the id of a workspace")
	case s.workspace != 0 && len(s.domains) == 0:
		return errors.New("--oidc-workspace needs --oidc-domains, or anyone with an account at the provider would join; give * if that is meant")
	}
	return nil
}

// isSecureURL allows plain HTTP only on loopback.
func isSecureURL(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	addr, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (addr.IsLoopback() || u.Hostname() == "localhost")
}

func (s *signInSettings) policy() account.Policy {
	return account.Policy{NoPasswords: s.passwords == "off", RequireSecondFactor: s.requireSecondFactor}
}

func (s *signInSettings) singleSignOn() accounts.SSO {
	if s.oidc.Issuer == "" {
		return accounts.SSO{}
	}
	role, _ := account.ParseRole(s.role)
	return accounts.SSO{Provider: sso.New(s.oidc), Domains: s.domains, Landing: account.Place{WorkspaceID: s.workspace, Role: role}}
}

// checkLanding finds a mistyped --oidc-workspace before the first newcomer does.
func (p *Process) checkLanding(ctx context.Context) error {
	id := p.settings.accounts.signIn.workspace
	if id == 0 {
		return nil
	}
	_, err := controldb.Workspace(ctx, p.store.Control(), id)
	if store.IsMissing(err) {
		return fmt.Errorf("--oidc-workspace: there is no workspace %d; GET /api/v1/admin/workspaces lists them", id)
	}
	return err
}
