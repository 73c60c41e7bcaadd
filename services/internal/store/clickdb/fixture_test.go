package clickdb_test

import (
	"cmp"
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/clickdb"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
)

const (
	minute = int64(time.Minute / time.Millisecond)
	day    = 24 * 60 * minute
)

var noon = time.Date(2025, 3, 20, 12, 0, 0, 0, time.UTC).UnixMilli()

type fixture struct {
	*clicktest.Site
	t *testing.T
}

func eachEngine(t *testing.T, test func(*testing.T, fixture)) {
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) { test(t, fixture{site, t}) })
}

func clickOn(l link.Link, at int64) clickdb.Row {
	r := clickdb.Row{WorkspaceID: l.WorkspaceID, GroupID: l.GroupID, LinkID: l.ID, At: at, Outcome: click.Redirected, Visitor: at}
	r.Browser, r.ReferrerHost = "Firefox", "m.example.com"
	return r
}

func (f fixture) shardOf(groupID int64) store.DB {
	g, err := f.Directory.Current().Group(f.t.Context(), groupID)
	f.Must(err)
	return f.Store.Shard(g.Shard)
}

// add appends rows as a new segment, in one transaction for each shard.
func (f fixture) add(rows ...clickdb.Row) {
	f.t.Helper()
	slices.SortStableFunc(rows, func(a, b clickdb.Row) int { return cmp.Compare(a.GroupID, b.GroupID) })
	segment, byShard := [16]byte([]byte(rand.Text())), map[int][][]clickdb.Arrival{}
	for i, r := range rows {
		shard := f.shardOf(r.GroupID).Index
		if i == 0 || r.GroupID != rows[i-1].GroupID {
			byShard[shard] = append(byShard[shard], nil)
		}
		run := &byShard[shard][len(byShard[shard])-1]
		*run = append(*run, clickdb.Arrival{Row: r, Segment: segment, Index: int64(i), Zone: time.UTC, Day: r.At / day})
	}
	for shard, runs := range byShard {
		f.Must(f.Store.Shard(shard).Tx(f.t.Context(), func(tx store.DB) error {
			_, err := clickdb.Append(f.t.Context(), tx, runs)
			return err
		}))
	}
}

// totals adds up a scope over all shards.
func (f fixture) totals(scope clickdb.Scope, span clickdb.Span) tally.Tally {
	f.t.Helper()
	var all clickdb.Totals
	for _, db := range f.Store.Shards() {
		head, err := clickdb.HeadOf(f.t.Context(), db, scope)
		f.Must(err)
		totals, err := clickdb.TotalsOf(f.t.Context(), db, head, scope.LinkID, span)
		f.Must(err)
		all.Add(totals)
	}
	return tally.Sum(all.Parts...)
}

// logged counts a scope's rows over all shards.
func (f fixture) logged(scope clickdb.Scope) (n int) {
	f.t.Helper()
	for _, db := range f.Store.Shards() {
		rows, err := clickdb.Newest(f.t.Context(), db, scope, clickdb.Filter{Span: clickdb.AllTime()}, 1<<20)
		f.Must(err)
		n += len(rows)
	}
	return n
}

func (f fixture) expire(groupID, workspaceID, before int64) {
	for deleted := int64(1); deleted > 0; {
		var err error
		deleted, err = clickdb.ExpireRows(f.t.Context(), f.shardOf(groupID), clickdb.Scope{WorkspaceID: workspaceID, GroupID: groupID}, before)
		f.Must(err)
	}
}

func (f fixture) wantSound() {
	f.t.Helper()
	if findings := f.Findings(); len(findings) > 0 {
		f.t.Error(findings)
	}
}

func linkScope(l link.Link) clickdb.Scope { return clickdb.Scope{GroupID: l.GroupID, LinkID: l.ID} }
