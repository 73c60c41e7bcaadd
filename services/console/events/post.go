package events

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

const (
	maxBatch = 1000
	// maxBatchBytes is within the default limits of nginx and of Kafka.
	maxBatchBytes = 900_000
	secretOverlap = 24 * time.Hour
	keptAttempts  = 20
)

// batch is events, each with its JSON.
type batch struct {
	events  []Event
	encoded [][]byte
}

// newBatch takes as many of the events as fit, and at least one.
func newBatch(events []Event) (b batch, err error) {
	size := 0
	for i := range events {
		data, err := json.Marshal(&events[i])
		if err != nil {
			return b, err
		}
		if size += len(data) + 1; size > maxBatchBytes && i > 0 {
			break
		}
		b = batch{events[:i+1], append(b.encoded, data)}
	}
	return b, nil
}

// Failure says why an attempt failed. It is empty if that succeeded.
type Failure string

// The failures.
const (
	Refused     Failure = "refused" // with a status other than 2xx
	TimedOut    Failure = "timeout"
	Unreachable Failure = "unreachable"
	NotAllowed  Failure = "address_not_allowed"
	KeyEnded    Failure = "key_ended"
	// Gap is no request. It notes that events ended before they were delivered.
	Gap Failure = "gap"
)

// Attempt is one request to a receiver. Its JSON form is stored. It holds nothing of
// the answer but the status.
type Attempt struct {
	At      int64   `json:"at"`
	Millis  int64   `json:"ms"`
	Events  int     `json:"events"`
	Status  int     `json:"status,omitempty"`
	Failure Failure `json:"failure,omitempty"`
	Detail  string  `json:"detail,omitempty"`

	retryAfter time.Duration
}

// History is a webhook's latest attempts. Its JSON form is stored.
type History struct {
	Attempts  []Attempt `json:"attempts"` // newest first
	LastError *Attempt  `json:"last_error"`
}

func historyOf(row eventdb.Webhook) (h History) {
	_ = json.Unmarshal([]byte(row.Attempts), &h) // deliveries go on without it
	return h
}

func note(row *eventdb.Webhook, a Attempt) {
	h := historyOf(*row)
	h.Attempts = append([]Attempt{a}, h.Attempts[:min(len(h.Attempts), keptAttempts-1)]...)
	if a.Failure != "" {
		h.LastError = &a
	}
	text, _ := json.Marshal(h) // it holds only strings and numbers
	row.Attempts = string(text)
}

// post makes one request. An error is a fault of ours, not of the receiver.
func (s *Service) post(ctx context.Context, row eventdb.Webhook, b batch) (Attempt, error) {
	start := time.Now()
	a := Attempt{At: start.UnixMilli(), Events: len(b.events)}
	if row.KeyID != 0 {
		if lasts, err := eventdb.KeyLasts(ctx, s.control(), row.KeyID, a.At); !lasts {
			a.Failure, a.Detail = KeyEnded, "the API key that made this webhook no longer acts as an owner; rotate the secret to go on"
			return a, err
		}
	}
	request, err := s.sign(ctx, row, b, start)
	if err != nil {
		return a, err
	}
	response, err := s.client.Do(request)
	if a.Millis = time.Since(start).Milliseconds(); err != nil {
		a.Failure, a.Detail = explain(err)
		return a, ctx.Err()
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection serves again
	if a.Status = response.StatusCode; a.Status/100 != 2 {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		a.Failure, a.Detail, a.retryAfter = Refused, fmt.Sprint("the receiver answered ", a.Status), time.Duration(seconds)*time.Second
	}
	return a, nil
}

// sign gives the same events the same webhook-id, as a repeat must have.
func (s *Service) sign(ctx context.Context, row eventdb.Webhook, b batch, now time.Time) (*http.Request, error) {
	body := fmt.Appendf(nil, `{"events":[%s]}`, bytes.Join(b.encoded, []byte(",")))
	ids := []byte(secretOwner(row))
	for _, e := range b.events {
		ids = append(ids, e.ID...)
	}
	id := digest("msg_", ids)
	signatures, err := s.signature(row, row.Secret, id, now, body)
	if err == nil && now.Sub(time.UnixMilli(row.RotatedAt)) < secretOverlap {
		var old string
		old, err = s.signature(row, row.OldSecret, id, now, body)
		signatures += " " + old
	}
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, row.URL, bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Hopline-Webhook")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signatures)
	return request, nil
}

func (s *Service) signature(row eventdb.Webhook, stored []byte, id string, now time.Time, body []byte) (string, error) {
	secret, err := s.secrets.Open(stored, secretOwner(row))
	if err != nil {
		return "", err
	}
	signer, err := standardwebhooks.NewWebhookRaw(secret)
	if err != nil {
		return "", err
	}
	return signer.Sign(id, now, body)
}

// explain words an error of the client, without our own or our resolver's address.
func explain(err error) (Failure, string) {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return NotAllowed, p.Detail
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return Unreachable, "the host's name does not resolve"
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return TimedOut, fmt.Sprint("no answer within ", requestTimeout)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return Unreachable, fmt.Sprintf("%.200s", err)
}
