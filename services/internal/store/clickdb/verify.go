package clickdb

import (
	"context"
	"errors"
	"fmt"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/store"
)

// Verify checks that a shard's link counters, totals and log agree, and
// describes each place where they do not. tx must come from Snapshot.
func Verify(ctx context.Context, tx store.DB) (findings []string, err error) {
	var heads []Head
	if err := tx.Select(ctx, &heads, selectHeads+" ORDER BY group_id"); err != nil {
		return nil, err
	}
	for _, head := range heads {
		v := verifier{tx: tx, head: head}
		if err := errors.Join(v.checkLog(ctx), v.checkGroup(ctx), v.checkLinks(ctx)); errors.Is(err, tally.ErrCorrupt) {
			v.report("%v", tally.ErrCorrupt)
		} else if err != nil {
			return nil, err
		}
		findings = append(findings, v.findings...)
	}
	return findings, nil
}

type verifier struct {
	tx       store.DB
	head     Head
	findings []string
}

func (v *verifier) report(format string, args ...any) {
	v.findings = append(v.findings, fmt.Sprintf("group %d: ", v.head.GroupID)+fmt.Sprintf(format, args...))
}

// agree reports whether kept is right, for something that expiry can reduce.
func (v *verifier) agree(kept, all int64) bool {
	return kept == all || kept < all && v.head.ExpiredBefore > 0
}

func (v *verifier) checkLog(ctx context.Context) error {
	var rows int64
	err := v.tx.Get(ctx, &rows, "SELECT COUNT(*) FROM $.click_log WHERE group_id = ?", v.head.GroupID)
	if err == nil && !v.agree(rows, v.head.Seq) {
		v.report("the access log has %d rows, but %d were stored", rows, v.head.Seq)
	}
	return err
}

func (v *verifier) checkGroup(ctx context.Context) error {
	var counted struct{ Clicks, Bots int64 }
	err := v.tx.Get(ctx, &counted, `SELECT COALESCE(SUM(clicks - imported_clicks), 0) AS clicks,
		COALESCE(SUM(bot_clicks - imported_bot_clicks), 0) AS bots FROM $.link_counts WHERE group_id = ?`, v.head.GroupID)
	if err != nil {
		return err
	}
	totals, err := GroupTotals(ctx, v.tx, v.head, AllTime())
	if total := totals.Count(); err == nil && (total.Clicks != counted.Clicks || total.Bots != counted.Bots) {
		v.report("its links count %d clicks and %d bot clicks, but its totals %d and %d", counted.Clicks, counted.Bots, total.Clicks, total.Bots)
	}
	return err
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
		totals, err := treeTotals(ctx, v.tx, v.head, l, AllTime())
		if err != nil {
			return err
		}
		if total := totals.Count(); !v.agree(total.Clicks+total.Bots, l.counted) {
			v.report("link %d counts %d clicks, but its totals %d", l.id, l.counted, total.Clicks+total.Bots)
		}
	}
	return nil
}
