package creator

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// maxPasswords is the most different passwords in one request. Each takes tens
// of milliseconds to hash.
const maxPasswords = 200

// order turns the drafts of one request into items.
type order struct {
	*Service
	view        *directory.View
	workspaceID int64
	accountID   int64
	retryKey    []byte            // may be nil
	hashes      map[string]string // by password
}

// items checks drafts that start at index first of the request. A draft that is
// refused gives an item that is already done.
func (o *order) items(ctx context.Context, drafts []link.Draft, first int) ([]*item, error) {
	id, err := o.ids.Take(ctx, int64(len(drafts)))
	if err != nil {
		return nil, err
	}
	items := make([]*item, len(drafts))
	for i := range drafts {
		it := &item{}
		items[i] = it
		if err := o.fill(ctx, it, &drafts[i]); transient(err) {
			return nil, err
		} else if err != nil {
			it.fail(err)
		}
		it.link.ID = id + int64(i)
		if o.retryKey != nil {
			it.retry = linkdb.RetryToken(o.retryKey, first+i)
		}
	}
	return items, nil
}

// transient reports whether err says nothing about the request itself.
func transient(err error) bool {
	return problem.Is(err, problem.Unavailable) || problem.Is(err, problem.Internal)
}

func (o *order) fill(ctx context.Context, it *item, d *link.Draft) (err error) {
	if err := o.place(ctx, it, d); err != nil {
		return err
	}
	now := o.cfg.Now().UnixMilli()
	it.link = link.Link{
		WorkspaceID: it.group.WorkspaceID, GroupID: it.group.ID, DomainID: it.domain.ID, Settings: d.Clone(), Version: 1, Uses: d.Uses,
		CreatedAt: now, UpdatedAt: now, CreatedBy: o.accountID, Counts: link.Counts{Clicks: d.Clicks, BotClicks: d.BotClicks},
		Blocked: d.Blocked,
	}
	if err := o.Policy(o.view).Clean(&it.link.Settings); err != nil {
		return err
	}
	if err := d.CheckPast(); err != nil {
		return err
	}
	if d.CreatedAt != 0 {
		it.link.CreatedAt = d.CreatedAt
	}
	if it.custom = d.Code != ""; it.custom {
		if err := link.CheckCode(d.Code); err != nil {
			return err
		}
		if o.view.File(it.domain.Key(d.Code)) != nil {
			return problem.Field("code", "reserved_code:file", "{code:q} is the path of one of the domain's files", d.Code)
		}
		it.name(d.Code)
	}
	if d.Reuse {
		it.reuse = o.reuseToken(&it.link, d.Password)
	}
	if err := it.link.AssignIDs(); err != nil {
		return err
	}
	if d.Password != "" {
		it.link.PasswordHash, err = o.hash(ctx, d.Password)
	}
	it.link.HasPassword = it.link.PasswordHash != ""
	return err
}

func (o *order) place(ctx context.Context, it *item, d *link.Draft) (err error) {
	if it.group, err = o.view.GroupIn(ctx, o.workspaceID, d.GroupID); problem.Is(err, problem.NotFound) {
		return link.UnknownGroup(link.FormatID(d.GroupID))
	} else if err != nil {
		return err
	}
	if it.group.Archived {
		return problem.Field("group", "group_archived:choice", "is archived, and takes no new links")
	}
	if it.domain = o.view.Domain(d.Domain); it.domain == nil || !it.domain.UsableBy(o.workspaceID) {
		return link.UnknownDomain(d.Domain)
	}
	return nil
}

// reuseToken digests all that two links must share for one to stand for the
// other. The digest is keyed because the password is part of it.
func (s *Service) reuseToken(l *link.Link, password string) linkdb.Token {
	mac := hmac.New(sha256.New, s.reuseKey)
	_ = json.NewEncoder(mac).Encode([]any{l.DomainID, l.Key.Code, l.WithoutIDs(), password}) // cannot fail
	return linkdb.ReuseToken(mac.Sum(nil)[:16])
}

func (o *order) hash(ctx context.Context, plain string) (hash string, err error) {
	if hash = o.hashes[plain]; hash != "" {
		return hash, nil
	}
	if len(o.hashes) == maxPasswords {
		return "", problem.Field("password", "too_many:passwords", "one request can hold at most {limit} different passwords", maxPasswords)
	}
	if hash, err = hashPassword(ctx, plain); err != nil {
		return "", err
	}
	if o.hashes == nil {
		o.hashes = map[string]string{}
	}
	o.hashes[plain] = hash
	return hash, nil
}

// hashPassword returns "" for no password.
func hashPassword(ctx context.Context, plain string) (string, error) {
	if utf8.RuneCountInString(plain) > link.MaxPassword {
		return "", problem.Field("password", "too_long", "is longer than the limit of {limit} characters", link.MaxPassword)
	}
	if plain == "" {
		return "", nil
	}
	return password.Hash(ctx, plain)
}
