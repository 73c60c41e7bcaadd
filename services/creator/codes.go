package creator

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"math/bits"
	"sync"
	"time"

	"github.com/twmb/murmur3"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
)

const (
	base36 = "0123456789abcdefghijklmnopqrstuvwxyz"
	base62 = base36 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// proposer suggests codes. It promises nothing about them: the routes table
// decides whether one is free.
type proposer struct {
	store     *store.Store
	cipher    cipher.Block // the keyed hash, and the rounds of the permutation
	snowflake snowflake

	mu       sync.Mutex // guards counters
	counters map[counterKey]*store.Sequence
	usedUp   sync.Map // of counterKey
}

type counterKey struct {
	domainID int64
	length   int
}

func newProposer(s *store.Store, now func() time.Time) (*proposer, error) {
	block, err := aes.NewCipher(s.Installation.Key("codes"))
	return &proposer{
		store: s, cipher: block, counters: map[counterKey]*store.Sequence{},
		snowflake: snowflake{now: now, workers: s.Sequence("worker", 1)},
	}, err
}

// propose returns a code for url. again says that an earlier one was taken.
func (p *proposer) propose(ctx context.Context, group *link.Group, domain *link.Domain, url string, again bool) (string, error) {
	alphabet := base62
	if domain.IgnoreCase {
		alphabet = base36
	}
	switch group.Strategy {
	case link.Counter:
		return p.count(ctx, domain.ID, alphabet, group.CodeLength)
	case link.Random:
		return spell(alphabet, group.CodeLength, func(uint64) uint64 { return random() }), nil
	case link.Hash:
		var salt uint64
		if again {
			salt = random()
		}
		return spell(alphabet, group.CodeLength, func(part uint64) uint64 {
			hash, _ := murmur3.SeedStringSum128(salt, part, url)
			return hash
		}), nil
	default:
		id, err := p.snowflake.next(ctx)
		return spell(alphabet, group.CodeLength, func(part uint64) uint64 { return p.keyed(id, part) }), err
	}
}

func random() uint64 {
	var b [8]byte
	rand.Read(b[:])
	return binary.LittleEndian.Uint64(b[:])
}

func (p *proposer) keyed(a, b uint64) uint64 {
	var block [aes.BlockSize]byte
	binary.LittleEndian.PutUint64(block[:], a)
	binary.LittleEndian.PutUint64(block[8:], b)
	p.cipher.Encrypt(block[:], block[:])
	return binary.LittleEndian.Uint64(block[:])
}

// spell makes a code from as many random-looking numbers as its length needs.
// Eight characters from each leave no bias to speak of.
func spell(alphabet string, length int, number func(part uint64) uint64) string {
	code := make([]byte, 0, length)
	for part := uint64(0); len(code) < length; part++ {
		code = appendDigits(code, alphabet, number(part), min(8, length-len(code)))
	}
	return string(code)
}

func appendDigits(code []byte, alphabet string, n uint64, digits int) []byte {
	for range digits {
		code, n = append(code, alphabet[n%uint64(len(alphabet))]), n/uint64(len(alphabet))
	}
	return code
}

// count returns the next code of a domain's counter, at the least length that
// has any left.
func (p *proposer) count(ctx context.Context, domainID int64, alphabet string, length int) (string, error) {
	for ; ; length++ {
		key := counterKey{domainID, length}
		if _, gone := p.usedUp.Load(key); gone {
			continue
		}
		space := uint64(1)
		for range length {
			space *= uint64(len(alphabet))
		}
		n, err := p.counter(key, space).Take(ctx, 1)
		if err != nil {
			return "", err
		}
		if uint64(n) <= space {
			return string(appendDigits(nil, alphabet, p.permute(uint64(n)-1, space), length)), nil
		}
		p.usedUp.Store(key, true)
	}
}

func (p *proposer) counter(key counterKey, space uint64) *store.Sequence {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.counters[key] == nil {
		// A restart wastes the rest of a lease, so a small space gets small ones.
		p.counters[key] = p.store.Sequence(fmt.Sprintf("code %d %d", key.domainID, key.length), int64(min(space/256+1, 2048)))
	}
	return p.counters[key]
}

// permute maps [0, space) onto itself, so that consecutive numbers do not give
// consecutive codes. It is a Feistel network over the next even power of two,
// applied until the result falls inside the space.
func (p *proposer) permute(n, space uint64) uint64 {
	half := (bits.Len64(space-1) + 1) / 2
	mask := uint64(1)<<half - 1
	for {
		left, right := n>>half, n&mask
		for round := range uint64(8) {
			left, right = right, left^p.keyed(right<<8|round, space)&mask
		}
		if n = left<<half | right; n < space {
			return n
		}
	}
}
