package controldb

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
)

// Limits of an idempotency key.
const (
	MaxIdempotencyKey = 255
	RequestLifetime   = 48 * time.Hour
)

// Request is the record of an idempotency key.
type Request struct {
	// Answer is what SaveAnswer stored, or nil while no attempt has finished.
	Answer []byte
	// RetryKey is the same for every attempt at this request, and differs if
	// the caller's key is used again after it has expired. Attempts may run at
	// the same time, so commit it with whatever they make.
	RetryKey []byte

	key []byte
}

// ClaimRequest records that a workspace uses key for the request whose content
// is body, or returns the existing record. It refuses another body. The body
// is stored only as a keyed hash.
func ClaimRequest(ctx context.Context, s *store.Store, workspaceID int64, key string, body []byte) (Request, error) {
	return ClaimLargeRequest(ctx, s, workspaceID, key, func(w hash.Hash) { w.Write(body) })
}

// ClaimLargeRequest is ClaimRequest for a body that is written a piece at a time.
func ClaimLargeRequest(ctx context.Context, s *store.Store, workspaceID int64, key string, body func(hash.Hash)) (Request, error) {
	if len(key) > MaxIdempotencyKey {
		return Request{}, problem.Field("idempotency_key", "too_long:bytes", "is longer than the limit of {limit} bytes", MaxIdempotencyKey)
	}
	sum := func(purpose string, write func(hash.Hash)) []byte {
		mac := hmac.New(sha256.New, s.Installation.Key(purpose))
		write(mac)
		return mac.Sum(nil)[:16]
	}
	id, fingerprint := sum("request key", func(w hash.Hash) { w.Write(fmt.Appendf(nil, "%d:%s", workspaceID, key)) }), sum("request body", body)
	db := s.Control()
	_, err := db.Insert(ctx, "requests", "request_key, fingerprint, created_at",
		[]any{id, fingerprint, db.Now().UnixMilli()}, db.KeepExisting("request_key"))
	if err != nil {
		return Request{}, err
	}
	var row struct {
		Fingerprint []byte `db:"fingerprint"`
		CreatedAt   int64  `db:"created_at"`
		Answer      []byte `db:"answer"`
	}
	if err := db.Get(ctx, &row, "SELECT fingerprint, created_at, answer FROM $.requests WHERE request_key = ?", id); err != nil {
		return Request{}, err
	}
	if !bytes.Equal(row.Fingerprint, fingerprint) {
		return Request{}, problem.New(problem.Invalid, "idempotency_key_reused", "this idempotency key was already used for a different request")
	}
	retryKey := append(link.RetryKeyPrefix(time.UnixMilli(row.CreatedAt)), id...)[:link.RetryKeyBytes]
	return Request{Answer: row.Answer, RetryKey: retryKey, key: id}, nil
}

// SaveAnswer stores the answer to a request, unless it has one already.
func SaveAnswer(ctx context.Context, db store.DB, r Request, answer []byte) error {
	_, err := db.Exec(ctx, "UPDATE $.requests SET answer = ? WHERE request_key = ? AND answer IS NULL", answer, r.key)
	return err
}

// ForgetAnswer lets the next attempt at a request begin afresh, unless one has.
func ForgetAnswer(ctx context.Context, db store.DB, r Request) error {
	_, err := db.Exec(ctx, "UPDATE $.requests SET answer = NULL WHERE request_key = ? AND answer = ?", r.key, r.Answer)
	return err
}

// ExpireRequests forgets the idempotency keys that were first used before t.
func ExpireRequests(ctx context.Context, db store.DB, t time.Time) error {
	for {
		var keys [][]byte
		err := db.Select(ctx, &keys, "SELECT request_key FROM $.requests WHERE created_at < ? LIMIT 500", t.UnixMilli())
		if err != nil || len(keys) == 0 {
			return err
		}
		list, args := store.In(keys)
		if _, err := db.Exec(ctx, "DELETE FROM $.requests WHERE request_key IN "+list, args...); err != nil {
			return err
		}
	}
}
