package campaigns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/store/controldb"
)

const (
	// A change to the control schema, such as a new setting, is noticed after agePoll.
	agePoll = 2 * time.Second
	// Otherwise campaigns are looked at once in ageSweep.
	ageSweep = 10 * time.Minute
)

// EraseByAge erases the recipients of campaigns that are older than their workspace
// allows, until ctx ends. Any number of consoles may run it.
func (s *Service) EraseByAge(ctx context.Context) error {
	var version int64
	var swept time.Time
	days := map[int64]int64{} // by workspace, as last swept
	for {
		if time.Since(swept) >= ageSweep {
			version, swept = -1, time.Now()
			clear(days)
		}
		if now := s.cfg.Directory.Current().Version; now != version {
			version = now
			if err := s.sweep(ctx, s.cfg.Store.Control().SweepTime(), days); err != nil && ctx.Err() == nil {
				s.cfg.Log.Warn("cannot erase old campaigns yet", "error", err)
			}
		}
		if !wait.For(ctx, agePoll) {
			return nil
		}
	}
}

// sweep passes over the workspaces that have been swept with their present setting.
func (s *Service) sweep(ctx context.Context, now time.Time, swept map[int64]int64) error {
	workspaces, err := controldb.ErasingWorkspaces(ctx, s.cfg.Store.Control())
	for _, w := range workspaces {
		if swept[w.ID] == w.EraseAfterDays {
			continue
		}
		swept[w.ID] = w.EraseAfterDays
		shards, missing := s.primaries(ctx, w.ID)
		err = errors.Join(err, missing)
		for _, db := range shards {
			err = errors.Join(err, s.eraseOld(ctx, db, w, now.Add(-time.Duration(w.EraseAfterDays)*24*time.Hour)))
		}
	}
	return err
}

// eraseOld starts one erasure for a shard's old campaigns, unless one is under way there.
func (s *Service) eraseOld(ctx context.Context, db store.DB, w link.Workspace, before time.Time) error {
	old, err := campaigndb.Unerased(ctx, db, w.ID, before)
	if len(old) == 0 {
		return err
	}
	var erasure campaign.Erasure
	for _, job := range old {
		erasure.Targets = append(erasure.Targets, wholeOf(job))
	}
	hopline := account.Actor{WorkspaceID: w.ID}
	job, err := s.newErasure(ctx, hopline, erasure)
	if err != nil {
		return err
	}
	underWay := false
	err = campaigndb.Exclusively(ctx, s.cfg.Store, w.ID, func(on through) error {
		busy, err := campaigndb.Busy(ctx, on(db), w.ID)
		underWay = slices.ContainsFunc(busy, func(j campaign.Job) bool { return j.Kind == campaign.KindErasure })
		if err != nil || underWay {
			return err
		}
		return campaigndb.Insert(ctx, on(db), job)
	})
	if err != nil || underWay {
		return err
	}
	s.cfg.Wake()
	for _, erased := range old {
		s.record(ctx, hopline, erased, "erase", fmt.Sprint("erase_after_days=", w.EraseAfterDays))
	}
	return nil
}
