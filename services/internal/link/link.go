// Package link describes links, groups and domains, and the rules that their
// values obey. Times are Unix milliseconds, and zero means none.
package link

import "github.com/hopline/hopline/services/internal/problem"

// Life says whether a link has been deleted. The numbers are stored.
type Life uint8

// A link is kept, or in the recycle bin, or blanked for good.
const (
	Kept   Life = 0
	Binned Life = 1
	Purged Life = 2
)

// Link is a stored link.
type Link struct {
	ID       int64
	GroupID  int64
	DomainID int64
	// WorkspaceID is its group's. It does not cross RPC.
	WorkspaceID int64
	// Code is spelled as it was given; Key is what it is looked up by.
	Code string
	Key  Key
	// Domain and ShortURL are filled in by Domain.Name.
	Domain   string
	ShortURL string

	Settings
	HasPassword bool

	Life    Life
	Blocked bool  // by an administrator; its workspace cannot undo that
	Uses    int64 // spent against MaxClicks
	Version int64 // 1 until the first change
	// BlockedHost is a blocked host that some or all of its visitors are sent to.
	// It is not stored: the directory fills it in with the short URL.
	BlockedHost string

	CreatedAt, UpdatedAt int64
	CreatedBy            int64

	Counts
}

// Counts are a link's totals over all time.
type Counts struct {
	Clicks, BotClicks     int64
	FirstClick, LastClick int64 // by a person
}

// State says what a link does at some moment.
type State string

// The states. Where several apply, the first of these does.
const (
	StateDeleted   State = "deleted"
	StateBlocked   State = "blocked"
	StateDisabled  State = "disabled"
	StateExpired   State = "expired"
	StateScheduled State = "scheduled"
	StateUsedUp    State = "used_up"
	StateActive    State = "active"
)

// States lists every state.
func States() []State {
	return []State{StateActive, StateScheduled, StateDisabled, StateExpired, StateUsedUp, StateBlocked, StateDeleted}
}

// State returns the link's state at the time now.
func (l *Link) State(now int64) State {
	switch {
	case l.Life != Kept:
		return StateDeleted
	case l.Blocked:
		return StateBlocked
	case l.Disabled:
		return StateDisabled
	case l.ExpiresAt != 0 && now >= l.ExpiresAt:
		return StateExpired
	case now < l.StartsAt:
		return StateScheduled
	case l.MaxClicks != 0 && l.Uses >= l.MaxClicks:
		return StateUsedUp
	case l.BlockedHost != "": // last, as in a redirect: a closed link never gets that far
		return StateBlocked
	}
	return StateActive
}

// Ref names a link as callers do.
type Ref struct {
	Domain string // a host, or empty for the default domain
	Code   string
	// IfVersion, unless it is zero, lets a change go ahead only while the link
	// has that version.
	IfVersion int64
}

// Conflict is the error for a change to a link that does not have IfVersion.
func (r Ref) Conflict(version int64) error {
	return problem.New(problem.PreconditionFailed, "version_conflict",
		"the link {code:q} has been changed meanwhile, and is at version {version}; read it again", r.Code, version)
}

// NotFound is the error for a link that does not exist, or that the caller may
// not know about.
func (r Ref) NotFound() error {
	return problem.New(problem.NotFound, "link_not_found", "there is no link with the code {code:.64q}", r.Code)
}

// InBin is the error for a link that is in the recycle bin.
func (r Ref) InBin() error {
	return problem.New(problem.NotFound, "link_not_found:in_bin", "the link {code:q} has been deleted; it can be restored from the recycle bin", r.Code)
}

// IsInBin reports whether p is the error of Ref.InBin.
func IsInBin(p *problem.Error) bool { return p.Code == "link_not_found" && p.Variant == "in_bin" }

// Revision is one change in a link's history.
type Revision struct {
	Version int64 // the version that the change replaced
	At      int64
	By      int64 // an account
	Action  Action
	Before  Settings
}

// DefaultDomainID is the domain of --base-url, which every workspace may use.
const DefaultDomainID = 1

// Domain is a host that serves short links.
type Domain struct {
	ID   int64  `db:"id"`
	Host string `db:"host"`
	// BaseURL is what short URLs start with, without a final slash.
	BaseURL     string `db:"base_url"`
	WorkspaceID int64  `db:"workspace_id"`
	IgnoreCase  bool   `db:"ignore_case"`
	RootURL     string `db:"root_url"`
	NotFoundURL string `db:"not_found_url"`
	CreatedAt   int64  `db:"created_at"`
}

// UsableBy reports whether a workspace may make links on d.
func (d *Domain) UsableBy(workspaceID int64) bool {
	return d.ID == DefaultDomainID || (workspaceID != 0 && d.WorkspaceID == workspaceID)
}

// ShortURL returns the address of a code on d.
func (d *Domain) ShortURL(code string) string {
	return d.BaseURL + "/" + CodePath(code)
}

// Name fills in the fields of l that depend on its domain.
func (d *Domain) Name(l *Link) {
	l.Domain, l.ShortURL = d.Host, d.ShortURL(l.Code)
}
