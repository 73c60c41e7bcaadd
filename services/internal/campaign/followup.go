package campaign

import (
	"net/url"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

// Audience says which of a campaign's recipients a follow-up is for. The names are stored.
type Audience string

// The audiences. Whoever has opted out is in none.
const (
	NotClicked   Audience = "not_clicked"
	Clicked      Audience = "clicked"
	NotConverted Audience = "not_converted"
)

// Origin says where a follow-up came from. Its JSON form is stored.
type Origin struct {
	// ID and Name are of the campaign whose rows it took, which may since have been deleted.
	ID   int64    `json:"id"`
	Name string   `json:"name"`
	Who  Audience `json:"who"`
	// First is the campaign that the send began with, which is wave 1.
	First int64 `json:"first"`
	Wave  int64 `json:"wave"`
}

// FirstWave returns the id of the campaign that j's send began with.
func (j *Job) FirstWave() int64 {
	if j.Spec.Follows == nil {
		return j.ID
	}
	return j.Spec.Follows.First
}

// Wave returns 1 for an upload, 2 for a follow-up of that, and so on.
func (j *Job) Wave() int64 {
	if j.Spec.Follows == nil {
		return 1
	}
	return j.Spec.Follows.Wave
}

// FollowUp returns the layout of a follow-up that is made at the time now, with
// the options that form names. Its rows' own codes are taken, so its links get
// generated ones.
func (l Layout) FollowUp(form url.Values, now time.Time) (Layout, error) {
	l.Version, l.Purpose = layoutVersion, ForCampaign
	changes := url.Values{Code.Param(): {None}}
	if form.Has("expires_at") {
		changes.Set(Expires.Param(), None)
	}
	for name, values := range form {
		changes[name] = values
	}
	// Left in the sheet, the earlier codes would pass for the new links'.
	if i := l.Column(Code); i >= 0 && fold(l.Name(i)) == string(Code) && !slices.Contains(l.Stale, i) {
		l.Stale = append(slices.Clip(l.Stale), i)
	}
	return l.With(changes, now)
}

// Find resolves a header, a letter or a number from 1 to a column that is the
// sender's own. Its error blames the option param.
func (l *Layout) Find(param, name string) (int, error) {
	column, err := l.find(param, name)
	if err == nil && slices.Contains(l.Stale, column) {
		return 0, problem.Field(param, "unknown_column:stale", "the column {name:.60q} is left over from an earlier campaign", l.Label(column))
	}
	return column, err
}

// KeptPlace returns the place of a column among the cells that Kept gives.
func (l *Layout) KeptPlace(column int) int {
	return len(l.where(func(i int) bool { return i < column && !slices.Contains(l.Stale, i) }))
}
