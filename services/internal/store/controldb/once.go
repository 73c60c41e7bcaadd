package controldb

import (
	"context"
	"strconv"

	"github.com/hopline/hopline/services/internal/store"
)

// CreateOnce runs create in a Store.Change, and commits the id that it returns as
// the answer to r. If an earlier attempt got that far, it returns that attempt's
// id instead, with repeat set. The zero Request stands for one with no
// idempotency key, which is never a repeat.
func CreateOnce(ctx context.Context, s *store.Store, r Request, create func(tx store.DB) (int64, error)) (id int64, repeat bool, err error) {
	err = s.Change(ctx, func(tx store.DB) (err error) {
		var answer []byte
		if r.key != nil {
			if err := tx.Get(ctx, &answer, "SELECT answer FROM $.requests WHERE request_key = ?", r.key); err != nil {
				return err
			}
		}
		if repeat = answer != nil; repeat {
			id, err = strconv.ParseInt(string(answer), 10, 64)
			return err
		}
		if id, err = create(tx); err != nil || r.key == nil {
			return err
		}
		return SaveAnswer(ctx, tx, r, strconv.AppendInt(nil, id, 10))
	})
	return id, repeat, err
}
