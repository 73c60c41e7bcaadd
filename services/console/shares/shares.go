// Package shares gives people with no account a live report of a campaign, a
// group or a link. A report has totals and nothing else.
package shares

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/platform/ratelimit"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/controldb"
	"github.com/hopline/hopline/services/internal/store/sharedb"
)

// Limits of shares.
const (
	MaxShares  = 1000 // of a workspace
	MaxColumns = 5    // of a share; each is a pass over the campaign's rows
)

// Path is followed by a share's token.
const Path = "/-/shared/"

const tokenKind auth.TokenKind = "hopr_"

// Config holds what the service needs.
type Config struct {
	Store     *store.Store
	Directory *directory.Directory
	Guard     *auth.Guard
	Limiter   *ratelimit.Limiter
	Stats     *stats.Service
	Campaigns *campaigns.Service
	// Origin returns the scheme and host at which people reach the console, as far
	// as the settings tell.
	Origin func() string
}

// Service is safe for concurrent use.
type Service struct {
	cfg     Config
	reports reportCache
}

// New returns a Service.
func New(cfg Config) *Service { return &Service{cfg: cfg} }

// Draft describes a share to be made, of one campaign, group or link.
type Draft struct {
	CampaignID, GroupID int64
	Link                link.Ref
	// Columns names those of a campaign's sheet to show results by.
	Columns   []string
	Password  string
	ExpiresAt int64
	// Lifetime, unless it is zero, sets ExpiresAt from the time of the call.
	Lifetime time.Duration
}

// Made is a share with its address, which is shown only once.
type Made struct {
	account.Share
	URL string
}

// Create makes a share. A repeat with the same idempotency key, which may be empty,
// and the same credential returns the same one. origin is where the caller reached
// the console.
func (s *Service) Create(ctx context.Context, actor account.Actor, d Draft, origin, idempotencyKey string) (Made, error) {
	share, err := s.describe(ctx, actor, d)
	if err != nil {
		return Made{}, err
	}
	var request controldb.Request
	token, hash := s.cfg.Guard.NewToken(tokenKind)
	if idempotencyKey != "" {
		body := fmt.Appendf(nil, "%s %#v", actor.Credential.Token, d)
		if request, err = controldb.ClaimRequest(ctx, s.cfg.Store, actor.WorkspaceID, idempotencyKey, body); err != nil {
			return Made{}, err
		}
		token, hash = s.cfg.Guard.DeriveToken(tokenKind, actor.Credential.Token, request.RetryKey)
	}
	id, repeat, err := controldb.CreateOnce(ctx, s.cfg.Store, request, func(tx store.DB) (int64, error) {
		all, err := sharedb.List(ctx, tx, share.WorkspaceID, share.CreatedAt)
		if err != nil {
			return 0, err
		}
		if len(all) >= MaxShares {
			return 0, account.TooMany("shared reports", MaxShares)
		}
		err = sharedb.Insert(ctx, tx, &share, hash)
		return share.ID, err
	})
	if share.ID = id; err == nil && !repeat {
		s.cfg.Guard.Record(ctx, actor, "share.create", share.Name, strings.Join(share.Columns, " · "))
	}
	return Made{share, s.address(origin) + Path + token}, err
}

// address passes over an origin that only the server's own machine can reach.
func (s *Service) address(origin string) string {
	host := link.HostOf(origin)
	if ip, _ := netip.ParseAddr(strings.Trim(host, "[]")); host == "localhost" || ip.IsLoopback() {
		return s.cfg.Origin()
	}
	return origin
}

func (s *Service) describe(ctx context.Context, actor account.Actor, d Draft) (share account.Share, err error) {
	if err := actor.Require(account.Editor); err != nil {
		return share, err
	}
	now := time.Now().UnixMilli()
	share = account.Share{WorkspaceID: actor.WorkspaceID, AccountID: actor.AccountID, AccountName: actor.Name, KeyID: actor.KeyID, CreatedAt: now, ExpiresAt: d.ExpiresAt}
	if d.Lifetime != 0 {
		share.ExpiresAt = now + d.Lifetime.Milliseconds()
	}
	if err := d.check(now); err != nil {
		return share, err
	}
	if err := s.name(ctx, &share, d); err != nil || d.Password == "" {
		return share, err
	}
	share.PasswordHash, err = password.Hash(ctx, d.Password)
	return share, err
}

func (d *Draft) check(now int64) error {
	given := slices.DeleteFunc([]bool{d.CampaignID != 0, d.GroupID != 0, d.Link.Code != ""}, func(is bool) bool { return !is })
	switch {
	case len(given) != 1:
		return problem.New(problem.Invalid, "conflicting_options:share", "give exactly one of campaign, group and code")
	case len(d.Columns) > 0 && d.CampaignID == 0:
		return problem.Field("columns", "conflicting_options:share_columns", "only a campaign has columns")
	case len(d.Columns) > MaxColumns:
		return problem.Field("columns", "too_many", "a report can show at most {limit} columns", MaxColumns)
	case len(d.Password) > link.MaxPassword:
		return problem.Field("password", "too_long:bytes", "is longer than the limit of {limit} bytes", link.MaxPassword)
	}
	return account.CheckExpiry(d.ExpiresAt, now)
}

// name looks up a draft's subject with the rights that the share's readers will have.
func (s *Service) name(ctx context.Context, share *account.Share, d Draft) error {
	view, reader := s.cfg.Directory.Current(), readerOf(*share)
	switch {
	case d.CampaignID != 0:
		job, err := s.cfg.Campaigns.Get(ctx, reader, campaign.KindCampaign, d.CampaignID)
		if err != nil {
			return err
		}
		share.CampaignID, share.GroupID, share.Name = job.ID, job.GroupID, job.Name
		share.Columns, err = columnsOf(&job.Spec.Layout, d.Columns)
		return err
	case d.GroupID != 0:
		group, err := view.GroupIn(ctx, share.WorkspaceID, d.GroupID)
		share.GroupID, share.Name = group.ID, group.Name
		return err
	}
	l, group, err := view.Link(ctx, reader, d.Link)
	if problem.Is(err, problem.Forbidden) {
		return problem.Field("code", "personal_link", "is a recipient's own link, whose report would be about one person; share the campaign instead")
	}
	share.GroupID, share.Domain, share.Code, share.Name = group.ID, l.Domain, l.Code, l.ShortURL
	return err
}

func columnsOf(layout *campaign.Layout, names []string) (columns []string, err error) {
	for _, name := range names {
		name = strings.TrimSpace(name)
		if _, err := layout.Find("columns", name); err != nil {
			return nil, err
		}
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	return columns, nil
}

// readerOf returns the actor of a share's readers, who sees only totals whatever
// the workspace allows its viewers.
func readerOf(share account.Share) account.Actor {
	return account.Actor{WorkspaceID: share.WorkspaceID, Role: account.Viewer, ReadOnly: true}
}

// List returns the workspace's shares that are in force, newest first.
func (s *Service) List(ctx context.Context, actor account.Actor) ([]account.Share, error) {
	if err := actor.Require(account.Viewer); err != nil {
		return nil, err
	}
	return sharedb.List(ctx, s.cfg.Store.Control(), actor.WorkspaceID, time.Now().UnixMilli())
}

// End makes a share's address stop working at once, on every console.
func (s *Service) End(ctx context.Context, actor account.Actor, id int64) error {
	all, err := s.List(ctx, actor)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(share account.Share) bool { return share.ID == id })
	if i < 0 {
		return notFound()
	}
	if err := actor.Require(account.Editor); err != nil {
		return err
	}
	if err := sharedb.Delete(ctx, s.cfg.Store.Control(), id); err != nil {
		return err
	}
	s.cfg.Guard.Record(ctx, actor, "share.end", all[i].Name, "")
	return nil
}

func notFound() error {
	return problem.New(problem.NotFound, "share_not_found", "this report does not exist, or is no longer shared")
}
