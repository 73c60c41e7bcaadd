package jobs

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/twmb/murmur3"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// wish is one link that an imported row asks for.
type wish struct {
	row   int // in its chunk
	draft link.Draft
	// domain has the ID zero if a dry run would add it.
	domain *link.Domain
	key    link.Key

	made   campaign.Made
	exists bool // the link was there already
	err    error
}

func (w *wish) open() bool { return w.err == nil && !w.exists }

// hashes identify the wish's address, even on a domain with no id, and its
// destination.
func (w *wish) hashes() (address, destination uint64) {
	return murmur3.StringSum64(w.domain.Host + "/" + w.key.Code), murmur3.StringSum64(w.draft.URL)
}

// importRows does the chunk at the job's position, and never overwrites. A code
// that already leads to the row's URL counts as there, so an import can be
// repeated; any other is a conflict.
func (r *run) importRows(ctx context.Context, rows []sheet.Row) error {
	if err := r.recallPlans(ctx); err != nil {
		return err
	}
	wishes := r.wishes(rows)
	if err := r.compareWithStored(ctx, wishes); err != nil {
		return err
	}
	r.compareWithEarlier(wishes)
	hidden := false
	for _, row := range rows {
		hidden = r.mapper.HidePassword(row) || hidden
	}
	record := func(tx store.DB) error {
		outcomes, progress := summarize(len(rows), wishes)
		if err := campaigndb.FinishChunk(ctx, tx, r.job, r.job.Position, outcomes, progress); err != nil || !hidden {
			return err
		}
		return campaigndb.ReplaceRows(ctx, tx, r.job, r.job.Position, rows)
	}
	if r.job.Spec.DryRun {
		return r.home.db.Tx(ctx, record)
	}
	return r.grant(ctx, wishes, record)
}

// recallPlans lets a dry run notice a code that comes twice in the file, also
// after it has moved to another process.
func (r *run) recallPlans(ctx context.Context) error {
	if r.planned != nil && r.job.Spec.DryRun {
		return nil
	}
	r.planned = map[uint64]uint64{}
	for seq := int64(0); r.job.Spec.DryRun && seq < r.job.Position; seq++ {
		rows, err := campaigndb.Rows(ctx, r.home.db, r.job, seq)
		if err != nil {
			return err
		}
		r.compareWithEarlier(r.wishes(rows))
	}
	return nil
}

func (r *run) wishes(rows []sheet.Row) (wishes []*wish) {
	policy := r.cfg.Creator.Policy(r.view)
	for i, row := range rows {
		if !r.job.Spec.Layout.WantsLink(row) {
			continue
		}
		record, err := r.mapper.Record(row)
		if err == nil {
			err = policy.Clean(&record.Draft.Settings)
		}
		if err != nil {
			wishes = append(wishes, &wish{row: i, err: err})
			continue
		}
		for _, name := range record.Names {
			wishes = append(wishes, r.wish(i, &record, name))
			record.Draft.Clicks, record.Draft.BotClicks = 0, 0 // or the totals would count once for each alias
		}
	}
	return wishes
}

func (r *run) wish(row int, record *campaign.Record, name campaign.Name) *wish {
	w := &wish{row: row, draft: record.Draft}
	if w.domain, w.err = r.domainFor(name); w.err != nil {
		return w
	}
	w.draft.Domain, w.draft.Code, w.draft.GroupID = w.domain.Host, name.Code, r.job.GroupID
	w.key, w.made = w.domain.Key(name.Code), campaign.Made{DomainID: w.domain.ID, Code: name.Code}
	if name.Code == "" {
		w.made.DomainID = 0 // no short URL to show until it is made
		return w
	}
	if group, ok := r.job.Spec.Groups[record.Group.Key()]; ok {
		w.draft.GroupID = group
	}
	w.err = link.CheckCode(name.Code)
	return w
}

func (r *run) domainFor(name campaign.Name) (*link.Domain, error) {
	spec := &r.job.Spec
	if spec.Domain != "" {
		name = campaign.Name{Host: spec.Domain}
	}
	switch domain := r.view.Domain(name.Host); {
	case domain != nil && domain.UsableBy(r.job.WorkspaceID):
		return domain, nil
	case name.Foreign:
		return r.view.DefaultDomain(), nil
	case domain == nil && spec.DryRun && slices.Contains(spec.NewDomains, name.Host):
		return &link.Domain{Host: name.Host, IgnoreCase: spec.Layout.IgnoresCase()}, nil
	}
	return nil, problem.Field("domain", "unknown_domain:in_import",
		"{host} is not a domain of this workspace; have an administrator add it, or choose a domain for the import", name.Host)
}

func (r *run) compareWithEarlier(wishes []*wish) {
	for _, w := range wishes {
		if !w.open() || w.draft.Code == "" {
			continue
		}
		address, destination := w.hashes()
		switch earlier, twice := r.planned[address]; {
		case !twice:
			r.planned[address] = destination
		case earlier == destination:
			w.exists = true
		default:
			w.err = conflict(w, "an earlier row gives it another destination")
		}
	}
}

func conflict(w *wish, why string) error {
	return problem.New(problem.Conflict, "code_taken:in_import", "conflict: the code {code:q} is taken on {host}: {why}", w.draft.Code, w.domain.Host, why)
}

// grant makes the links. Those of other groups go first, in commits of their
// own: they all have codes, so after a crash they are found to be there.
func (r *run) grant(ctx context.Context, wishes []*wish, record func(store.DB) error) error {
	byGroup := map[int64][]*wish{}
	for _, w := range wishes {
		if !w.open() {
			continue
		}
		if err := hashPassword(ctx, &w.draft); err != nil {
			return err
		}
		byGroup[w.draft.GroupID] = append(byGroup[w.draft.GroupID], w)
	}
	for groupID, some := range byGroup {
		if groupID == r.job.GroupID {
			continue
		}
		if err := r.grantIn(ctx, groupID, some, func(store.DB) error { return nil }); err != nil {
			return err
		}
	}
	return r.grantIn(ctx, r.job.GroupID, byGroup[r.job.GroupID], record)
}

// hashPassword spares the creator, which hashes only so many in one call.
func hashPassword(ctx context.Context, d *link.Draft) (err error) {
	if d.Password != "" && utf8.RuneCountInString(d.Password) <= link.MaxPassword {
		d.PasswordHash, err = password.Hash(ctx, d.Password)
		d.Password = ""
	}
	return err
}

func (r *run) grantIn(ctx context.Context, groupID int64, wishes []*wish, record func(store.DB) error) error {
	group, err := r.view.Group(ctx, groupID)
	if err != nil {
		return err
	}
	drafts := make([]link.Draft, len(wishes))
	for i, w := range wishes {
		drafts[i] = w.draft
	}
	return r.create(ctx, group, drafts, func(tx store.DB, results []link.Result) error {
		for i, w := range wishes {
			if w.made, w.err = made(&results[i].Link), nil; results[i].Err != nil {
				w.err = results[i].Err
			}
		}
		return record(tx)
	})
}

// summarize counts rows, not links: a row has failed if any of its links has.
func summarize(rows int, wishes []*wish) ([]campaign.Outcome, campaign.Progress) {
	outcomes := make([]campaign.Outcome, rows)
	conflicts, fresh := make([]bool, rows), make([]bool, rows)
	for _, w := range wishes {
		o := &outcomes[w.row]
		if w.err != nil {
			o.Error = strings.TrimPrefix(o.Error+"; "+problem.From(w.err).Detail, "; ")
			conflicts[w.row] = conflicts[w.row] || problem.Is(w.err, problem.Conflict)
			continue
		}
		o.Links, fresh[w.row] = append(o.Links, w.made), fresh[w.row] || !w.exists
	}
	progress := tally(outcomes)
	for i, o := range outcomes {
		if conflicts[i] {
			progress.Conflicts++
		} else if o.Error == "" && len(o.Links) > 0 && !fresh[i] {
			progress.Done, progress.Existing = progress.Done-1, progress.Existing+1
		}
	}
	return outcomes, progress
}
