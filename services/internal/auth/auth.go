// Package auth tells who a caller is, and keeps the audit log.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

// MinAdminKey is the fewest characters in HOPLINE_ADMIN_KEY.
const MinAdminKey = 32

const (
	cachedCredentials = 10_000
	touchInterval     = time.Minute
	writeTimeout      = 10 * time.Second
)

// Config sets up a Guard.
type Config struct {
	Store *store.Store
	// AdminKey, unless it is empty, is a key of the first administrator.
	AdminKey string
	// Policy also holds for the sessions that began before it did.
	Policy account.Policy
	Log    *slog.Logger
}

// Guard authenticates callers and records what they change.
type Guard struct {
	cfg       Config
	sealKey   []byte
	adminHash []byte // nil without an AdminKey
	holders   *lru.Cache[[sha256.Size]byte, *holder]
	touches   *coalesce.Runner[int64, int64]
	records   *coalesce.Runner[account.Event, account.Event]
	notes     *coalesce.Runner[account.Event, account.Event]
	eventID   atomic.Int64
}

// holder is what one credential stood for at one control version.
type holder struct {
	version      int64
	actor        account.Actor // without a workspace
	members      []account.Member
	expiresAt    int64
	secondFactor bool // of the account
	lastUsed     atomic.Int64
}

// New returns a Guard. With an AdminKey, it makes the first administrator if
// there is none. Any number of processes may do so at once.
func New(ctx context.Context, cfg Config) (*Guard, error) {
	holders, err := lru.New[[sha256.Size]byte, *holder](cachedCredentials)
	if err != nil {
		return nil, err
	}
	g := &Guard{cfg: cfg, sealKey: cfg.Store.Installation.Key("token seal"), holders: holders}
	g.touches = coalesce.New(coalesce.Options{MaxSize: 1000, MaxQueued: cachedCredentials, Timeout: writeTimeout}, g.writeTouches)
	g.openAudit()
	if cfg.AdminKey == "" {
		return g, nil
	}
	if err := CheckAdminKey(cfg.AdminKey); err != nil {
		return nil, err
	}
	// A key read from a file often ends in a newline, which no header can carry.
	g.adminHash = HashToken(strings.TrimSpace(cfg.AdminKey))
	if _, err := accountdb.EnsureFirst(ctx, cfg.Store); err != nil {
		return nil, fmt.Errorf("creating the first administrator: %w", err)
	}
	return g, nil
}

// Policy returns what the operator asks of signing in.
func (g *Guard) Policy() account.Policy { return g.cfg.Policy }

// CheckAdminKey returns an error if key is set but too short.
func CheckAdminKey(key string) error {
	if key != "" && utf8.RuneCountInString(strings.TrimSpace(key)) < MinAdminKey {
		return fmt.Errorf("HOPLINE_ADMIN_KEY must have at least %d characters", MinAdminKey)
	}
	return nil
}

// Subject returns the key under which an actor's requests are rate limited.
// The sessions of an account share one, so signing in again gains nothing.
func Subject(actor account.Actor) string {
	switch {
	case actor.KeyID != 0:
		return "key:" + strconv.FormatInt(actor.KeyID, 10)
	case actor.SessionID != 0:
		return "account:" + strconv.FormatInt(actor.AccountID, 10)
	}
	return "admin"
}

// Authenticate returns who holds a credential, as of view. With a Fresh view,
// a revocation holds from the moment that it is acknowledged. It makes no query
// for a credential that it has seen since the last change.
func (g *Guard) Authenticate(ctx context.Context, view *directory.View, c account.Credential) (account.Actor, error) {
	if c.Token == "" {
		return account.Actor{}, problem.New(problem.Unauthenticated, "unauthenticated", "send an API key as Authorization: Bearer KEY")
	}
	h, err := g.holder(ctx, view.Version, c.Token)
	if err != nil {
		return account.Actor{}, err
	}
	now := time.Now().UnixMilli()
	if h.expiresAt != 0 && h.expiresAt <= now {
		return account.Actor{}, problem.New(problem.Unauthenticated, "credential_expired", "the API key or session has expired")
	}
	if last := h.lastUsed.Load(); h.actor.KeyID != 0 && now-last > touchInterval.Milliseconds() && h.lastUsed.CompareAndSwap(last, now) {
		g.touches.Send(h.actor.KeyID)
	}
	if err := h.actor.RequirePurpose(ctx); err != nil {
		return account.Actor{}, err
	}
	return h.actIn(c)
}

func (h *holder) actIn(c account.Credential) (account.Actor, error) {
	actor := h.actor
	actor.Credential = c
	if actor.MustEnrol {
		return actor, nil
	}
	for _, member := range h.members {
		if c.WorkspaceID == 0 || c.WorkspaceID == member.WorkspaceID {
			actor.WorkspaceID, actor.Role, actor.ViewersSeeRecipients = member.WorkspaceID, member.Role, member.ViewersSeeRecipients
			// The creator must pick the same one, whatever changes meanwhile.
			actor.Credential.WorkspaceID = member.WorkspaceID
			return actor, nil
		}
	}
	if c.WorkspaceID != 0 {
		return account.Actor{}, problem.New(problem.NotFound, "workspace_not_found", "you have no workspace with the id {id}", c.WorkspaceID)
	}
	return actor, nil
}

func (g *Guard) holder(ctx context.Context, version int64, token string) (*holder, error) {
	hash := sha256.Sum256([]byte(token))
	if h, ok := g.holders.Get(hash); ok && h.version == version {
		return h, nil
	}
	h := &holder{version: version}
	var err error
	switch {
	case subtle.ConstantTimeCompare(hash[:], g.adminHash) == 1:
		err = g.loadAccount(ctx, h, account.FirstID)
	case g.issued(KeyToken, token):
		err = g.loadKey(ctx, h, hash[:])
	case g.issued(SessionToken, token):
		err = g.loadSession(ctx, h, hash[:])
	default:
		err = invalidCredential()
	}
	if store.IsMissing(err) {
		return nil, invalidCredential()
	}
	if err != nil {
		return nil, err
	}
	g.holders.Add(hash, h)
	return h, nil
}

func invalidCredential() error {
	return problem.New(problem.Unauthenticated, "invalid_credential", "the API key or session is unknown or has been revoked")
}

func (g *Guard) loadAccount(ctx context.Context, h *holder, id int64) error {
	login, err := accountdb.Account(ctx, g.cfg.Store.Control(), id)
	if err != nil {
		return err
	}
	if login.Disabled {
		return problem.New(problem.Unauthenticated, "account_disabled", "an administrator has disabled this account")
	}
	h.secondFactor = login.SecondFactor
	h.actor = account.Actor{AccountID: id, Name: login.Name, Admin: login.Admin}
	h.members, err = accountdb.Memberships(ctx, g.cfg.Store.Control(), id)
	return err
}

func (g *Guard) loadSession(ctx context.Context, h *holder, hash []byte) error {
	session, err := accountdb.Session(ctx, g.cfg.Store.Control(), hash)
	if err != nil {
		return err
	}
	byPassword := session.Method != account.BySingleSignOn
	if byPassword && g.cfg.Policy.NoPasswords {
		return invalidCredential()
	}
	err = g.loadAccount(ctx, h, session.AccountID)
	h.actor.SessionID, h.expiresAt = session.ID, session.ExpiresAt
	if byPassword && !h.secondFactor && (g.cfg.Policy.RequireSecondFactor || session.Method == account.ByPasswordToEnrol) {
		h.actor.MustEnrol, h.actor.Admin = true, false
	}
	return err
}

func (g *Guard) loadKey(ctx context.Context, h *holder, hash []byte) error {
	key, err := accountdb.Key(ctx, g.cfg.Store.Control(), hash)
	if err != nil {
		return err
	}
	if key.WorkspaceKey {
		err = g.loadWorkspace(ctx, h, key)
	} else {
		err = g.loadAccount(ctx, h, key.AccountID)
	}
	if err != nil {
		return err
	}
	h.actor.KeyID, h.actor.ReadOnly, h.actor.Admin = key.ID, key.ReadOnly, h.actor.Admin && key.Admin
	h.actor.ConversionsOnly, h.expiresAt = key.ConversionsOnly, key.ExpiresAt
	h.lastUsed.Store(key.LastUsedAt)
	for _, member := range h.members {
		if member.WorkspaceID == key.WorkspaceID {
			h.members = []account.Member{member}
			return nil
		}
	}
	return invalidCredential()
}

// loadWorkspace makes a workspace's key a member in its own right.
func (g *Guard) loadWorkspace(ctx context.Context, h *holder, key account.Key) error {
	workspace, err := controldb.Workspace(ctx, g.cfg.Store.Control(), key.WorkspaceID)
	member := account.Member{WorkspaceID: workspace.ID, Role: account.Editor, ViewersSeeRecipients: workspace.ViewersSeeRecipients}
	if key.ReadOnly {
		member.Role = account.Viewer
	}
	h.actor.Name, h.members = key.Name, []account.Member{member}
	return err
}

// writeTouches passes over the id zero, which Close sends to wait for the rest.
func (g *Guard) writeTouches(ctx context.Context, ids []int64) ([]int64, error) {
	if len(ids) == 1 && ids[0] == 0 {
		return ids, nil
	}
	if err := accountdb.TouchKeys(ctx, g.cfg.Store.Control(), ids, time.Now().UnixMilli()); err != nil {
		g.cfg.Log.WarnContext(ctx, "cannot record the use of API keys", "error", err)
	}
	return ids, nil
}
