package shares

import (
	"context"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/stats"
	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	// FewestRecipients is how many must share a value for a report to name it. A
	// rarer one could be a person's name.
	FewestRecipients = 5
	shownValues      = 20
	// hourlyDays is the longest series that is given by the hour.
	hourlyDays = 3
)

// shownBreakdowns leaves out referrers, which may be personal URLs, and small places.
var shownBreakdowns = []string{"country", "device"}

// Report is all that a share's readers get. It is shared between requests, and must
// not be changed.
type Report struct {
	Name string
	// At is when it was read, in Unix milliseconds.
	At int64
	// Stats is nil for a campaign.
	Stats *stats.Report
	// Reach and Results are a campaign's.
	Reach   campaigns.Reach
	Results []Results
	// Test is nil unless there are variants. It has no URLs.
	Test *abtest.Test
}

// Results are a campaign's, by what By says.
type Results struct {
	By string
	campaigns.Results
}

func (s *Service) report(ctx context.Context, share account.Share) (*Report, error) {
	r := &Report{Name: share.Name, At: time.Now().UnixMilli()}
	if share.CampaignID != 0 {
		return r, s.addCampaign(ctx, r, share)
	}
	return r, s.addStats(ctx, r, share)
}

func (s *Service) addStats(ctx context.Context, r *Report, share account.Share) (err error) {
	reader, scope := readerOf(share), stats.Scope{Code: share.Code, Domain: share.Domain, GroupID: share.GroupID}
	all, err := s.cfg.Stats.Report(ctx, reader, scope, stats.Query{Limit: shownValues})
	if err == nil && len(all.Series) <= hourlyDays {
		all, err = s.cfg.Stats.Report(ctx, reader, scope, stats.Query{Limit: shownValues, Interval: "hour"})
	}
	if err != nil {
		return err
	}
	breakdowns := map[string][]stats.Share{}
	for _, name := range shownBreakdowns {
		breakdowns[name] = all.Breakdowns[name]
	}
	if r.Stats, all.Breakdowns, all.Variants, all.Rules = all, breakdowns, nil, nil; share.Code == "" {
		return nil
	}
	test, err := s.cfg.Stats.ABTest(ctx, reader, link.Ref{Domain: share.Domain, Code: share.Code})
	if problem.Is(err, problem.Conflict) { // it has no test
		return nil
	}
	for i := range test.Variants {
		test.Variants[i].URL = ""
	}
	r.Test = &test
	return err
}

func (s *Service) addCampaign(ctx context.Context, r *Report, share account.Share) error {
	reader := readerOf(share)
	job, err := s.cfg.Campaigns.Get(ctx, reader, campaign.KindCampaign, share.CampaignID)
	if err != nil {
		return err
	}
	buyers, err := s.cfg.Campaigns.OfBuyers(ctx, reader, job.Kind, job.ID)
	if err != nil {
		return err
	}
	if r.Reach, err = buyers.Reach(ctx, reader, job.ID); err != nil || job.Busy() {
		return err
	}
	var by []string
	if len(job.Spec.Layout.Send.Variants) > 1 {
		test, err := buyers.ABTest(ctx, reader, job.ID, "")
		if err != nil {
			return err
		}
		r.Test, by = &test, append(by, campaigns.ByVariant)
	}
	if job.Spec.Layout.Send.PerRow() > 1 {
		by = append(by, campaigns.ByLink)
	}
	for _, column := range share.Columns {
		by = append(by, campaigns.ByColumn+column)
	}
	reader.ViewersSeeRecipients = true // of the columns that the sharer chose
	for _, what := range by {
		results, err := buyers.Results(ctx, reader, job.ID, campaigns.ResultsQuery{By: what, Limit: campaigns.MaxValues})
		if err != nil {
			return err
		}
		if strings.HasPrefix(what, campaigns.ByColumn) {
			results = impersonal(results)
		}
		r.Results = append(r.Results, Results{what, results})
	}
	return nil
}

// impersonal leaves no row of fewer than FewestRecipients beside others. That includes
// the last, or it would tell what the one customer outside the named cities spent.
func impersonal(all campaigns.Results) campaigns.Results {
	shown := all.Only(shownValues, isImpersonal)
	if n := len(shown.Items); n > 1 && shown.Items[n-1].Recipients < FewestRecipients {
		return all.Only(n-2, isImpersonal)
	}
	return shown
}

func isImpersonal(item campaigns.Result) bool {
	return item.Recipients >= FewestRecipients && !campaign.HasContact(item.Value) && !strings.Contains(item.Value, "://")
}

// reportCache keeps a report for some times as long as it took to read, so a small
// one is live, and no number of readers keeps the store busy with a large one.
type reportCache struct {
	reading singleflight.Group
	kept    sync.Map // *Report by share
}

const (
	keepTimes   = 10
	keepAtMost  = time.Minute
	readTimeout = 5 * time.Minute
	// quickRead is too cheap for its report to be kept.
	quickRead = 250 * time.Millisecond
)

func (c *reportCache) get(ctx context.Context, id int64, read func(context.Context) (*Report, error)) (*Report, error) {
	answer := c.reading.DoChan(link.FormatID(id), func() (any, error) {
		if report, ok := c.kept.Load(id); ok {
			return report, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		start := time.Now()
		report, err := read(ctx)
		if took := time.Since(start); err == nil && took > quickRead {
			c.kept.Store(id, report)
			time.AfterFunc(min(keepTimes*took, keepAtMost), func() { c.kept.Delete(id) })
		}
		return report, err
	})
	select {
	case result := <-answer:
		report, _ := result.Val.(*Report)
		return report, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
