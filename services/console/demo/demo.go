// Package demo fills an empty installation with samples. Links are made by the
// console's services and clicks go into the spool, as real ones do.
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/console/links"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

// Config says who makes the samples, and where.
type Config struct {
	Actor     account.Actor
	Links     *links.Service
	Campaigns *campaigns.Service
	Ledger    *ledger.Ledger
	Spool     *spool.Spool
}

// Demo makes the samples.
type Demo struct {
	cfg    Config
	random *rand.Rand
	links  []popular
	ready  chan struct{}
	// orders are those of the past clicks. They are recorded once these are stored.
	orders []conversion.Conversion
}

// popular is a link, when its clicks start, and how many it gets on an ordinary day.
type popular struct {
	link.Link
	since time.Time
	daily float64
}

// New returns a Demo whose samples are much the same on every run.
func New(cfg Config) *Demo {
	return &Demo{cfg: cfg, random: rand.New(rand.NewPCG(1, 2)), ready: make(chan struct{})}
}

// Ready is closed once the past clicks have been stored.
func (d *Demo) Ready() <-chan struct{} { return d.ready }

// Run makes the samples, and then a click every few seconds until ctx ends.
func (d *Demo) Run(ctx context.Context) error {
	if err := d.fill(ctx, time.Now()); err != nil && ctx.Err() == nil {
		return fmt.Errorf("make the samples: %w", err)
	}
	close(d.ready)
	for wait.For(ctx, time.Second+time.Duration(d.random.Int64N(int64(6*time.Second)))) {
		if l := &d.links[d.random.IntN(len(d.links))]; l.State(time.Now().UnixMilli()) == link.StateActive {
			d.click(&l.Link, time.Now(), referrers)
		}
	}
	return nil
}

func (d *Demo) fill(ctx context.Context, now time.Time) error {
	if err := d.send(ctx, now); err != nil {
		return err
	}
	// These come last, so that they lead the list.
	if err := d.makeLinks(ctx, now); err != nil {
		return err
	}
	d.clickPast(now)
	d.awaitClicks(ctx)
	_, err := d.cfg.Ledger.RecordAll(ctx, d.cfg.Actor, d.orders)
	return err
}

// awaitClicks returns once the clicks so far have been stored, or ctx has ended.
func (d *Demo) awaitClicks(ctx context.Context) {
	for d.cfg.Spool.Backlog() > 0 && wait.For(ctx, 20*time.Millisecond) {
	}
}
