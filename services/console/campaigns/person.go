package campaigns

import (
	"context"
	"fmt"
	"slices"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// PersonRow is a row of a campaign that holds a person's number or address.
type PersonRow struct {
	Campaign campaign.Job
	Row
	// Columns holds the header, or else the letter, of each of Cells.
	Columns []string
	// Held are the row's links, in the order of Row.Links.
	Held []HeldLink
}

// HeldLink is a recipient's link.
type HeldLink struct {
	// Name is empty if the campaign's rows have one link.
	Name string
	link.Link
}

// FindPerson returns the rows that hold a phone number or an e-mail address, from
// all of the workspace's campaigns. Neither it nor its errors repeat the contact.
func (s *Service) FindPerson(ctx context.Context, actor account.Actor, contact string) ([]PersonRow, error) {
	return s.personRows(ctx, actor, contact, "search")
}

func (s *Service) personRows(ctx context.Context, actor account.Actor, contact, action string) (rows []PersonRow, err error) {
	if err := actor.RequireRecipients(); err != nil {
		return nil, err
	}
	sightings, count, err := s.locate(ctx, actor.WorkspaceID, contact)
	if err != nil {
		return nil, err
	}
	for _, at := range sightings {
		some, err := s.readSighting(ctx, at)
		if err != nil {
			return nil, err
		}
		rows = append(rows, some...)
	}
	s.recordPerson(ctx, actor, action, count)
	return rows, nil
}

func (s *Service) recordPerson(ctx context.Context, actor account.Actor, action string, rows int) {
	s.cfg.Audit(ctx, actor, "recipient."+action, "", fmt.Sprintf("%d rows", rows))
}

func (s *Service) readSighting(ctx context.Context, at sighting) (found []PersonRow, err error) {
	layout := &at.job.Spec.Layout
	reader := &rowReader{service: s, job: at.job, query: RowQuery{Messages: true}, view: s.cfg.Directory.Current()}
	if reader.mapper, err = layout.Mapper(); err != nil {
		return nil, err
	}
	rows, err := reader.chunk(ctx, at.seq)
	if err != nil {
		return nil, err
	}
	labels := make([]string, layout.Width)
	for i := range labels {
		labels[i] = layout.Label(i)
	}
	for _, i := range at.rows {
		row := PersonRow{Campaign: at.job, Row: rows[i], Columns: layout.Kept(labels)}
		row.Cells = append(row.Cells, make([]string, len(row.Columns)-len(row.Cells))...)
		if row.Held, err = s.heldLinks(ctx, at, row.Links); err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, nil
}

func (s *Service) heldLinks(ctx context.Context, at sighting, made []campaign.Made) (held []HeldLink, err error) {
	names := at.job.Spec.Layout.Send.Names()
	for n, one := range made {
		links, err := linkdb.ByID(ctx, at.db, at.job.GroupID, []int64{one.ID})
		if err != nil {
			return nil, err
		}
		for _, l := range links {
			s.cfg.Directory.Current().Name(&l)
			held = append(held, HeldLink{Link: l})
			if n < len(names) {
				held[len(held)-1].Name = names[n]
			}
		}
	}
	return held, nil
}

// ErasePerson starts erasing the rows that FindPerson returns: their cells, their
// links, which stop working, and the addresses in their clicks. Totals stay. It
// returns the number of rows, and the erasures to Wait for. One of a campaign that
// is still running begins when that has ended.
func (s *Service) ErasePerson(ctx context.Context, actor account.Actor, contact string) (rows int, started []campaign.Job, err error) {
	if err := actor.Require(account.Editor); err != nil {
		return 0, nil, err
	}
	sightings, _, err := s.locate(ctx, actor.WorkspaceID, contact)
	if err != nil {
		return 0, nil, err
	}
	if rows, started, err = s.eraseWithCopies(ctx, actor, contact, sightings); err != nil {
		return 0, nil, err
	}
	s.recordPerson(ctx, actor, "erase", rows)
	return rows, started, nil
}

// eraseWithCopies looks for the person again once the erasures have begun, since a
// follow-up may have started in between.
func (s *Service) eraseWithCopies(ctx context.Context, actor account.Actor, contact string, sightings []sighting) (rows int, started []campaign.Job, err error) {
	begun := map[int64]bool{} // by campaign
	for len(sightings) > 0 {
		// One erasure a shard, since each ends by writing a SQLite file anew.
		byShard := map[int][]campaign.ErasureTarget{}
		for _, at := range sightings {
			byShard[at.db.Index] = append(byShard[at.db.Index], campaign.ErasureTarget{GroupID: at.job.GroupID, JobID: at.job.ID, First: at.seq, Chunks: 1, Rows: at.rows})
			begun[at.job.ID], rows = true, rows+len(at.rows)
		}
		for _, targets := range byShard {
			job, err := s.startErasure(ctx, actor, campaign.Erasure{Targets: targets})
			if err != nil {
				return 0, nil, err
			}
			started = append(started, job)
		}
		if sightings, _, err = s.locate(ctx, actor.WorkspaceID, contact); err != nil {
			return 0, nil, err
		}
		sightings = slices.DeleteFunc(sightings, func(at sighting) bool { return begun[at.job.ID] })
	}
	return rows, started, nil
}

// WaitAll is Wait for several jobs, and reports whether all have ended.
func (s *Service) WaitAll(ctx context.Context, jobs ...campaign.Job) (ended bool, err error) {
	for _, job := range jobs {
		if job, err = s.Wait(ctx, job); err != nil || job.Busy() {
			return false, err
		}
	}
	return true, nil
}
