package campaigndb

import (
	"context"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

// OwnLinks returns, by group, the ids of the links that a chunk of a campaign
// or an import made. An id may also stand under a group that does not have it.
func OwnLinks(ctx context.Context, db store.DB, j campaign.Job, seq int64) (map[int64][]int64, error) {
	outcomes, err := Outcomes(ctx, db, j, seq)
	if err != nil || outcomes == nil || j.Spec.DryRun {
		return nil, err
	}
	groups, err := groupsOfRows(ctx, db, j, seq)
	if err != nil {
		return nil, err
	}
	ids := map[int64][]int64{}
	for i, o := range outcomes {
		for _, made := range o.Links {
			if made.Found {
				continue
			}
			// A link with a generated code is in the job's group, whatever its row says.
			ids[j.GroupID] = append(ids[j.GroupID], made.ID)
			if group := groups[i]; group != 0 && group != j.GroupID {
				ids[group] = append(ids[group], made.ID)
			}
		}
	}
	return ids, nil
}

// groupsOfRows returns the groups that a chunk's rows name, by their place in it.
func groupsOfRows(ctx context.Context, db store.DB, j campaign.Job, seq int64) (map[int]int64, error) {
	if len(j.Spec.Groups) == 0 {
		return nil, nil
	}
	mapper, err := j.Spec.Layout.Mapper()
	if err != nil {
		return nil, err
	}
	rows, err := Rows(ctx, db, j, seq)
	groups := map[int]int64{}
	for i, row := range rows {
		groups[i] = j.Spec.Groups[mapper.Group(row).Key()]
	}
	return groups, err
}

// amongLinks returns a condition that holds for the ids of the rows' links, other
// than an import's aliases, and maybe for others. It is empty if no row has a link.
func amongLinks(j campaign.Job, outcomes []campaign.Outcome) (condition string, args []any) {
	var ids []int64
	perRow := j.Spec.Layout.Send.PerRow()
	for _, o := range outcomes {
		for _, made := range o.Links[:min(len(o.Links), perRow)] {
			ids = append(ids, made.ID)
		}
	}
	if len(ids) == 0 {
		return "", nil
	}
	// A chunk's ids are nearly always one run, which is far cheaper to read.
	if first, last := slices.Min(ids), slices.Max(ids); last-first <= 4*int64(perRow*len(outcomes)) {
		return " BETWEEN ? AND ?", []any{first, last}
	}
	list, args := store.In(ids)
	return " IN " + list, args
}

// Counts returns the totals of those of a chunk's links that anything opened.
func Counts(ctx context.Context, db store.DB, j campaign.Job, outcomes []campaign.Outcome) (map[int64]link.Counts, error) {
	among, args := amongLinks(j, outcomes)
	if among == "" {
		return nil, nil
	}
	counts := map[int64]link.Counts{}
	return counts, db.Each(ctx, func(rows *sqlx.Rows) error {
		var id int64
		var c link.Counts
		err := rows.Scan(&id, &c.Clicks, &c.BotClicks, &c.FirstClick, &c.LastClick)
		counts[id] = c
		return err
	}, "SELECT link_id, clicks, bot_clicks, first_click, last_click FROM $.link_counts WHERE link_id"+among+
		" AND group_id = ? AND clicks + bot_clicks > 0", append(args, j.GroupID)...)
}

// States returns the states of a chunk's links at the time now. A link that
// is left out is active.
func States(ctx context.Context, db store.DB, j campaign.Job, outcomes []campaign.Outcome, now int64) (map[int64]link.State, error) {
	among, args := amongLinks(j, outcomes)
	if among == "" {
		return nil, nil
	}
	states := map[int64]link.State{}
	return states, db.Each(ctx, func(rows *sqlx.Rows) error {
		var l link.Link
		err := rows.Scan(&l.ID, &l.Life, &l.Blocked, &l.Disabled, &l.StartsAt, &l.ExpiresAt, &l.MaxClicks, &l.Uses)
		states[l.ID] = l.State(now)
		return err
	}, "SELECT id, life, blocked, disabled, starts_at, expires_at, max_clicks, uses FROM $.links"+db.UsePrimaryKey("links")+" WHERE id"+among+
		" AND group_id = ? AND (life + blocked + disabled + max_clicks > 0 OR starts_at > ? OR expires_at BETWEEN 1 AND ?)", append(args, j.GroupID, now, now)...)
}

// SharesGroup reports whether a job's group has a link that is not purged, or
// another campaign or import.
func SharesGroup(ctx context.Context, db store.DB, j campaign.Job) (shared bool, err error) {
	err = db.Get(ctx, &shared, "SELECT EXISTS (SELECT 1 FROM $.links WHERE group_id = ? AND life < ?)"+
		" OR EXISTS (SELECT 1 FROM $.jobs WHERE group_id = ? AND id <> ? AND kind <> ?)",
		j.GroupID, int64(link.Purged), j.GroupID, j.ID, string(campaign.KindFix))
	return shared, err
}
