package campaigns

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// FollowUp asks for a further campaign of some of one's recipients.
type FollowUp struct {
	Who campaign.Audience
	// Fields holds the options that should differ, by their names in an upload. An
	// empty one is taken away.
	Fields url.Values
}

func (f FollowUp) query() (RowQuery, error) {
	if f.Who != campaign.NotClicked && f.Who != campaign.Clicked && f.Who != campaign.NotConverted {
		return RowQuery{}, problem.Field("who", "invalid_option:audience", "must be {not_clicked:q}, {clicked:q} or {not_converted:q}", campaign.NotClicked, campaign.Clicked, campaign.NotConverted)
	}
	for name, values := range f.Fields {
		if slices.ContainsFunc(values, func(value string) bool { return len(value) > maxFieldBytes }) {
			return RowQuery{}, problem.New(problem.TooLarge, "field_too_large:follow_up", "{name:.60q} is longer than the limit of {limit} bytes", name, maxFieldBytes)
		}
	}
	if f.Who == campaign.NotConverted {
		return RowQuery{notConverted: true, countsOnly: true}, nil
	}
	return RowQuery{Clicked: new(f.Who == campaign.Clicked), countsOnly: true}, nil
}

// FollowUp starts a campaign of the chosen rows of one that has ended, with new
// links. It leaves out whoever has opted out in any wave, or has been erased. A
// repeat with the same key returns the job as it was when it started.
func (s *Service) FollowUp(ctx context.Context, actor account.Actor, id int64, f FollowUp, idempotencyKey string) (campaign.Job, error) {
	if _, err := s.getToChange(ctx, actor, campaign.KindCampaign, id); err != nil {
		return campaign.Job{}, err
	}
	sub, err := s.newSubmission(ctx, actor, campaign.KindCampaign, idempotencyKey, fmt.Appendf(nil, "follow-up of %d: %s %q %s", id, f.Who, s.event, f.Fields.Encode()))
	if err != nil {
		return campaign.Job{}, err
	}
	if job, started, err := sub.started(ctx); started || err != nil {
		return asStarted(job), err
	}
	plan, err := s.planFollowUp(ctx, actor, id, f)
	if err != nil {
		return campaign.Job{}, err
	}
	source := &plan.source.job
	sub.job.Spec.Follows = &campaign.Origin{ID: id, Name: source.Name, Who: f.Who, First: source.FirstWave(), Wave: source.Wave() + 1}
	group, err := s.describe(ctx, actor, plan.upload, &sub.job)
	if err != nil {
		return campaign.Job{}, err
	}
	if err := sub.beginCopy(ctx, source); err != nil {
		return campaign.Job{}, err
	}
	st, err := s.stageFollowUp(ctx, plan)
	if err != nil {
		return campaign.Job{}, err
	}
	defer st.file.Close()
	return sub.launch(ctx, group, st, nil)
}

// followUpPlan is a FollowUp whose options have been checked.
type followUpPlan struct {
	source *rowReader
	layout campaign.Layout
	upload *Upload
}

func (s *Service) planFollowUp(ctx context.Context, actor account.Actor, id int64, f FollowUp) (plan *followUpPlan, err error) {
	q, err := f.query()
	if err != nil {
		return nil, err
	}
	plan = &followUpPlan{}
	if plan.source, err = s.readToFollow(ctx, actor, id, q); err != nil {
		return nil, err
	}
	if plan.upload, err = s.asUpload(ctx, actor, &plan.source.job, f.Fields); err != nil {
		return nil, err
	}
	options := maps.Clone(f.Fields)
	for _, name := range ownFields(campaign.ForCampaign) {
		delete(options, name)
	}
	if plan.layout, err = plan.source.job.Spec.Layout.FollowUp(options, time.Now()); err != nil {
		return nil, err
	}
	return plan, plan.layout.Check(s.policy(plan.source.view))
}

// readToFollow refuses a campaign whose recipients are gone, or some of whom are
// about to be: a copy of their rows would outlast the erasure.
func (s *Service) readToFollow(ctx context.Context, actor account.Actor, id int64, q RowQuery) (*rowReader, error) {
	source, err := s.readRows(ctx, actor, campaign.KindCampaign, id, q)
	if err != nil {
		return nil, err
	}
	if source.job.ErasedAt != 0 {
		return nil, problem.New(problem.Conflict, "erased:follow_up", "the recipients of the campaign {id} have been erased, so there is nobody to send to", id)
	}
	db, err := s.shard(ctx, source.job.GroupID)
	if err != nil {
		return nil, err
	}
	erasure, err := erasureIn(ctx, db, source.job)
	if erasure != nil {
		return nil, stillRunning(*erasure)
	}
	return source, err
}

// asUpload returns a follow-up's own fields as describe takes them, with the
// source's domain and kind of codes unless they name others.
func (s *Service) asUpload(ctx context.Context, actor account.Actor, source *campaign.Job, fields url.Values) (*Upload, error) {
	up := &Upload{Name: source.Spec.FileName, Fields: url.Values{"domain": {source.Spec.Domain}}}
	maps.Copy(up.Fields, fields)
	if up.field("name") == "" {
		up.Fields.Set("name", NextName(source))
	}
	if up.field("group")+up.field("code_strategy")+up.field("code_length") != "" {
		return up, nil
	}
	group, err := s.group(ctx, actor, source.GroupID)
	up.Fields.Set("code_strategy", string(group.Strategy))
	up.Fields.Set("code_length", strconv.Itoa(group.CodeLength))
	return up, err
}

// NextName returns the name that a campaign's follow-up gets unless it is given one.
func NextName(source *campaign.Job) string {
	suffix := fmt.Sprintf(" #%d", source.Wave()+1)
	name := []rune(strings.TrimSuffix(source.Name, fmt.Sprintf(" #%d", source.Wave())))
	return string(name[:min(len(name), link.MaxGroupName-len(suffix))]) + suffix
}

// stageFollowUp stages the rows that a plan chooses.
func (s *Service) stageFollowUp(ctx context.Context, plan *followUpPlan) (st *staged, err error) {
	st = &staged{layout: plan.layout}
	if st.file, err = sheet.NewTempFile(s.cfg.TempDir); err != nil {
		return nil, err
	}
	st.rows, err = plan.eachRow(ctx, func(row sheet.Row) error { return st.push(ctx, &st.layout, row) })
	if err = cmp.Or(err, st.add(ctx, st.open)); err != nil {
		st.file.Close()
		return nil, err
	}
	return st, nil
}

// eachRow visits the header and the chosen rows, and returns how many were chosen.
// They keep their numbers, by which the waves of a send know a recipient.
func (p *followUpPlan) eachRow(ctx context.Context, visit func(sheet.Row) error) (count int64, err error) {
	repeats, err := p.layout.Repeats()
	if err != nil {
		return 0, err
	}
	release, err := p.source.service.parsing.Take(ctx, p.source.job.WorkspaceID)
	if err != nil {
		return 0, problem.Outage("the reader of files", err)
	}
	defer release()
	for seq := range p.source.job.Spec.Chunks {
		rows, err := p.source.chosen(ctx, seq)
		if err != nil {
			return 0, err
		}
		for _, row := range rows {
			if repeats.Mark(&row); p.layout.WantsLink(row) {
				count++
			}
			if err := visit(row); err != nil {
				return 0, err
			}
		}
	}
	if count == 0 {
		return 0, problem.New(problem.Conflict, "nobody_to_follow_up", "no recipient is in that audience; whoever has opted out is left out")
	}
	return count, nil
}

// chosen returns, as they were uploaded, a chunk's rows above the list and the
// recipients that the query keeps.
func (r *rowReader) chosen(ctx context.Context, seq int64) (chosen []sheet.Row, err error) {
	rows, err := r.chunk(ctx, seq)
	if err != nil {
		return nil, err
	}
	db, err := r.service.shard(ctx, r.job.GroupID)
	if err != nil {
		return nil, err
	}
	stored, err := campaigndb.Rows(ctx, db, r.job, seq)
	for i, row := range stored {
		if row.Number < r.job.Spec.Layout.FirstRow || !row.Empty() && r.query.keeps(&rows[i]) {
			chosen = append(chosen, row)
		}
	}
	return chosen, err
}

// Audiences are the sizes that a campaign's follow-ups would have.
type Audiences struct {
	NotClicked, Clicked, NotConverted int64
	// OptedOut counts those who are in none for having opted out, in any wave.
	OptedOut int64
}

// Audiences reads every row of a campaign that has ended.
func (s *Service) Audiences(ctx context.Context, actor account.Actor, id int64) (a Audiences, err error) {
	source, err := s.readToFollow(ctx, actor, id, RowQuery{notConverted: true, countsOnly: true})
	if err != nil {
		return a, err
	}
	// The reader now knows who opted out and who bought, and must pass over neither.
	source.query = RowQuery{Report: true, countsOnly: true}
	err = source.eachRecipient(ctx, func(row *Row) error {
		switch {
		case sheet.Row{Cells: row.Cells}.Empty():
			return nil
		case row.OptedOut:
			a.OptedOut++
			return nil
		case row.Clicks > 0:
			a.Clicked++
		default:
			a.NotClicked++
		}
		if !row.bought {
			a.NotConverted++
		}
		return nil
	})
	return a, err
}
