package events

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

// delivery is one lease of one webhook.
type delivery struct {
	*Sender
	id, worker int64
	most       int // events in a batch
	dueAt      int64

	// row, batch and next are those of the current step.
	row   eventdb.Webhook
	batch batch
	next  eventdb.Cursor
	more  bool // events may follow the batch
}

func (d *delivery) run(ctx context.Context) (err error) {
	holding, stop := context.WithCancel(ctx)
	var holder sync.WaitGroup
	holder.Go(func() {
		for wait.For(holding, lease/3) {
			_ = eventdb.Hold(holding, d.control(), d.id, d.worker, d.control().Now().Add(lease).UnixMilli()) // at worst a batch is sent twice
		}
	})
	for again := true; again && err == nil; {
		again, err = d.step(ctx)
	}
	stop()
	holder.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	return errors.Join(err, eventdb.Release(ctx, d.control(), d.id, d.worker, d.dueAt))
}

// step sends one batch, and reports whether another should follow at once.
func (d *delivery) step(ctx context.Context) (again bool, err error) {
	if err := d.inTurn(ctx, d.prepare); err != nil || len(d.batch.events) == 0 {
		return false, err
	}
	a, err := d.send(ctx)
	if err != nil {
		return false, err
	}
	row, sent, result := &d.row, d.batch.events, "failed"
	row.WaitingSince = sent[0].At.UnixMilli()
	switch {
	case a.Failure == "":
		result, again = "accepted", d.more
		row.Cursor, row.ReachedAt, row.Failures, row.WaitingSince = d.next.String(), sent[len(sent)-1].At.UnixMilli(), 0, 0
		row.Delivered += int64(len(sent))
		if d.more {
			row.WaitingSince = row.ReachedAt
		}
	case a.Status == http.StatusRequestEntityTooLarge && len(sent) > 1:
		d.most, again = len(sent)/2, true
	default:
		row.Failures++
		d.dueAt = d.control().Now().Add(retryDelay(row.Failures, a.retryAfter)).UnixMilli()
	}
	d.requests.WithLabelValues(receiverKind(d.id), result).Inc()
	note(row, a)
	return again, d.inTurn(ctx, func(ctx context.Context) error { return eventdb.SaveProgress(ctx, d.control(), *row) })
}

func retryDelay(failures int, asked time.Duration) time.Duration {
	delay := firstRetry << min(failures-1, 20)
	return min(max(delay+rand.N(delay/4), asked), lastRetry)
}

// prepare leaves the batch empty if there is nothing to send, or the webhook has been
// deleted, rewound or taken over.
func (d *delivery) prepare(ctx context.Context) (err error) {
	d.batch = batch{}
	if d.row, err = eventdb.GetWebhook(ctx, d.control(), d.id); store.IsMissing(err) || err == nil && d.row.Worker != d.worker {
		return nil
	} else if err != nil {
		return err
	}
	heads, err := eventdb.ReadHeads(ctx, d.cfg.Store)
	if err != nil {
		return err
	}
	limit := d.limit()
	pointers, next, err := read(ctx, heads, d.row, limit)
	if isExpired(err) {
		return d.skipGap(ctx, heads, err)
	} else if err != nil {
		return err
	}
	events, err := d.describe(ctx, pointers, true)
	if err != nil {
		return err
	}
	d.batch, err = newBatch(events)
	d.next, d.more = next, len(pointers) == limit
	if fit := len(d.batch.events); fit < len(pointers) {
		from, _ := eventdb.ParseCursor(d.row.Cursor) // it has just been read from
		d.next, d.more, d.most = from.After(pointers[:fit]...), true, max(fit, 1)
	}
	return err
}

// limit keeps a repeat to the events of the batch that failed, or to half of them if
// the receiver ran out of time.
func (d *delivery) limit() int {
	attempts := historyOf(d.row).Attempts
	if d.row.Failures == 0 || len(attempts) == 0 || attempts[0].Events == 0 {
		return d.most
	}
	if attempts[0].Failure == TimedOut {
		d.most = min(d.most, max(1, attempts[0].Events/2))
	}
	return min(d.most, attempts[0].Events)
}

// skipGap goes on with what is kept, and says so in the webhook's history.
func (d *delivery) skipGap(ctx context.Context, heads *eventdb.Heads, cause error) error {
	from, err := heads.Since(ctx, d.row.ReachedAt-clockError.Milliseconds())
	if err != nil {
		return err
	}
	d.cfg.Log.WarnContext(ctx, "events may have been missed", "to", receiverKind(d.id), "id", d.id, "cause", cause)
	d.row.Cursor, d.row.Failures, d.row.WaitingSince, d.row.GapAt = from.String(), 0, 0, time.Now().UnixMilli()
	note(&d.row, Attempt{At: d.row.GapAt, Failure: Gap, Detail: "events may have been missed: they expired, or the data was restored"})
	return eventdb.SaveProgress(ctx, d.control(), d.row)
}

func (d *delivery) send(ctx context.Context) (Attempt, error) {
	if d.id != kafkaID {
		return d.post(ctx, d.row, d.batch)
	}
	keys := make([][]byte, len(d.batch.events))
	for i, e := range d.batch.events {
		if keys[i] = []byte(e.shortURL); e.shortURL == "" {
			keys[i] = []byte(link.FormatID(e.WorkspaceID))
		}
	}
	a := Attempt{At: time.Now().UnixMilli(), Events: len(keys)}
	if err := d.options.Publish(ctx, keys, d.batch.encoded); err != nil && ctx.Err() == nil {
		d.cfg.Log.WarnContext(ctx, "events will be published later", "error", err)
		a.Failure = Unreachable
	}
	return a, ctx.Err()
}
