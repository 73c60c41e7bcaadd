package campaigns

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
)

// ImportForReal starts a new import of the rows of a dry run, with the same
// options. Everything is judged afresh. A repeat with the same key returns the
// job as it was when it started.
func (s *Service) ImportForReal(ctx context.Context, actor account.Actor, dryRunID int64, allowUnprotected bool, idempotencyKey string) (campaign.Job, error) {
	dry, err := s.getToChange(ctx, actor, campaign.KindImport, dryRunID)
	if err != nil {
		return dry, err
	}
	if !dry.Spec.DryRun {
		return dry, problem.New(problem.Conflict, "not_a_dry_run", "the import {id} was not a dry run", dry.ID)
	}
	sub, err := s.newSubmission(ctx, actor, campaign.KindImport, idempotencyKey, fmt.Append(nil, "rows of ", dry.ID))
	if err != nil {
		return campaign.Job{}, err
	}
	if job, started, err := sub.started(ctx); started || err != nil {
		return asStarted(job), err
	}
	group, err := s.group(ctx, actor, dry.GroupID)
	if err != nil {
		return campaign.Job{}, err
	}
	survey := newImportSurvey(dry.Spec.Domain == "", !dry.Spec.OneGroup)
	survey.allowUnprotected = allowUnprotected || dry.Spec.AllowUnprotected
	st := &staged{rows: dry.Total, layout: dry.Spec.Layout}
	if st.file, err = sheet.NewTempFile(s.cfg.TempDir); err != nil {
		return campaign.Job{}, err
	}
	defer st.file.Close()
	if err := s.restage(ctx, dry, st, survey); err != nil {
		return campaign.Job{}, err
	}
	sub.job.Name, sub.job.Spec = dry.Name, campaign.Spec{FileName: dry.Spec.FileName, Domain: dry.Spec.Domain}
	return sub.launch(ctx, group, st, survey)
}

// restage stages and surveys the stored rows of a job as if they had been uploaded.
func (s *Service) restage(ctx context.Context, job campaign.Job, st *staged, survey *importSurvey) error {
	if err := survey.accept(&job.Spec.Layout); err != nil {
		return err
	}
	db, err := s.shard(ctx, job.GroupID)
	if err != nil {
		return err
	}
	for seq := range job.Spec.Chunks {
		rows, err := campaigndb.Rows(ctx, db, job, seq)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if !job.Spec.Layout.WantsLink(row) {
				continue
			}
			if err := survey.visit(row); err != nil {
				return err
			}
		}
		if err := st.add(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}
