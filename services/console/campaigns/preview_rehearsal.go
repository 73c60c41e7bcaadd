package campaigns

import (
	"context"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

const failuresShown = 5

// Failures are the rows of a whole file that would get no link. A code that is
// taken is not among the causes, since only making the link can tell.
type Failures struct {
	// Repeats counts those of Rows that repeat an earlier one.
	Rows, Repeats int64
	// First holds the first few errors, which have been through Mapper.Blame.
	First []*problem.Error
}

// rehearsal takes rows through all that comes before their links are made.
type rehearsal struct {
	layout   campaign.Layout
	mapper   *campaign.Mapper
	policy   link.Policy
	messages *message.Survey // nil if there is no message
	failures *Failures       // nil if only the first rows matter
}

// rehearse returns nil, and why, if no row can be read yet.
func (s *Service) rehearse(ctx context.Context, actor account.Actor, up *Upload, table *campaign.Table) (*rehearsal, error) {
	if table.Undecided != nil {
		return nil, table.Undecided
	}
	mapper, err := table.Layout.Mapper()
	if err != nil {
		return nil, err
	}
	r := &rehearsal{layout: table.Layout, mapper: mapper, policy: s.policy(s.cfg.Directory.Current())}
	if send := &r.layout.Send; send.Message != "" || send.Unique != "" {
		r.failures = &Failures{}
	}
	if mapper.MessageTemplate() == nil {
		return r, nil
	}
	setup, err := s.messageSetup(ctx, actor, up, &r.layout.Send)
	if err != nil {
		return nil, err
	}
	r.messages = message.NewSurvey(mapper.MessageTemplate(), setup)
	return r, nil
}

// messageSetup finds the domain and the length of codes as Create would.
func (s *Service) messageSetup(ctx context.Context, actor account.Actor, up *Upload, send *campaign.Send) (message.Setup, error) {
	job := campaign.Job{Kind: campaign.KindCampaign}
	group, err := s.describe(ctx, actor, up, &job)
	if err != nil {
		return message.Setup{}, err
	}
	view := s.cfg.Directory.Current()
	chosen := view.Domain(job.Spec.Domain)
	if chosen == nil {
		return message.Setup{}, link.UnknownDomain(job.Spec.Domain)
	}
	setup := message.Setup{Rules: send.SMSRules, BaseURL: chosen.BaseURL, CodeLength: group.CodeLength, FixedLength: group.ID != 0, Main: send.Main()}
	for _, domain := range view.Domains() {
		if domain.UsableBy(actor.WorkspaceID) {
			setup.Others = append(setup.Others, domain)
		}
	}
	return setup, nil
}

// judge returns a row's links, in its first variant, with their destinations as
// they would be stored.
func (r *rehearsal) judge(row sheet.Row) (drafts []link.Draft, p *problem.Error) {
	drafts, err := r.mapper.Drafts(row, 0)
	if err != nil {
		return nil, r.mapper.Blame(row, err)
	}
	for i := range drafts {
		d := &drafts[i]
		if d.URL, err = r.policy.CleanURL("url", d.URL); err == nil && d.Code != "" && r.layout.Purpose == campaign.ForCampaign {
			err = link.CheckCode(d.Code)
		}
		if err != nil {
			return nil, r.mapper.BlameLink(row, 0, i, err)
		}
	}
	return drafts, nil
}

// visitor returns what is to be shown every row of the file, or nil. r may be nil.
func (r *rehearsal) visitor() func(sheet.Row) {
	if r == nil || r.failures == nil {
		return nil
	}
	return func(row sheet.Row) {
		drafts, p := r.judge(row)
		if p != nil {
			r.failures.add(p)
		} else if r.messages != nil {
			r.messages.Add(r.mapper.MessageRow(row, drafts[r.layout.Send.Main()].Code))
		}
	}
}

func (f *Failures) add(p *problem.Error) {
	if f.Rows++; p.Code == "repeated_value" {
		f.Repeats++
	}
	if len(f.First) < failuresShown {
		f.First = append(f.First, p)
	}
}

// show completes a preview, whose Rows have the cells of the first of sample.
func (r *rehearsal) show(p *Preview, sample []sheet.Row) error {
	repeats, err := r.layout.Repeats()
	if err != nil {
		return err
	}
	if p.Failures = r.failures; r.messages != nil {
		p.Messages = r.messages.Summary()
	}
	for i := range p.Rows {
		shown, row := &p.Rows[i], sample[i]
		repeats.Mark(&row)
		var drafts []link.Draft
		if drafts, shown.Error = r.judge(row); shown.Error != nil {
			continue
		}
		for _, d := range drafts {
			shown.URLs = append(shown.URLs, d.URL)
		}
		main := drafts[r.layout.Send.Main()]
		if shown.URL = main.URL; r.messages != nil {
			shown.Message = r.messages.Sample(r.mapper.MessageRow(row, main.Code))
		}
	}
	return nil
}
