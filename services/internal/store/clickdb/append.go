package clickdb

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// Arrival is a row that may or may not have been stored before.
type Arrival struct {
	Row
	// Segment and Index are its identity.
	Segment [16]byte
	Index   int64
	// Code, if set, must be the link's. Installations number their links alike, so
	// only the code tells a click on another's.
	Code string
	// Zone is that of the day within which its visitor counts once, and Day is
	// DayOf its time there.
	Zone *time.Location
	Day  int64

	// Watched says that its behaviour is to be judged, under Policy. It then has the
	// Signals of the request alone, and Source says among which others it is in a Crowd.
	Watched bool
	Policy  verdict.Policy
	Crowd   verdict.Crowd
	Source  int64
}

// Appended says what became of some arrivals.
type Appended struct {
	Stored      int
	Held        int // are suspect, and wait for Judge
	Repeated    int // had been stored before
	UnknownLink int // dropped, because the group has no such link
}

// Append adds the new arrivals to the log, the link counters and the totals of
// their links, groups and workspaces, or holds them for Judge, and says what became
// of each run. A run is some arrivals of one group, and runs are in the order of
// their groups' ids.
//
// tx must be a transaction on the groups' shard. Each segment's arrivals must be
// in order of index, within a run and from call to call.
func Append[Run ~[]Arrival](ctx context.Context, tx store.DB, runs []Run) ([]Appended, error) {
	ids := make([]int64, len(runs))
	for i, run := range runs {
		ids[i] = run[0].WorkspaceID
	}
	results := make([]Appended, len(runs))
	return results, withWorkspaces(ctx, tx, ids, func(locked map[int64]workspace) (err error) {
		for i, run := range runs {
			if results[i], err = appendRun(ctx, tx, locked[ids[i]], run); err != nil {
				return err
			}
		}
		return nil
	})
}

func appendRun(ctx context.Context, tx store.DB, w workspace, arrivals []Arrival) (Appended, error) {
	groupID := arrivals[0].GroupID
	head, err := lockHead(ctx, tx, Scope{WorkspaceID: w.WorkspaceID, GroupID: groupID})
	if err != nil {
		return Appended{}, fmt.Errorf("locking group %d: %w", groupID, err)
	}
	a := &appender{tx: tx, workspace: w, head: head, rules: &verdict.Rules{Zone: arrivals[0].Zone, Policy: arrivals[0].Policy}}
	if err := a.passMarks(ctx, arrivals); err != nil {
		return Appended{}, fmt.Errorf("marks of group %d: %w", groupID, err)
	}
	fresh := len(a.rows)
	if fresh == 0 {
		return Appended{Repeated: len(arrivals)}, nil
	}
	if err := a.do(ctx, a.checkCodes, a.loadLinks, a.numberChoices, a.screen, a.store); err != nil {
		return Appended{}, fmt.Errorf("storing clicks of group %d: %w", groupID, err)
	}
	result := Appended{Stored: len(a.rows), Held: len(a.held), Repeated: len(arrivals) - fresh, UnknownLink: fresh - len(a.rows) - len(a.held)}
	return result, head.save(ctx, tx)
}

// appender is the state of one run, whose group and workspace are locked.
type appender struct {
	tx        store.DB
	workspace workspace
	head      *Head
	rules     *verdict.Rules
	rows      []*Arrival // those to store
	held      []*Arrival // those that wait for a verdict
	removed   []*Row     // in a correction, what each of rows was
	links     map[int64]*linkState
}

func (a *appender) do(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// store adds the rows, which have their verdicts, to everything.
func (a *appender) store(ctx context.Context) error {
	if err := a.findFirsts(ctx); err != nil {
		return err
	}
	// The database works on the log meanwhile.
	summed := make(chan tally.Leaves, 1)
	go func() { summed <- a.sumUp() }()
	err := a.do(ctx, a.insertRows, a.addToCounters)
	leaves := <-summed
	if err != nil {
		return err
	}
	return a.addToTrees(ctx, leaves)
}

// passMarks keeps the arrivals at or above their segment's mark, and raises it.
func (a *appender) passMarks(ctx context.Context, arrivals []Arrival) error {
	marks, err := a.loadMarks(ctx, arrivals)
	if err != nil {
		return err
	}
	a.rows = make([]*Arrival, 0, len(arrivals))
	for i := range arrivals {
		if r := &arrivals[i]; r.Index >= marks[r.Segment] {
			marks[r.Segment] = r.Index + 1
			a.rows = append(a.rows, r)
		}
	}
	if len(a.rows) == 0 {
		return nil
	}
	var values []any
	for segment, next := range marks {
		values = append(values, a.head.GroupID, segment[:], next)
	}
	_, err = a.tx.Insert(ctx, "click_marks", "group_id, segment, next_index", values,
		a.tx.Upsert("group_id, segment", "next_index = "+a.tx.Inserted("next_index")))
	return err
}

func (a *appender) loadMarks(ctx context.Context, arrivals []Arrival) (map[[16]byte]int64, error) {
	marks := map[[16]byte]int64{}
	var segments [][]byte
	for i := range arrivals {
		if _, ok := marks[arrivals[i].Segment]; !ok {
			marks[arrivals[i].Segment] = 0
			segments = append(segments, arrivals[i].Segment[:])
		}
	}
	if len(segments) == 0 {
		return marks, nil
	}
	list, args := store.In(segments)
	return marks, a.tx.Each(ctx, func(rows *sqlx.Rows) error {
		var segment []byte
		var next int64
		if err := rows.Scan(&segment, &next); err != nil {
			return err
		}
		marks[[16]byte(segment)] = next
		return nil
	}, "SELECT segment, next_index FROM $.click_marks WHERE segment IN "+list+" AND group_id = ?", append(args, a.head.GroupID)...)
}

// checkCodes drops the rows that name a code which is not their link's.
func (a *appender) checkCodes(ctx context.Context) error {
	var ids []int64
	for _, r := range a.rows {
		if r.Code != "" {
			ids = append(ids, r.LinkID)
		}
	}
	codes := map[int64]string{}
	err := eachIn(ctx, a.tx, "SELECT id, code FROM $.links WHERE group_id = ? AND id IN ", []any{a.head.GroupID}, ids, func(rows *sqlx.Rows) error {
		var id int64
		var code string
		err := rows.Scan(&id, &code)
		codes[id] = code
		return err
	})
	a.rows = slices.DeleteFunc(a.rows, func(r *Arrival) bool { return r.Code != "" && r.Code != codes[r.LinkID] })
	return err
}

// loadLinks also drops the rows of links that do not exist, as after a restore
// from an older backup. Kept, they would go to whichever link got the id next.
func (a *appender) loadLinks(ctx context.Context) (err error) {
	ids := make([]int64, len(a.rows))
	for i, r := range a.rows {
		ids[i] = r.LinkID
	}
	if a.links, err = a.linkStates(ctx, ids); err != nil {
		return err
	}
	a.rows = slices.DeleteFunc(a.rows, func(r *Arrival) bool { return a.links[r.LinkID] == nil })
	return nil
}

func (a *appender) insertRows(ctx context.Context) error {
	rows, events := make([]*Row, len(a.rows)), make([]eventdb.Item, len(a.rows))
	for i, r := range a.rows {
		a.head.Seq = max(a.head.Seq, a.workspace.Seq) + 1
		a.head.LastAt = max(a.head.LastAt, r.At)
		r.Seq, rows[i] = a.head.Seq, &r.Row
		events[i] = r.event("")
	}
	a.announce(eventdb.LinkClicked, events)
	a.head.Logged += int64(len(rows))
	a.workspace.follow(a.head)
	return InsertRows(ctx, a.tx, rows)
}
