package dashboard

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/partial"
)

// missing is what a page could not read.
type missing struct {
	gaps *partial.Gaps
	// Groups are a few of the Total that the page leaves out.
	Groups []link.Group
	Total  int64
}

// More reports whether Groups does not name them all.
func (m *missing) More() bool { return m.Total > int64(len(m.Groups)) }

// allowPartial returns a context whose workspace-wide reads leave out the shards
// that do not answer. The page must then show the template "missing". It is
// never for a download, which could not say what it lacks.
func (r *request) allowPartial(ctx context.Context) context.Context {
	if r.missing.gaps != nil {
		return r.missing.gaps.Extend(ctx)
	}
	ctx, r.missing.gaps = partial.Allow(ctx)
	return ctx
}

// Missing returns what the page leaves out, or nil if it is whole.
func (f *frame) Missing() *missing {
	if len(f.r.missing.gaps.Shards()) == 0 {
		return nil
	}
	return &f.r.missing
}

// nameMissing finds the groups that a page leaves out.
func (d *Dashboard) nameMissing(ctx context.Context, r *request) (err error) {
	const few = 5
	if shards := r.missing.gaps.Shards(); len(shards) > 0 && r.actor.WorkspaceID != 0 {
		r.missing.Groups, r.missing.Total, err = d.cfg.Links.GroupsIn(ctx, r.actor, shards, few)
	}
	return err
}

// leaveEmptiedPage leads to a list's first page from a later one that has lost
// all its rows, which would say that the list is empty. It reports whether it did.
func (f *frame) leaveEmptiedPage(data page) bool {
	list, ok := data.(interface{ Empty() bool })
	if !ok || !list.Empty() || f.Param("cursor") == "" || f.Missing() != nil {
		return false
	}
	f.r.c.Header("Location", f.With())
	f.r.c.SetStatusCode(http.StatusSeeOther)
	return true
}
