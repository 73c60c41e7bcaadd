package redis

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	reservationLifetime = 3 * time.Second
	reservationPoll     = 20 * time.Millisecond
	pending             = "pending"
	takenBy             = "taken:"
)

// Reserve lets one of many simultaneous requests for a name go on to the
// database, and holds the others until it has an outcome.
//
// If taken is true, someone else has the name for certain. Otherwise the caller
// asks the database, which decides, and then calls done with whether the name
// now has an owner. holder identifies a request across its retries, so that it
// never loses to itself; it may be empty.
func (c *Client) Reserve(ctx context.Context, name, holder string) (done func(owned bool), taken bool) {
	key := c.Key("reserve:" + name)
	for deadline := time.Now().Add(reservationLifetime); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(reservationPoll) {
		var state string
		err := c.Do(ctx, func(ctx context.Context, r redis.UniversalClient) error {
			won, err := r.SetNX(ctx, key, pending, reservationLifetime).Result()
			if err == nil && !won {
				state, err = r.Get(ctx, key).Result()
			}
			return err
		})
		switch {
		case errors.Is(err, redis.Nil), state == pending:
			continue
		case err != nil, holder != "" && state == takenBy+holder:
			return func(bool) {}, false
		case state != "":
			return nil, true
		}
		return func(owned bool) { c.settle(ctx, key, holder, owned) }, false
	}
	return func(bool) {}, false
}

func (c *Client) settle(ctx context.Context, key, holder string, owned bool) {
	// If this fails, the reservation runs out by itself.
	_ = c.Do(ctx, func(ctx context.Context, r redis.UniversalClient) error {
		if owned {
			return r.Set(ctx, key, takenBy+holder, reservationLifetime).Err()
		}
		return r.Del(ctx, key).Err()
	})
}
