package jobs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/twmb/murmur3"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// request is one link that an imported row asks for.
type request struct {
	row int // in its chunk
	// alias is the address of a short link from the aliases column, and else empty.
	alias string
	draft link.Draft
	// domain has the ID zero if a dry run would add it.
	domain *link.Domain
	key    link.Key

	made   campaign.Made
	exists bool // the link was there already
	err    error
}

func (req *request) open() bool { return req.err == nil && !req.exists }

// hashes identify the request's address, even on a domain with no id, and its
// destination.
func (req *request) hashes() (address, destination uint64) {
	return murmur3.StringSum64(req.domain.Host + "/" + req.key.Code), murmur3.StringSum64(req.draft.URL)
}

// importRows does the chunk at the job's position, and never overwrites. A code
// that already leads to the row's URL counts as there, so an import can be
// repeated; any other is a conflict.
func (r *run) importRows(ctx context.Context, rows []sheet.Row) error {
	if err := r.recallPlans(ctx); err != nil {
		return err
	}
	requests := r.requestsOf(rows)
	if err := r.compareWithStored(ctx, requests); err != nil {
		return err
	}
	r.compareWithEarlier(requests)
	if r.job.Spec.DryRun {
		if err := r.foreseeIDs(ctx, requests); err != nil {
			return err
		}
	}
	hidden := false
	for _, row := range rows {
		// A dry run keeps the hashes for the real import.
		hidden = !r.job.Spec.DryRun && r.mapper.HidePassword(row) || hidden
	}
	record := func(tx store.DB) error {
		outcomes, progress := r.summarize(rows, requests)
		if err := campaigndb.FinishChunk(ctx, tx, r.job, r.job.Position, outcomes, progress); err != nil || !hidden {
			return err
		}
		return campaigndb.ReplaceRows(ctx, tx, r.job, r.job.Position, rows)
	}
	if r.job.Spec.DryRun {
		return r.home.db.Tx(ctx, record)
	}
	return r.createLinks(ctx, requests, record)
}

// recallPlans lets a dry run notice a code that comes twice in the file, also
// after it has moved to another process.
func (r *run) recallPlans(ctx context.Context) error {
	if r.planned != nil && r.job.Spec.DryRun {
		return nil
	}
	r.planned = map[uint64]uint64{}
	if !r.job.Spec.DryRun {
		return nil
	}
	for seq := range r.job.Position {
		rows, err := campaigndb.Rows(ctx, r.home.db, r.job, seq)
		if err != nil {
			return err
		}
		r.compareWithEarlier(r.requestsOf(rows))
	}
	return nil
}

func (r *run) requestsOf(rows []sheet.Row) (requests []*request) {
	policy, forwards := r.cfg.Creator.Policy(r.view), r.job.Spec.Layout.FromShlink()
	for i, row := range rows {
		if !r.job.Spec.Layout.WantsLink(row) {
			continue
		}
		record, err := r.mapper.Record(row)
		if err = cmp.Or(err, policy.Clean(&record.Draft.Settings)); err != nil {
			requests = append(requests, &request{row: i, err: err})
			continue
		}
		record.Draft.ForwardQuery = record.Draft.ForwardQuery || forwards
		// A proxy may remove the folder, so the link needs both addresses.
		if own, folder := record.Names[0], r.job.Spec.BasePath; folder != "" && own.Code != "" {
			own.Code = strings.TrimPrefix(own.Code, folder)
			record.Names = append(record.Names, own)
		}
		for n, name := range record.Names {
			req := r.newRequest(i, &record, name)
			if n > 0 || !r.mapper.HasOwnName(row) {
				req.alias = strings.TrimPrefix(name.Host+"/"+name.Code, "/")
			}
			requests = append(requests, req)
			if record.Draft.MaxClicks == 0 { // a limit that is set later counts the clicks so far, under any name
				record.Draft.Uses = max(record.Draft.Uses, record.Draft.Clicks)
			}
			record.Draft.Clicks, record.Draft.BotClicks = 0, 0 // or the totals would count once for each alias
			record.Draft.ExternalID = ""
		}
	}
	return requests
}

func (r *run) newRequest(row int, record *campaign.Record, name campaign.Name) *request {
	req := &request{row: row, draft: record.Draft}
	if req.domain, req.err = r.domainFor(name); req.err != nil {
		return req
	}
	req.draft.Domain, req.draft.Code, req.draft.GroupID = req.domain.Host, name.Code, r.job.GroupID
	req.key, req.made = req.domain.Key(name.Code), campaign.Made{DomainID: req.domain.ID, Code: name.Code}
	if name.Code == "" {
		req.made.DomainID = 0 // no short URL to show until it is made
		return req
	}
	if group, ok := r.job.Spec.Groups[record.Group.Key()]; ok {
		req.draft.GroupID = group
	}
	req.err = link.CheckCode(name.Code)
	return req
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

func (r *run) compareWithEarlier(requests []*request) {
	defer r.compareIDsWithEarlier(requests)
	for _, req := range requests {
		if !req.open() || req.draft.Code == "" {
			continue
		}
		address, destination := req.hashes()
		switch earlier, twice := r.planned[address]; {
		case !twice:
			r.planned[address] = destination
		case earlier == destination:
			req.exists, req.made.Found = true, true
		default:
			req.err = problem.New(problem.Conflict, "code_taken:by_earlier_row",
				"conflict: the code {code:q} is taken on {host}: an earlier row gives it another destination", req.draft.Code, req.domain.Host)
		}
	}
}

// createLinks makes the links. Those of other groups go first, in commits of their
// own: they all have codes, so after a crash they are found to be there.
func (r *run) createLinks(ctx context.Context, requests []*request, record func(store.DB) error) error {
	byGroup := map[int64][]*request{}
	for _, req := range requests {
		if req.open() {
			byGroup[req.draft.GroupID] = append(byGroup[req.draft.GroupID], req)
		}
	}
	for groupID, some := range byGroup {
		if groupID == r.job.GroupID {
			continue
		}
		if err := r.createInGroup(ctx, groupID, some, func(store.DB) error { return nil }); err != nil {
			return err
		}
	}
	return r.createInGroup(ctx, r.job.GroupID, byGroup[r.job.GroupID], record)
}

func (r *run) createInGroup(ctx context.Context, groupID int64, requests []*request, record func(store.DB) error) error {
	group, err := r.view.Group(ctx, groupID)
	if err != nil {
		return err
	}
	drafts := make([]link.Draft, len(requests))
	for i, req := range requests {
		drafts[i] = req.draft
	}
	return r.create(ctx, group, drafts, func(tx store.DB, results []link.Result) error {
		for i, req := range requests {
			if req.made, req.err = made(&results[i].Link), nil; results[i].Err != nil {
				req.err = results[i].Err
			}
		}
		return record(tx)
	})
}
