package accounts

import (
	"context"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/accountdb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

const keyHintLength = 8

// KeyDraft describes a key to be made. See account.Key for the fields.
type KeyDraft struct {
	Name         string
	ReadOnly     bool
	Admin        bool
	WorkspaceKey bool
	ExpiresAt    int64
	// Lifetime, unless it is zero, sets ExpiresAt from the time of the call.
	Lifetime        time.Duration
	ConversionsOnly bool
}

// NewKey is a key with its secret, which is shown only once.
type NewKey struct {
	account.Key
	Secret string
}

func requireKeyHolder(actor account.Actor) error {
	if err := actor.Require(account.Viewer); err != nil {
		return err
	}
	return actor.RequirePerson()
}

func (d *KeyDraft) clean(actor account.Actor, now int64) (err error) {
	switch {
	case d.Admin && !actor.Admin:
		return actor.RequireAdmin()
	case d.ConversionsOnly && (d.Admin || d.ReadOnly):
		return problem.Field("conversions_only", "conflicting_options:conversions_key", "cannot be set on a read-only key or an administrator's")
	case d.Admin && d.ReadOnly:
		return problem.Field("admin", "conflicting_options:admin_key", "cannot be set on a read-only key")
	case d.Admin && d.WorkspaceKey:
		return problem.Field("workspace_key", "conflicting_options:workspace_key", "cannot be set on an administrator's key")
	case d.WorkspaceKey && actor.Role < account.Owner:
		return actor.Require(account.Owner)
	case !d.Admin && !d.ReadOnly && actor.Role < account.Editor:
		return problem.New(problem.Forbidden, "forbidden:viewer_key", "a viewer can only make read-only keys")
	}
	if d.Name, err = account.RequireLabel("name", d.Name); err != nil {
		return err
	}
	return account.CheckExpiry(d.ExpiresAt, now)
}

// CreateKey makes a key in the actor's workspace, which belongs to the actor's
// account unless an owner asks for a WorkspaceKey. A repeat with
// the same idempotency key, which may be empty, returns the same key.
func (s *Service) CreateKey(ctx context.Context, actor account.Actor, draft KeyDraft, idempotencyKey string) (NewKey, error) {
	now := time.Now().UnixMilli()
	if err := requireKeyHolder(actor); err != nil {
		return NewKey{}, err
	}
	if err := draft.clean(actor, now); err != nil {
		return NewKey{}, err
	}
	request, err := s.claim(ctx, actor, idempotencyKey, actor.WorkspaceID, draft)
	if err != nil {
		return NewKey{}, err
	}
	if draft.Lifetime != 0 {
		draft.ExpiresAt = now + draft.Lifetime.Milliseconds()
	}
	secret, hash := s.secretFor(auth.KeyToken, actor, request)
	key := account.Key{
		WorkspaceID: actor.WorkspaceID, AccountID: actor.AccountID, AccountName: actor.Name, Name: draft.Name,
		Hint: secret[:keyHintLength], ReadOnly: draft.ReadOnly, Admin: draft.Admin, CreatedAt: now, ExpiresAt: draft.ExpiresAt,
		ConversionsOnly: draft.ConversionsOnly, WorkspaceKey: draft.WorkspaceKey,
	}
	id, repeat, err := controldb.CreateOnce(ctx, s.cfg.Store, request, func(tx store.DB) (int64, error) { return insertKey(ctx, tx, &key, hash) })
	if err != nil {
		return NewKey{}, err
	}
	if !repeat {
		s.cfg.Guard.Record(ctx, actor, "key.create", key.Name, key.Hint+"…")
		return NewKey{key, secret}, nil
	}
	if key, err = accountdb.Key(ctx, s.db(), hash); store.IsMissing(err) {
		return NewKey{}, alreadyCreated(id)
	}
	return NewKey{key.Effective(), secret}, err
}

func insertKey(ctx context.Context, tx store.DB, key *account.Key, hash []byte) (id int64, err error) {
	keys, err := accountdb.Keys(ctx, tx, key.WorkspaceID)
	if err != nil {
		return 0, err
	}
	if len(keys) >= MaxKeys {
		return 0, account.TooMany("keys", MaxKeys)
	}
	err = accountdb.InsertKey(ctx, tx, key, hash)
	return key.ID, err
}

// Keys returns, newest first, all the workspace's keys to an owner, and their
// own to anyone else. Each shows the rights that it has now.
func (s *Service) Keys(ctx context.Context, actor account.Actor) ([]account.Key, error) {
	if err := requireKeyHolder(actor); err != nil {
		return nil, err
	}
	keys, err := accountdb.Keys(ctx, s.db(), actor.WorkspaceID)
	for i, key := range keys {
		keys[i] = key.Effective()
	}
	return slices.DeleteFunc(keys, func(key account.Key) bool {
		return actor.Role < account.Owner && (key.WorkspaceKey || key.AccountID != actor.AccountID)
	}), err
}

// RevokeKey deletes one of the keys that Keys returns.
func (s *Service) RevokeKey(ctx context.Context, actor account.Actor, id int64) error {
	keys, err := s.Keys(ctx, actor)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(keys, func(key account.Key) bool { return key.ID == id })
	if i < 0 {
		return account.NotFound("key")
	}
	if err := s.cfg.Store.Change(ctx, func(tx store.DB) error { return accountdb.DeleteKey(ctx, tx, id) }); err != nil {
		return err
	}
	s.cfg.Guard.Record(ctx, actor, "key.revoke", keys[i].Name, keys[i].Hint+"…")
	return nil
}
