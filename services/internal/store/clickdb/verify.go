package clickdb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Verify checks that a shard's link counters, log and totals agree, up to those
// of its workspaces, and describes each place where they do not. tx must come
// from Snapshot.
func Verify(ctx context.Context, tx store.DB) (findings []string, err error) {
	var heads []Head
	if err := tx.Select(ctx, &heads, selectGroupHeads+" ORDER BY group_id"); err != nil {
		return nil, err
	}
	var ids []int64
	if err := tx.Select(ctx, &ids, "SELECT workspace_id FROM $.click_workspaces"); err != nil {
		return nil, err
	}
	groups := map[int64][]Head{}
	for _, id := range ids {
		groups[id] = nil
	}
	for _, head := range heads {
		groups[head.WorkspaceID] = append(groups[head.WorkspaceID], head)
	}
	v := verifier{tx: tx}
	for _, id := range slices.Sorted(maps.Keys(groups)) {
		if err := v.checkAll(ctx, id, groups[id]); err != nil {
			return nil, err
		}
	}
	return v.findings, nil
}

type verifier struct {
	tx       store.DB
	findings []string

	head Head // of the group or workspace that is being checked
	// covered and sum are what the workspace's groups have come to so far.
	covered Head
	sum     []tally.Tally
}

func (v *verifier) report(format string, args ...any) {
	subject := fmt.Sprintf("group %d: ", v.head.GroupID)
	if v.head.GroupID == 0 {
		subject = fmt.Sprintf("workspace %d in shard %d: ", v.head.WorkspaceID, v.tx.Index)
	}
	v.findings = append(v.findings, subject+fmt.Sprintf(format, args...))
}

// checkAll checks a workspace and its groups.
func (v *verifier) checkAll(ctx context.Context, workspaceID int64, groups []Head) (err error) {
	v.covered, v.sum = Head{}, nil
	for _, v.head = range groups {
		v.covered.follow(&v.head)
		if err := v.run(ctx, v.checkLog, v.checkGroup, v.checkLinks); err != nil {
			return err
		}
	}
	if v.head, err = HeadOf(ctx, v.tx, Scope{WorkspaceID: workspaceID}); err != nil {
		return err
	}
	return v.run(ctx, v.checkWorkspace)
}

// run takes a damaged total for a finding, and not for a failure.
func (v *verifier) run(ctx context.Context, checks ...func(context.Context) error) error {
	for _, check := range checks {
		if err := check(ctx); errors.Is(err, tally.ErrCorrupt) {
			v.report("%v", tally.ErrCorrupt)
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) checkWorkspace(ctx context.Context) error {
	if v.head.Seq != v.covered.Seq || v.head.LastAt != v.covered.LastAt || v.head.ExpiredBefore != v.covered.ExpiredBefore {
		v.report("its log does not start and end where its groups' do")
	}
	totals, err := TotalsOf(ctx, v.tx, v.head, 0, AllTime())
	if err != nil {
		return err
	}
	// Each tree drops its own rarest referrers and networks.
	own, sum := tally.Sum(totals.Parts...).Without(tally.Referrer, tally.Network), tally.Sum(v.sum...).Without(tally.Referrer, tally.Network)
	if !bytes.Equal(own, sum) {
		v.report("its totals, of %d clicks, are not the sum of its groups', of %d", own.Total().Clicks, sum.Total().Clicks)
	}
	return nil
}

// agree reports whether kept is right, for something that expiry can reduce.
func (v *verifier) agree(kept, all int64) bool {
	return kept == all || kept < all && v.head.ExpiredBefore > 0
}

func (v *verifier) checkLog(ctx context.Context) error {
	var rows struct{ Kept, Strays int64 }
	err := v.tx.Get(ctx, &rows, "SELECT COUNT(*) AS kept, COALESCE(SUM(workspace_id <> ?), 0) AS strays FROM $.click_log WHERE group_id = ?",
		v.head.WorkspaceID, v.head.GroupID)
	if err != nil {
		return err
	}
	if !v.agree(rows.Kept, v.head.Logged) {
		v.report("the access log has %d rows, but %d were stored", rows.Kept, v.head.Logged)
	}
	if rows.Strays > 0 {
		v.report("%d rows of the access log are in another workspace", rows.Strays)
	}
	return nil
}

func (v *verifier) checkGroup(ctx context.Context) error {
	var counted struct{ Clicks, Bots int64 }
	err := v.tx.Get(ctx, &counted, `SELECT COALESCE(SUM(clicks - imported_clicks), 0) AS clicks,
		COALESCE(SUM(bot_clicks - imported_bot_clicks), 0) AS bots FROM $.link_counts WHERE group_id = ?`, v.head.GroupID)
	if err != nil {
		return err
	}
	totals, err := TotalsOf(ctx, v.tx, v.head, 0, AllTime())
	if err != nil {
		return err
	}
	if total := totals.Count(); total.Clicks != counted.Clicks || total.Bots != counted.Bots {
		v.report("its links count %d clicks and %d bot clicks, but its totals %d and %d", counted.Clicks, counted.Bots, total.Clicks, total.Bots)
	}
	const mostParts = 256 // bounds the memory that a workspace of many groups takes
	if v.sum = append(v.sum, totals.Parts...); len(v.sum) > mostParts {
		v.sum = []tally.Tally{tally.Sum(v.sum...)}
	}
	return nil
}

func (v *verifier) checkLinks(ctx context.Context) error {
	var ids []int64
	if err := v.tx.Select(ctx, &ids, "SELECT link_id FROM $.click_trees WHERE group_id = ?", v.head.GroupID); err != nil {
		return err
	}
	links, err := loadLinkStates(ctx, v.tx, v.head.GroupID, ids)
	if err != nil {
		return err
	}
	for _, l := range links {
		totals, err := totalsOf(ctx, v.tx, v.head, l, AllTime())
		if err != nil {
			return err
		}
		if total := totals.Count(); !v.agree(total.Clicks+total.Bots, l.counted) {
			v.report("link %d counts %d clicks, but its totals %d", l.id, l.counted, total.Clicks+total.Bots)
		}
	}
	return nil
}
