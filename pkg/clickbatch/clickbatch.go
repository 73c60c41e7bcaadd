// Package clickbatch reads and writes the messages on Hopline's click topic:
// a [clickv1.Batch] in protobuf, compressed with Snappy's block format.
// idl/click.proto describes the fields and how to take each click once.
package clickbatch

import (
	"errors"
	"fmt"
	"math"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/pkg/clickv1"
)

// The limits of one batch. They bound the memory that Decode uses, whatever a
// message claims.
const (
	// MaxBytes is the largest size of a batch before compression.
	MaxBytes = 1 << 20
	// MaxClicks is the most clicks in a batch.
	MaxClicks = 10_000
	// SegmentSize is the length of a segment id.
	SegmentSize = 16
)

// ErrInvalid is wrapped by every error of this package. Trying the same input
// again cannot help.
var ErrInvalid = errors.New("invalid click batch")

const clicksField = 3

// Encode returns the message for a batch.
func Encode(batch *clickv1.Batch) ([]byte, error) {
	if err := validate(batch); err != nil {
		return nil, err
	}
	plain, err := proto.Marshal(batch)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if len(plain) > MaxBytes {
		return nil, tooLarge(len(plain))
	}
	return snappy.Encode(nil, plain), nil
}

// Decode returns the batch in a message. The batch shares no memory with it.
func Decode(message []byte) (*clickv1.Batch, error) {
	plain, err := decompress(message)
	if err != nil {
		return nil, err
	}
	if n := countClicks(plain); n > MaxClicks {
		return nil, tooMany(n)
	}
	batch := new(clickv1.Batch)
	if err := proto.Unmarshal(plain, batch); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if err := validate(batch); err != nil {
		return nil, err
	}
	return batch, nil
}

func decompress(message []byte) ([]byte, error) {
	size, err := snappy.DecodedLen(message)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if size > MaxBytes {
		return nil, tooLarge(size)
	}
	plain, err := snappy.Decode(nil, message)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return plain, nil
}

// countClicks counts before anything is allocated, because an empty click
// takes two bytes in a message and two hundred in memory.
func countClicks(plain []byte) (count int) {
	for len(plain) > 0 {
		field, _, n := protowire.ConsumeField(plain)
		if n < 0 {
			break
		}
		if field == clicksField {
			count++
		}
		plain = plain[n:]
	}
	return count
}

func validate(batch *clickv1.Batch) error {
	switch {
	case len(batch.GetSegment()) != SegmentSize:
		return fmt.Errorf("%w: its segment id has %d bytes, not %d", ErrInvalid, len(batch.GetSegment()), SegmentSize)
	case len(batch.GetClicks()) > MaxClicks:
		return tooMany(len(batch.GetClicks()))
	case batch.GetFirst() > math.MaxInt64-MaxClicks:
		return fmt.Errorf("%w: its first index, %d, is out of range", ErrInvalid, batch.GetFirst())
	}
	return nil
}

func tooLarge(size int) error {
	return fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrInvalid, size, MaxBytes)
}

func tooMany(clicks int) error {
	return fmt.Errorf("%w: it has %d clicks, and the limit is %d", ErrInvalid, clicks, MaxClicks)
}
