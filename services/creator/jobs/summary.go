package jobs

import (
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// summarize counts an import's rows, not its links: a row has failed if any of
// its links has.
func (r *run) summarize(rows []sheet.Row, requests []*request) ([]campaign.Outcome, campaign.Progress) {
	byRow := make([][]*request, len(rows))
	for _, req := range requests {
		byRow[req.row] = append(byRow[req.row], req)
	}
	outcomes, conflicts := make([]campaign.Outcome, len(rows)), int64(0)
	for i, row := range rows {
		var conflict bool
		if outcomes[i], conflict = r.outcomeOf(row, byRow[i]); conflict {
			conflicts++
		}
	}
	progress := tally(outcomes)
	progress.Conflicts = conflicts
	return outcomes, progress
}

func (r *run) outcomeOf(row sheet.Row, requests []*request) (o campaign.Outcome, conflict bool) {
	o.Existing = len(requests) > 0
	for _, req := range requests {
		o.Existing, conflict = o.Existing && req.exists, conflict || problem.Is(req.err, problem.Conflict)
		switch {
		case req.err == nil:
			o.Links = append(o.Links, req.made)
		case req.alias != "":
			o.Errors = append(o.Errors, r.mapper.BlameAlias(row, req.alias, req.err))
		default:
			o.Errors = append(o.Errors, r.mapper.Blame(row, req.err))
		}
	}
	if len(o.Errors) > 0 && requests[0].err == nil {
		o.Errors = append(o.Errors, r.mainLinkNote(requests[0]))
	}
	return o, conflict
}

// mainLinkNote keeps the failure of an alias from passing for that of its whole row.
func (r *run) mainLinkNote(main *request) *problem.Error {
	address := main.domain.Host + "/" + main.made.Code
	switch {
	case main.exists:
		return problem.New(problem.Conflict, "main_link:existing", "the row's main link {link} is already here", address)
	case r.job.Spec.DryRun:
		return problem.New(problem.Conflict, "main_link:planned", "the row's main link {link} would be made", address)
	}
	return problem.New(problem.Conflict, "main_link:made", "the row's main link {link} was made", address)
}
