package link

import (
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// Strategy is a way of proposing codes.
type Strategy string

// The strategies.
const (
	Snowflake Strategy = "snowflake"
	Random    Strategy = "random"
	Hash      Strategy = "hash"
	Counter   Strategy = "counter"
)

// Limits of a group.
const (
	MaxGroups           = 100_000 // in a workspace
	MaxGroupName        = 200     // characters
	MaxGeneratedLength  = 64
	maxCounterLength    = 10 // its code space must fit 63 bits
	defaultCodeLength   = 7
	defaultCounterStart = 4
)

// Group is a set of links that are stored, listed and counted together.
type Group struct {
	ID          int64    `db:"id"`
	WorkspaceID int64    `db:"workspace_id"`
	Shard       int      `db:"shard"`
	Name        string   `db:"name"`
	Strategy    Strategy `db:"code_strategy"`
	// CodeLength is the length of generated codes. The counter strategy starts
	// there, and goes on to longer codes once those are used up.
	CodeLength int `db:"code_length"`
	// An Archived group takes no new links. Its links go on working.
	Archived  bool  `db:"archived"`
	CreatedAt int64 `db:"created_at"`
	// DeletedAt is set once the group has been deleted. It is then Archived too.
	DeletedAt int64 `db:"deleted_at"`
	// SharesName is set if another group of the workspace has the same name.
	SharesName bool `db:"shares_name"`
}

// Label returns the name by which people can tell g from every other group.
func (g Group) Label() string {
	if g.SharesName {
		return g.Name + " #" + FormatID(g.ID)
	}
	return g.Name
}

// Clean checks the fields that users set, and fills in their defaults.
func (g *Group) Clean() error {
	if g.Name = strings.TrimSpace(g.Name); g.Name == "" {
		return problem.Field("name", "invalid_name:group", "a group needs a name")
	}
	if err := CheckText("name", g.Name, MaxGroupName); err != nil {
		return err
	}
	length, limit := defaultCodeLength, MaxGeneratedLength
	switch g.Strategy {
	case "":
		g.Strategy = Snowflake
	case Snowflake, Random, Hash:
	case Counter:
		length, limit = defaultCounterStart, maxCounterLength
	default:
		return problem.Field("code_strategy", "invalid_option", "must be snowflake, random, hash or counter")
	}
	if g.CodeLength == 0 {
		g.CodeLength = length
	}
	if g.CodeLength < 1 || g.CodeLength > limit {
		return problem.Field("code_length", "invalid_option:code_length", "must be between 1 and {most} for the {strategy} strategy", limit, g.Strategy)
	}
	return nil
}

// GroupPatch changes the fields of a group that are not nil.
type GroupPatch struct {
	Name       *string
	Strategy   *Strategy
	CodeLength *int
	Archived   *bool
}

// Apply changes g, and checks the result.
func (p GroupPatch) Apply(g *Group) error {
	if p.Name != nil {
		g.Name = *p.Name
	}
	if p.Strategy != nil {
		g.Strategy = *p.Strategy
	}
	if p.CodeLength != nil {
		g.CodeLength = *p.CodeLength
	}
	if p.Archived != nil {
		g.Archived = *p.Archived
	}
	return g.Clean()
}

// Workspace is a team's share of the installation.
type Workspace struct {
	ID             int64  `db:"id"`
	Name           string `db:"name"`
	TimeZone       string `db:"time_zone"` // an IANA name, or empty if it has chosen none
	DefaultGroupID int64  `db:"default_group_id"`
	CreatedAt      int64  `db:"created_at"`
	// ViewersSeeRecipients gives viewers and read-only keys more than a campaign's totals.
	ViewersSeeRecipients bool `db:"viewers_see_recipients"`
	// EraseAfterDays is the age at which a campaign's recipients are erased, or zero for never.
	EraseAfterDays int64 `db:"erase_after_days"`
	// ScannersOff and TrustedNetworks, which has one name a line, are its verdict.Policy.
	ScannersOff     bool   `db:"scanners_off"`
	TrustedNetworks string `db:"trusted_networks"`
}

// MaxEraseAfterDays is ten years.
const MaxEraseAfterDays = 3650
