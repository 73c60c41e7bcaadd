package accounts

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/platform/sealed"
	"github.com/hopline/hopline/services/internal/platform/sso"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

const (
	// SSOCallback is the path to which the provider sends people back.
	SSOCallback = "/-/sso/callback"
	// SSOLifetime is how long a person may take at the provider.
	SSOLifetime = 15 * time.Minute
	// AnyDomain among SSO.Domains allows every address, verified or not.
	AnyDomain = "*"

	maxNext = 1500 // bytes, so that a ticket fits in a cookie
)

// SSO is the operator's choices for single sign-on.
type SSO struct {
	Provider *sso.Provider // nil if it is off
	// Domains, unless it is empty, has the domains of the addresses that may sign in.
	Domains []string
	// Landing is where newcomers without an invitation are put. It may be zero.
	Landing account.Place
}

// Errand is what a person goes to the provider for, beyond signing in.
type Errand struct {
	// Next is the page to show afterwards.
	Next string
	// Invitation and Setup are the tokens of the links that they came by.
	Invitation, Setup string
	// TimeZone is for the workspace that they may get.
	TimeZone string
}

// ticket is what the browser keeps while it is at the provider. It is encrypted,
// so any console can finish what another began, and nothing is stored meanwhile.
type ticket struct {
	sso.Attempt
	Errand
	// Session is the session whose account is to be connected, if any.
	Session   int64
	ExpiresAt int64
}

// Departure sends a browser to the provider's Page, with a Ticket for FinishSSO.
type Departure struct{ Page, Ticket string }

// HasSSO reports whether single sign-on is set up.
func (s *Service) HasSSO() bool { return s.cfg.SSO.Provider != nil }

func (s *Service) ticketBox() sealed.Box {
	return sealed.New(s.cfg.Store.Installation.Key("single sign-on"))
}

// StartSSO begins a sign-in at the provider.
func (s *Service) StartSSO(ctx context.Context, client Client, errand Errand) (_ Departure, err error) {
	switch {
	case errand.Setup != "":
		errand.Invitation, err = "", s.CheckSetup(ctx, client, errand.Setup)
	case errand.Invitation != "":
		_, err = s.Invitation(ctx, client, errand.Invitation)
	default:
		err = s.enter(ctx, client, banByHand, ratelimit.Lookups)
	}
	if err != nil {
		return Departure{}, err
	}
	if encoded, _ := json.Marshal(errand.Next); len(encoded) > maxNext {
		errand.Next = ""
	}
	return s.depart(ctx, ticket{Errand: errand})
}

// ConnectSSO begins to tie the actor's account to whoever they are at the provider.
// Nothing else gives an existing account an identity, bar the set-up link.
func (s *Service) ConnectSSO(ctx context.Context, actor account.Actor, password, code, next string) (Departure, error) {
	if err := s.recheck(ctx, actor, password, code); err != nil {
		return Departure{}, err
	}
	if actor.SessionID == 0 {
		return Departure{}, problem.New(problem.Forbidden, "session_required", "an API key may not do this; sign in instead")
	}
	return s.depart(ctx, ticket{Errand: Errand{Next: next}, Session: actor.SessionID})
}

func (s *Service) depart(ctx context.Context, t ticket) (d Departure, err error) {
	if !s.HasSSO() {
		return d, problem.New(problem.NotFound, "no_sso", "this installation has no single sign-on")
	}
	if d.Page, t.Attempt, err = s.cfg.SSO.Provider.Start(ctx, s.ConsoleURL()+SSOCallback); err != nil {
		return d, problem.Outage("the sign-in provider", err)
	}
	t.ExpiresAt = s.now().Add(SSOLifetime).UnixMilli()
	text, err := json.Marshal(t)
	d.Ticket = base64.RawURLEncoding.EncodeToString(s.ticketBox().Seal(text, "ticket"))
	return d, err
}

// Return is what a browser brings back from the provider.
type Return struct {
	Ticket, State, Code string
	// Visitor is whom the browser is signed in as, if anyone.
	Visitor account.Actor
}

// Arrival is the end of a sign-in at the provider.
type Arrival struct {
	SignedIn
	Next string
	// Joined is the workspace of the invitation that was used, if any.
	Joined int64
}

// FinishSSO starts a session for whoever the provider vouches for. Their account is
// found by issuer and subject alone.
func (s *Service) FinishSSO(ctx context.Context, client Client, back Return) (a Arrival, err error) {
	if err := s.enter(ctx, client, banByHand, ratelimit.SignIns); err != nil {
		return a, err
	}
	t, who, err := s.redeem(ctx, back)
	if err != nil {
		return a, err
	}
	s.cfg.Limiter.Refund(ctx, ratelimit.SignIns, ratelimit.Address(client.Address))
	if !s.cfg.SSO.allows(who) {
		return a, problem.New(problem.Forbidden, "sso_domain", "{address:.254q} is not a verified address of a domain that may sign in here", who.Email)
	}
	switch {
	case t.Session != 0:
		err = s.connect(ctx, back.Visitor, who)
	case t.Setup != "":
		err = s.setUpAs(ctx, client, t.Errand, who)
	default:
		a.Joined, err = s.welcome(ctx, client, t.Errand, who)
	}
	if err != nil {
		return a, err
	}
	login, err := accountdb.AccountWithIdentity(ctx, s.db(), who.Hash())
	if err != nil {
		return a, err
	}
	if login.Disabled {
		return a, accountDisabled()
	}
	s.cfg.Guard.RecordGlobal(ctx, actorOf(login), "account.sign_in_sso", login.Name, client.Address.String())
	a.Next = t.Next
	a.SignedIn, err = s.startSessionBy(ctx, client, login, account.BySingleSignOn)
	return a, err
}

// redeem accepts each ticket once, and only with the answer to its own request.
func (s *Service) redeem(ctx context.Context, back Return) (t ticket, who sso.Identity, err error) {
	stale := problem.New(problem.Forbidden, "sso_stale", "this sign-in has expired, has been used or began in another browser; start again")
	encrypted, _ := base64.RawURLEncoding.DecodeString(back.Ticket) // what is malformed does not open
	text, err := s.ticketBox().Open(encrypted, "ticket")
	if !s.HasSSO() || err != nil || json.Unmarshal(text, &t) != nil || t.State != back.State || t.ExpiresAt <= s.now().UnixMilli() ||
		t.Session != 0 && t.Session != back.Visitor.SessionID {
		return t, who, stale
	}
	if back.Code == "" {
		return t, who, problem.New(problem.Forbidden, "sso_refused", "the sign-in provider did not let you in")
	}
	if who, err = s.cfg.SSO.Provider.Finish(ctx, s.ConsoleURL()+SSOCallback, t.Attempt, back.Code); err != nil {
		s.cfg.Log.WarnContext(ctx, "single sign-on failed", "error", err)
		return t, who, problem.New(problem.Forbidden, "sso_failed", "the answer of the sign-in provider could not be confirmed; start again, or ask the operator to see the log")
	}
	if err = accountdb.SpendChallenge(ctx, s.db(), "sso "+t.State, t.ExpiresAt); store.IsDuplicate(err) {
		err = stale
	}
	return t, who, err
}

func (c SSO) allows(who sso.Identity) bool {
	if len(c.Domains) == 0 || slices.Contains(c.Domains, AnyDomain) {
		return true
	}
	at := strings.LastIndexByte(who.Email, '@')
	domain := who.Email[at+1:]
	// Equal lengths keep out the Kelvin sign and the like, which fold to ASCII.
	return who.EmailVerified && at > 0 && slices.ContainsFunc(c.Domains, func(d string) bool { return len(d) == len(domain) && strings.EqualFold(d, domain) })
}

func (s *Service) connect(ctx context.Context, actor account.Actor, who sso.Identity) error {
	err := s.changeAccount(ctx, actor.AccountID, func(tx store.DB, login accountdb.Login) error { return tie(ctx, tx, login.ID, who) })
	if err == nil {
		s.cfg.Guard.RecordGlobal(ctx, actor, "account.connect_sso", actor.Name, who.Email)
	}
	return err
}

func tie(ctx context.Context, tx store.DB, id int64, who sso.Identity) error {
	err := accountdb.SetIdentity(ctx, tx, id, who.Hash())
	if store.IsDuplicate(err) {
		return problem.New(problem.Conflict, "sso_taken", "another account already signs in as that person")
	}
	return err
}

// signupOf names an account after its address. An unverified one is only a label,
// which takes a link or the operator's word.
func signupOf(who sso.Identity, errand Errand, trusted bool) (Signup, error) {
	name, err := account.CleanName(who.Email)
	if err != nil || !who.EmailVerified && !trusted {
		return Signup{}, problem.New(problem.Forbidden, "sso_unverified", "the sign-in provider gave no verified e-mail address; verify it there, or ask for an invitation")
	}
	return Signup{Name: name, TimeZone: errand.TimeZone}, nil
}

func (s *Service) setUpAs(ctx context.Context, client Client, errand Errand, who sso.Identity) error {
	form, err := signupOf(who, errand, true)
	if err != nil {
		return err
	}
	_, err = s.setUp(ctx, client, form, "", func(tx store.DB) error { return tie(ctx, tx, account.FirstID, who) })
	return err
}

// welcome makes an account for a newcomer, and uses any invitation.
func (s *Service) welcome(ctx context.Context, client Client, errand Errand, who sso.Identity) (joined int64, err error) {
	login, err := accountdb.AccountWithIdentity(ctx, s.db(), who.Hash())
	if store.IsMissing(err) {
		return s.admitNewcomer(ctx, client, errand, who)
	}
	if err != nil || errand.Invitation == "" || login.Disabled {
		return 0, err
	}
	invitation, err := s.AcceptInvitation(ctx, actorOf(login), errand.Invitation)
	if err != nil && problem.From(err).Code == "already_member" {
		err = nil
	}
	return invitation.WorkspaceID, err
}

func (s *Service) admitNewcomer(ctx context.Context, client Client, errand Errand, who sso.Identity) (joined int64, err error) {
	form, err := signupOf(who, errand, errand.Invitation != "" || slices.Contains(s.cfg.SSO.Domains, AnyDomain))
	if err != nil {
		return 0, err
	}
	place := account.Invitation{WorkspaceID: s.cfg.SSO.Landing.WorkspaceID, Role: s.cfg.SSO.Landing.Role}
	login, err := s.createAccount(ctx, form, func(tx store.DB, id int64) (err error) {
		switch {
		case errand.Invitation != "":
			place, err = useInvitation(ctx, tx, errand.Invitation, id)
		case place.WorkspaceID != 0:
			err = land(ctx, tx, s.cfg.SSO.Landing, id)
		case s.cfg.OpenRegistration:
			_, err = accountdb.InsertWorkspace(ctx, s.cfg.Store, tx, label(form.Name), form.TimeZone, id)
		}
		if err != nil {
			return err
		}
		return tie(ctx, tx, id, who)
	})
	if err != nil && problem.From(err).Code == "name_taken" {
		err = problem.New(problem.Conflict, "sso_name_taken",
			"there is already an account named {name}; if it is yours, sign in with its password and connect single sign-on under Your account", form.Name)
	}
	if err != nil {
		return 0, err
	}
	s.cfg.Guard.RecordGlobal(ctx, actorOf(login), "account.register", login.Name, client.Address.String())
	if place.WorkspaceID != 0 {
		s.recordJoin(ctx, actorOf(login), place)
	}
	return place.WorkspaceID, nil
}

func land(ctx context.Context, tx store.DB, place account.Place, id int64) error {
	if _, err := controldb.Workspace(ctx, tx, place.WorkspaceID); err != nil {
		return fmt.Errorf("the workspace for newcomers: %w", err)
	}
	return addMember(ctx, tx, place, id)
}
