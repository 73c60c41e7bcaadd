// Package sso asks an OpenID Connect provider who someone is, by the code flow
// with PKCE.
package sso

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const timeout = 10 * time.Second

// Config names a provider, and this program as its client.
type Config struct{ Issuer, ClientID, ClientSecret string }

// Provider is safe for concurrent use.
type Provider struct {
	cfg    Config
	client *http.Client
	// found is set on first use, so that a provider that is down stops no start.
	found atomic.Pointer[oidc.Provider]
}

// New returns a Provider. It connects to nothing.
func New(cfg Config) *Provider { return &Provider{cfg: cfg, client: &http.Client{Timeout: timeout}} }

// Attempt holds the secrets of one sign-in, from Start to Finish.
type Attempt struct{ State, Nonce, Verifier string }

// Identity is whom a provider vouches for.
type Identity struct {
	Issuer, Subject, Email string
	EmailVerified          bool
}

// Hash names the issuer and subject together.
func (i Identity) Hash() []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s%s", len(i.Issuer), i.Issuer, i.Subject))
	return sum[:]
}

func (p *Provider) discover(ctx context.Context, returnTo string) (provider *oidc.Provider, client *oauth2.Config, err error) {
	if provider = p.found.Load(); provider == nil {
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.cfg.Issuer); err != nil {
			return nil, nil, err
		}
		p.found.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: p.cfg.ClientID, ClientSecret: p.cfg.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: returnTo, Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// Start returns the provider's page, which sends the browser on to returnTo.
func (p *Provider) Start(ctx context.Context, returnTo string) (page string, a Attempt, err error) {
	_, client, err := p.discover(ctx, returnTo)
	if err != nil {
		return "", a, err
	}
	a = Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), a, nil
}

// Finish trades the code that the browser came back with. The caller has checked
// that it came with the attempt's State.
func (p *Provider) Finish(ctx context.Context, returnTo string, a Attempt, code string) (Identity, error) {
	provider, client, err := p.discover(ctx, returnTo)
	if err != nil {
		return Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return Identity{}, err
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: p.cfg.ClientID}).Verify(ctx, signed)
	if err != nil {
		return Identity{}, err
	}
	if token.Nonce != a.Nonce || token.Subject == "" {
		return Identity{}, errors.New("the ID token has another nonce, or no subject")
	}
	var claims struct {
		Email    string `json:"email"`
		Verified any    `json:"email_verified"` // some providers send a string
	}
	if err := token.Claims(&claims); err != nil {
		return Identity{}, err
	}
	who := Identity{p.cfg.Issuer, token.Subject, claims.Email, claims.Verified == true || claims.Verified == "true"}
	if who.Email != "" || provider.UserInfoEndpoint() == "" {
		return who, nil
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return Identity{}, err
	}
	if info.Subject != who.Subject {
		return Identity{}, errors.New("the user info is of another subject than the ID token")
	}
	who.Email, who.EmailVerified = info.Email, info.EmailVerified
	return who, nil
}
