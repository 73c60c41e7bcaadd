package campaign

import (
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/problem"
)

// Kind says what a job does. The names are stored.
type Kind string

// The kinds.
const (
	KindCampaign Kind = "campaign"
	KindImport   Kind = "import"
	KindFix      Kind = "rewrite"
	// KindErasure is Deleting from its start, and is gone once it is done.
	KindErasure Kind = "erasure"
)

// State says how far a job is. The names are stored.
type State string

// The states. A job is Staging while its rows are being stored, and is not
// shown to anybody until then, nor once it is Deleting. Only a fix can be undone.
const (
	Staging  State = "staging"
	Running  State = "running"
	Done     State = "done"
	Failed   State = "failed"
	Undoing  State = "undoing"
	Undone   State = "undone"
	Deleting State = "deleting"
)

// Job is durable work on one group, which creators do a slice at a time. Times
// are Unix milliseconds.
type Job struct {
	ID          int64  `db:"id"`
	GroupID     int64  `db:"group_id"`
	WorkspaceID int64  `db:"workspace_id"`
	Kind        Kind   `db:"kind"`
	State       State  `db:"state"`
	Name        string `db:"name"`
	// Error says why the job is Failed, and is nil otherwise.
	Error *problem.Error `db:"-"`

	// Total counts the rows of a file, or the links that a fix matched.
	Total int64 `db:"total"`
	Progress
	// Position is the chunk of a file before which all are done, or how far a
	// fix has got.
	Position int64 `db:"position"`

	CreatedBy  int64 `db:"created_by"`
	CreatedAt  int64 `db:"created_at"`
	FinishedAt int64 `db:"finished_at"`
	// ErasedAt is when the recipients' columns were erased.
	ErasedAt int64 `db:"erased_at"`

	Spec Spec `db:"-"`
}

// Progress counts what has been dealt with.
type Progress struct {
	// Done counts rows that got their links, or links that were fixed.
	Done int64 `db:"done"`
	// Failed counts rows with an error, conflicts included, or links whose
	// fix became invalid after it was checked.
	Failed int64 `db:"failed"`
	// Conflicts counts imported rows with a code that leads somewhere else.
	Conflicts int64 `db:"conflicts"`
	// Existing counts imported rows whose links were all there already.
	Existing int64 `db:"existing"`
	// Restored counts the links that an undo put back.
	Restored int64 `db:"restored"`
}

// Handled returns how much of Total is behind the job.
func (j *Job) Handled() int64 { return j.Done + j.Failed + j.Existing }

// Busy reports whether creators still have work to do on the job.
func (j *Job) Busy() bool { return j.State == Running || j.State == Undoing || j.State == Deleting }

// Reason returns the text of Error, or "".
func (j *Job) Reason() string {
	if j.Error == nil {
		return ""
	}
	return j.Error.Detail
}

// Groups returns the groups whose links the job makes or changes, in order.
// Only an import of our own export, and a fix of that, has more than one.
func (j *Job) Groups() []int64 {
	groups := append(slices.Collect(maps.Values(j.Spec.Groups)), j.GroupID)
	slices.Sort(groups)
	return slices.Compact(groups)
}

// Covers reports whether a fix reaches the links of a campaign or an import
// that shares a group with it.
func (j *Job) Covers(source *Job) bool {
	return j.Spec.Source.ID == source.ID || j.Spec.Source.ID == 0 && j.CreatedAt >= source.CreatedAt
}

// Spec is what a job was asked to do. Its JSON form is stored.
type Spec struct {
	// Of a campaign or an import.
	FileName string `json:"file_name,omitempty"`
	Layout   Layout `json:"layout,omitzero"`
	Chunks   int64  `json:"chunks,omitempty"`
	// Domain, if set, is the host of every link.
	Domain string `json:"domain,omitempty"`

	// OwnGroup says that a campaign's group was made for it.
	OwnGroup bool `json:"own_group,omitempty"`
	// Follows is nil unless the campaign is a follow-up.
	Follows *Origin `json:"follows,omitempty"`
	// CopiedAfter counts the chunks of that campaign that erasures had rewritten
	// before its rows were copied.
	CopiedAfter int64 `json:"copied_after,omitempty"`

	// Of an import.
	DryRun bool `json:"dry_run,omitempty"`
	// NewDomains lists the hosts that were added for it, or would be.
	NewDomains []string `json:"new_domains,omitempty"`
	// Groups places the rows of our own export, by GroupRef.Key. A fix of
	// the import has a copy.
	Groups map[string]int64 `json:"groups,omitempty"`
	// OneGroup says that the user chose a group for every link.
	OneGroup bool `json:"one_group,omitempty"`
	// AllowUnprotected says that the user accepted Layout.Unprotected.
	AllowUnprotected bool `json:"allow_unprotected,omitempty"`
	// BasePath, such as "s/", is the folder in which the old shortener was
	// installed. The file has it in front of every code.
	BasePath string `json:"base_path,omitempty"`

	// Of a fix.
	Replacement `json:"replacement,omitzero"`
	// Winner, in place of a Replacement, names the variant of Source to which all
	// of its recipients are sent.
	Winner string `json:"winner,omitempty"`
	// Source is the campaign or import to whose links it is confined, or zero.
	Source JobRef `json:"source,omitzero"`

	// Of an erasure.
	Erasure Erasure `json:"erasure,omitzero"`
}

// JobRef names a job.
type JobRef struct {
	Kind Kind  `json:"kind"`
	ID   int64 `json:"id"`
}
