package rpc

import (
	"context"
	"runtime/debug"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/inflight"
	"github.com/hopline/hopline/services/internal/problem"
)

// The largest messages. A console's bundle of links is smaller than either.
const (
	maxBatchBytes = 128 << 20
	maxOtherBytes = 4 << 20
)

// admission is the memory that one call holds, from its first byte until its
// answer is written. A message that is refused is not decoded: the handler gets an
// empty one, and serve answers with the refusal.
type admission struct {
	turns   inflight.Turns
	batch   bool
	bytes   int
	share   *inflight.Share
	endTurn func()
	refusal error
}

type admissionKey struct{}

func admissionOf(ctx context.Context) *admission { return ctx.Value(admissionKey{}).(*admission) }

// admissions is a Kitex tracer, because only that spans a call on both transports.
type admissions struct{ turns inflight.Turns }

func (all admissions) Start(ctx context.Context) context.Context {
	return context.WithValue(ctx, admissionKey{}, &admission{turns: all.turns})
}

func (admissions) Finish(ctx context.Context) {
	a := admissionOf(ctx)
	if a.endTurn != nil {
		a.endTurn()
	}
	if a.share != nil {
		a.share.Release()
	}
}

// declare reports whether a message may be read, by the length that it declares.
func (a *admission) declare(method string, length int) bool {
	if a.batch = method == "BatchCreateLinks"; a.batch {
		a.share = inflight.Batches.Share()
	} else {
		a.share = inflight.Requests.Share()
	}
	return a.grow(length)
}

func (a *admission) grow(length int) bool {
	switch {
	case length > a.limit():
		a.refusal = problem.New(problem.TooLarge, "body_too_large", "the message is larger than the limit of {limit} bytes", a.limit())
	case length > inflight.Small:
		a.bytes, a.refusal = a.bytes+length, a.share.Grow(length)
	}
	return a.refusal == nil
}

func (a *admission) limit() int {
	if a.batch {
		return maxBatchBytes
	}
	return maxOtherBytes
}

// await reports whether a message that has been read may be decoded. A batch
// waits for its turn.
func (a *admission) await(ctx context.Context, message []byte) bool {
	if !a.batch {
		return true
	}
	links := countLinks(message)
	if links > link.MaxBatch {
		a.refusal = link.BatchTooLarge()
		return false
	}
	a.endTurn, a.refusal = a.turns.Wait(ctx, len(message), links)
	return a.refusal == nil
}

// proceed returns the refusal of a message, if any, once it has been decoded. The
// answer to a huge one is a little too long to reuse its place in the heap, so that
// is given back to the system.
func (a *admission) proceed() error {
	const huge = 32 << 20
	if a.refusal == nil && a.bytes > huge {
		debug.FreeOSMemory()
	}
	return a.refusal
}

// countLinks reads a BatchCreateLinksRequest as far as it is well formed.
func countLinks(message []byte) (links int) {
	const linksField = 1
	for {
		field, _, length := protowire.ConsumeField(message)
		if length < 0 {
			return links
		}
		if message = message[length:]; field == linksField {
			links++
		}
	}
}
