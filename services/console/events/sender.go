package events

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/platform/wait"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store/eventdb"
)

const (
	pollEvery = 500 * time.Millisecond
	// lease is how long a webhook waits for a process that has died.
	lease = 6 * time.Second
	// passOverEvery limits how often a webhook with no events has its cursor written.
	passOverEvery = 5 * time.Second
	readTimeout   = 30 * time.Second
	// maxReads leaves the database to redirects and counts, however many webhooks have work.
	maxReads = 4

	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
	// clockError allows for commits that were under way, and for machines' clocks.
	clockError = time.Minute

	kafkaID = 0
)

// SenderConfig says what a Sender delivers.
type SenderConfig struct {
	Webhooks bool
	// Publish, unless it is nil, writes messages to Kafka, each with its key.
	Publish func(ctx context.Context, keys, messages [][]byte) error
	Metrics prometheus.Registerer
}

// Sender delivers events, with one batch in flight for each receiver, whose cursor
// moves once that is accepted. Any number of processes may run one.
type Sender struct {
	*Service
	options SenderConfig
	reads   chan struct{}
	running sync.Map // the ids of the webhooks that have a goroutine
	stalls  sync.Map // a stall by the id of each webhook whose events cannot be read

	lag, gap *prometheus.GaugeVec
	requests *prometheus.CounterVec
}

// stall is a failure of ours at a cursor. Nothing can be stored about it, and no event
// is known to wait, so it counts as lag from its start.
type stall struct {
	cursor string
	since  int64
}

func (s *Sender) noteStall(row eventdb.Webhook) {
	if s.stalledSince(row) == 0 {
		s.stalls.Store(row.ID, stall{row.Cursor, time.Now().UnixMilli()})
	}
}

func (s *Sender) stalledSince(row eventdb.Webhook) int64 {
	if found, ok := s.stalls.Load(row.ID); ok && found.(stall).cursor == row.Cursor {
		return found.(stall).since
	}
	return 0
}

// Sender returns a Sender.
func (s *Service) Sender(cfg SenderConfig) *Sender {
	factory := promauto.With(cfg.Metrics)
	sender := &Sender{
		Service: s, options: cfg, reads: make(chan struct{}, maxReads),
		lag: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "hopline_event_lag_seconds", Help: "Age of the oldest event that a webhook, or Kafka, has yet to accept.",
		}, []string{"to"}),
		gap: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "hopline_event_last_gap_timestamp_seconds", Help: "When a webhook, or Kafka, was last found to have missed events.",
		}, []string{"to"}),
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "hopline_event_batches_total", Help: "Batches of events sent to webhooks and to Kafka, by result.",
		}, []string{"to", "result"}),
	}
	for _, to := range []string{"webhook", "kafka"} {
		sender.lag.WithLabelValues(to)
		sender.requests.WithLabelValues(to, "accepted")
		sender.requests.WithLabelValues(to, "failed")
	}
	return sender
}

func receiverKind(id int64) string {
	if id == kafkaID {
		return "kafka"
	}
	return "webhook"
}

// Run delivers until ctx ends.
func (s *Sender) Run(ctx context.Context) error {
	var deliveries sync.WaitGroup
	defer deliveries.Wait()
	var failing bool
	wait.Every(ctx, pollEvery, func() {
		due, heads, err := s.due(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.cfg.Log.WarnContext(ctx, "events will be delivered later", "error", err)
		}
		failing = err != nil
		for _, row := range due {
			if err != nil {
				s.noteStall(row)
				continue
			}
			if _, busy := s.running.LoadOrStore(row.ID, true); busy {
				continue
			}
			deliveries.Go(func() {
				defer s.running.Delete(row.ID)
				if err := s.serve(ctx, row, heads); err == nil {
					s.stalls.Delete(row.ID)
				} else if ctx.Err() == nil {
					s.noteStall(row)
					s.cfg.Log.WarnContext(ctx, "events will be delivered later", "to", receiverKind(row.ID), "id", row.ID, "error", err)
					wait.For(ctx, lease)
				}
			})
		}
	})
	return nil
}

// due returns the receivers that may have events, even if the heads cannot be read,
// and sets the gauges.
func (s *Sender) due(ctx context.Context) (due []eventdb.Webhook, heads *eventdb.Heads, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	all, err := eventdb.Schedule(ctx, s.control())
	if err != nil {
		return nil, nil, err
	}
	lags, gaps, hasKafka := map[string]int64{"webhook": 0, "kafka": 0}, map[string]int64{}, false
	for _, row := range all {
		hasKafka = hasKafka || row.ID == kafkaID
		if row.ID == kafkaID && s.options.Publish == nil || row.ID != kafkaID && !s.options.Webhooks {
			continue
		}
		to := receiverKind(row.ID)
		lags[to], gaps[to] = max(lags[to], lagSeconds(row.WaitingSince), lagSeconds(s.stalledSince(row))), max(gaps[to], row.GapAt/1000)
		// A longer wait than any that is set is from before a clock was set back.
		if left := time.UnixMilli(row.DueAt).Sub(s.control().Now()); left <= 0 || left > lastRetry+clockError {
			due = append(due, row)
		}
	}
	for to, lag := range lags {
		s.lag.WithLabelValues(to).Set(float64(lag))
		s.gap.WithLabelValues(to).Set(float64(gaps[to]))
	}
	startKafka := s.options.Publish != nil && !hasKafka
	if len(due) == 0 && !startKafka {
		return nil, nil, nil
	}
	if heads, err = eventdb.ReadHeads(ctx, s.cfg.Store); err == nil && startKafka {
		err = eventdb.InsertWebhook(ctx, s.control(), eventdb.Webhook{ID: kafkaID, Cursor: heads.Oldest().String()})
	}
	return due, heads, err
}

// inTurn runs some work on the database.
func (s *Sender) inTurn(ctx context.Context, work func(context.Context) error) error {
	select {
	case s.reads <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-s.reads }()
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return work(ctx)
}

func read(ctx context.Context, heads *eventdb.Heads, row eventdb.Webhook, limit int) ([]eventdb.Pointer, eventdb.Cursor, error) {
	from, _ := eventdb.ParseCursor(row.Cursor) // Read refuses a damaged one
	types, err := parseTypes(SplitTypes(row.Types))
	if err != nil {
		return nil, from, err
	}
	return heads.Read(ctx, from, eventdb.Filter{WorkspaceID: row.WorkspaceID, Types: types}, limit)
}

func isExpired(err error) bool {
	p, ok := errors.AsType[*problem.Error](err)
	return ok && p.Code == eventdb.CursorExpired
}

// serve takes a webhook if it has events, and delivers until it has none or one fails.
func (s *Sender) serve(ctx context.Context, row eventdb.Webhook, heads *eventdb.Heads) error {
	if row.Cursor == heads.Newest().String() {
		return nil
	}
	d := &delivery{Sender: s, id: row.ID, worker: 1 + rand.Int64N(1<<62), most: maxBatch}
	var taken bool
	err := s.inTurn(ctx, func(ctx context.Context) error {
		now := s.control().Now()
		waiting, next, err := read(ctx, heads, row, 1)
		switch {
		case len(waiting) > 0 || isExpired(err):
			taken, err = eventdb.Take(ctx, s.control(), row, d.worker, now.UnixMilli(), now.Add(lease).UnixMilli())
		case err == nil && now.Sub(time.UnixMilli(row.ReachedAt)).Abs() > passOverEvery:
			err = eventdb.PassOver(ctx, s.control(), row, next, now.UnixMilli())
		}
		return err
	})
	if err != nil || !taken {
		return err
	}
	return d.run(ctx)
}
