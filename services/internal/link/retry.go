package link

import (
	"crypto/rand"
	"encoding/binary"
	"time"
)

// RetryKeyBytes is the length of a CreateRequest.RetryKey.
const RetryKeyBytes = 16

// NewRetryKey returns a key for one request. It starts with the time, so that
// stored keys are appended in order and expire as one range.
func NewRetryKey(now time.Time) []byte {
	key := RetryKeyPrefix(now)
	random := make([]byte, RetryKeyBytes-len(key))
	rand.Read(random)
	return append(key, random...)
}

// RetryKeyPrefix sorts after every key made before t, and before all others.
func RetryKeyPrefix(t time.Time) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(t.UnixMilli()))[2:]
}
