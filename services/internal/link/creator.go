package link

import (
	"context"
	"reflect"

	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/problem"
)

// MaxBatch is the most links in one call to CreateLinks.
const MaxBatch = 10_000

// Creator makes every change to links and groups, in this process or over RPC.
// Each call authenticates the account.Credential in its context, and fails
// with a *problem.Error.
type Creator interface {
	// CreateLinks returns one Result for each draft, in order.
	CreateLinks(ctx context.Context, request CreateRequest) ([]Result, error)
	// GetLink does not find a deleted link.
	GetLink(ctx context.Context, ref Ref) (Link, error)
	UpdateLink(ctx context.Context, ref Ref, patch Patch) (Link, error)
	// ChangeLink takes Delete, Restore, Purge, Block, Unblock, or Revert with
	// the version whose destinations the link is to have again.
	ChangeLink(ctx context.Context, ref Ref, action Action, version int64) (Link, error)
	// RenameTag renames a tag throughout the workspace, or removes it if to is
	// empty, and returns the number of links changed.
	RenameTag(ctx context.Context, from, to string) (int64, error)

	// CreateGroup reads the Name, Strategy and CodeLength of group. A repeat with
	// the same idempotency key, which may be empty, gets the same group.
	CreateGroup(ctx context.Context, group Group, idempotencyKey string) (Group, error)
	UpdateGroup(ctx context.Context, id int64, patch GroupPatch) (Group, error)
	// DeleteGroup purges all of a group's links and drops its jobs. Its clicks
	// stay in the workspace's statistics. One that fails can be called again.
	DeleteGroup(ctx context.Context, id int64) error
}

// CreateRequest asks for links.
type CreateRequest struct {
	Drafts []Draft
	// IdempotencyKey is the caller's: a repeat gets the first answer, and the
	// same key with other drafts is refused.
	IdempotencyKey string
	// RetryKey is the cheaper kind that a client makes up for one request, so
	// that it can send it again when the outcome is unknown. See NewRetryKey.
	RetryKey []byte
}

// Draft is a link that is yet to be made.
//
// Its JSON form is the fingerprint that an idempotency key is stored with, so a new
// field must be left out while it is empty.
type Draft struct {
	Code    string // empty to have one generated
	Domain  string // a host, or empty for the default domain
	GroupID int64  // zero for the workspace's default group
	Reuse   bool

	// Settings.PasswordHash may be set instead of Password, by an import.
	Settings
	Password string

	// These carry a link's past over from another shortener. Like PasswordHash,
	// they do not cross RPC.
	CreatedAt         int64
	Clicks, BotClicks int64
	Uses              int64 // already spent against MaxClicks
	Blocked           bool  `json:",omitempty"`
}

// CheckPast checks the fields that an import sets.
func (d *Draft) CheckPast() error {
	switch {
	case d.CreatedAt < 0 || d.CreatedAt > MaxTime:
		return problem.Field("created_at", "invalid_option:year", "must be between the years 1970 and 9999")
	case min(d.Clicks, d.BotClicks, d.Uses) < 0 || max(d.Clicks, d.BotClicks, d.Uses) > MaxCount:
		return problem.Field("clicks", "invalid_option:count", "must be between 0 and {most}", MaxCount)
	case d.PasswordHash != "" && !password.IsHash(d.PasswordHash):
		return problem.Field("password_hash", "invalid_option:hash", "is not a hash that Hopline wrote")
	}
	return nil
}

// Result is the outcome of one draft: Err, or else Link.
type Result struct {
	Link   Link
	Reused bool
	Err    *problem.Error
}

// Action is a kind of change, as a link's history names it.
type Action string

// The actions.
const (
	Update  Action = "update"
	Delete  Action = "delete"
	Restore Action = "restore"
	Purge   Action = "purge"
	Block   Action = "block"
	Unblock Action = "unblock"
	Revert  Action = "revert"
	Fix     Action = "rewrite"
	Undo    Action = "undo"
)

// Patch replaces the settings that Fields names, by their names in the API.
type Patch struct {
	Fields []string
	Settings
	Password string
}

// Apply copies the named fields to s, except for the password, which needs
// hashing: it reports whether that is among them.
func (p Patch) Apply(s *Settings) (password bool, err error) {
	given := p.Clone()
	if len(p.Fields) == 0 && (p.Password != "" || !reflect.DeepEqual(given, Settings{})) {
		return false, problem.Field("update_mask", "missing_field", "must name the fields to change")
	}
	for _, field := range p.Fields {
		if o, ok := OptionNamed(field); ok {
			o.Copy(s, &given)
			continue
		}
		switch field {
		case "password":
			password = true
		case "code", "domain", "group":
			return false, problem.Field(field, "immutable_field", "never changes; make a new link instead")
		default:
			return false, problem.New(problem.Invalid, "unknown_field", "{name:.64q} is not a field that can be changed", field)
		}
	}
	return password, nil
}

// BatchTooLarge is the error for a request with more than MaxBatch links.
func BatchTooLarge() error {
	return problem.New(problem.TooLarge, "batch_too_large", "the batch has more links than the limit of {limit}", MaxBatch)
}
