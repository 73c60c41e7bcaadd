package creator

import (
	"context"
	"fmt"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// The most of a batch in one commit, so that other writes get their turn, and the
// rows take little memory.
const (
	sliceSize  = 1000
	sliceBytes = 4 << 20
)

// CreateLinks implements link.Creator. If the database fails part of the way
// through, the links that were not made have that as their Err.
func (s *Service) CreateLinks(ctx context.Context, request link.CreateRequest) ([]link.Result, error) {
	c, err := s.authorize(ctx, account.Editor)
	switch {
	case err != nil:
		return nil, err
	case len(request.Drafts) > link.MaxBatch:
		return nil, link.BatchTooLarge()
	case len(request.RetryKey) != 0 && len(request.RetryKey) != link.RetryKeyBytes:
		return nil, problem.Field("retry_key", "invalid_option:bytes", "must have {length} bytes", link.RetryKeyBytes)
	case request.IdempotencyKey != "":
		return s.createOnce(ctx, c, request)
	}
	return s.create(ctx, c, request.Drafts, request.RetryKey)
}

func (s *Service) create(ctx context.Context, c caller, drafts []link.Draft, retryKey []byte) ([]link.Result, error) {
	o := &order{Service: s, view: c.view, workspaceID: c.WorkspaceID, accountID: c.AccountID}
	if len(retryKey) > 0 {
		o.retryKey = retryKey
	}
	all := make([]link.Result, 0, len(drafts))
	var err error
	for len(all) < len(drafts) && err == nil {
		var some []link.Result
		some, err = o.createSlice(ctx, firstSlice(drafts[len(all):]), len(all), len(drafts) == 1)
		all = append(all, some...)
	}
	if s.noteCreated(ctx, c, all) == 0 && err != nil {
		return nil, err
	}
	if err != nil {
		s.cfg.Log.ErrorContext(ctx, "a batch was cut short", "error", err)
	}
	for len(all) < len(drafts) {
		all = append(all, link.Result{Err: problem.From(err)})
	}
	return all, nil
}

func firstSlice(drafts []link.Draft) []link.Draft {
	size := 0
	for i := range drafts {
		if i == sliceSize || size > sliceBytes {
			return drafts[:i]
		}
		size += len(drafts[i].Metadata)
		_ = drafts[i].EachURL(func(_ string, url *string) error {
			size += len(*url)
			return nil
		})
	}
	return drafts
}

// createSlice returns a result for every draft, or for none, even with an error.
func (o *order) createSlice(ctx context.Context, drafts []link.Draft, first int, alone bool) ([]link.Result, error) {
	items, err := o.items(ctx, drafts, first)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if it := items[0]; alone && it.custom && it.reuse == "" && it.stage != done {
		settle, taken := o.cfg.Redis.Reserve(ctx, fmt.Sprint("code:", it.link.DomainID, ":", it.link.Key.Code), string(it.retry))
		if taken {
			return []link.Result{{Err: codeTaken(it)}}, nil
		}
		// Only the request that made the link may say that it is taken, or that
		// request's own retry could be turned away.
		defer func() { settle(it.err == nil) }()
	}
	if err = o.finish(ctx, items, o.insertShared); err != nil {
		for _, it := range where(items, func(it *item) bool { return it.stage != done }) {
			it.fail(err)
		}
	}
	return results(items), err
}

// noteCreated adds a request to the audit log, and returns how many links it made.
func (s *Service) noteCreated(ctx context.Context, c caller, all []link.Result) (made int) {
	var last *link.Link
	for i := range all {
		if all[i].Err == nil && !all[i].Reused {
			made, last = made+1, &all[i].Link
		}
	}
	if made == 1 {
		s.cfg.Guard.Note(ctx, c.Actor, "link.create", last.ShortURL, "")
	} else if made > 1 {
		s.cfg.Guard.Note(ctx, c.Actor, "link.create", fmt.Sprint(made, " links"), "the last is "+last.ShortURL)
	}
	return made
}

// Bulk is one slice of a job that has been authorized already.
type Bulk struct {
	Group     link.Group
	AccountID int64
	// Drafts go into Group, whatever their GroupID. A few thousand at most.
	Drafts []link.Draft
	// Recipients is nil, or has one for each draft. The drafts of one row stand
	// together, and if one fails the others end with ErrLeftOut.
	Recipients []link.Recipient
	// Commit runs in the transaction that inserts the links, even if there are
	// none to insert, so that a job's progress commits with them. It may run more
	// than once, and an error from it means that no link is made.
	Commit func(tx store.DB, results []link.Result) error
}

// CreateBulk makes the links of a job's slice in one commit. It checks the
// drafts as CreateLinks does, but no credential.
func (s *Service) CreateBulk(ctx context.Context, bulk Bulk) ([]link.Result, error) {
	view, err := s.cfg.Directory.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	for i := range bulk.Drafts {
		bulk.Drafts[i].GroupID = bulk.Group.ID
	}
	o := &order{Service: s, view: view, workspaceID: bulk.Group.WorkspaceID, accountID: bulk.AccountID}
	items, err := o.items(ctx, bulk.Drafts, 0)
	if err != nil {
		return nil, err
	}
	for i, recipient := range bulk.Recipients {
		items[i].recipient = recipient
	}
	leaveOutFailedRows(items)
	var committed []link.Result
	insert := func(ctx context.Context, shard store.DB, links []linkdb.New, _ bool) error {
		outcome := results(items)
		err := shard.Tx(ctx, func(tx store.DB) error {
			if err := linkdb.Insert(ctx, tx, links); err != nil {
				return err
			}
			return bulk.Commit(tx, outcome)
		})
		if err == nil {
			committed = outcome
		}
		return err
	}
	if err = s.finish(ctx, items, insert); err == nil && committed == nil {
		err = insert(ctx, s.cfg.Store.Shard(bulk.Group.Shard), nil, false)
	}
	return committed, err
}
