package redirect

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hopline/hopline/services/internal/platform/ratelimit"
)

// guesses is the second allowance of unknown codes. The first only changes the
// answer to a miss, which slows nobody who is looking for hits.
var guesses = ratelimit.Rule{Name: "guesses", Burst: 2000, Every: 2 * time.Second, What: ratelimit.UnknownCodes.What}

const (
	// suspicion is how long a network that ran out of guesses must prove work.
	suspicion   = 10 * time.Minute
	maxSuspects = 1 << 16
	// workBits is how many zero bits a proof's hash starts with.
	workBits      = 18
	proofLifetime = time.Hour
)

// suspects holds the networks that have run out of guesses, so that a hit need
// not ask the limiter. A node learns of one at the next miss that it serves it.
// Times are Unix milliseconds.
type suspects struct {
	last atomic.Int64 // when the last suspicion ends, so that most requests take no lock

	mu    sync.RWMutex // guards until
	until map[netip.Prefix]int64
}

// guessingNetwork is wider than other limits' for IPv6, where one customer can
// have a /48. Its other users pay only with a moment's work.
func guessingNetwork(addr netip.Addr) netip.Prefix {
	network, _ := addr.Prefix(min(addr.BitLen(), 48)) // the length always fits
	return network
}

func (s *suspects) has(addr netip.Addr, now int64) bool {
	if now >= s.last.Load() {
		return false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return now < s.until[guessingNetwork(addr)]
}

func (s *suspects) add(addr netip.Addr, now int64) {
	until := now + suspicion.Milliseconds()
	s.mu.Lock()
	defer s.mu.Unlock()
	if now >= s.last.Load() {
		s.until = map[netip.Prefix]int64{}
	}
	makeRoom(s.until, maxSuspects)
	s.until[guessingNetwork(addr)] = until
	s.last.Store(max(until, s.last.Load()))
}

// chargeMiss spends both allowances, and returns the refusal of the first.
func (v *visit) chargeMiss(ctx context.Context) error {
	if v.cfg.Limiter.Allow(ctx, guesses, guessingNetwork(v.addr).String()) != nil {
		v.suspects.add(v.addr, v.click.At)
	}
	return v.cfg.Limiter.Allow(ctx, ratelimit.UnknownCodes, ratelimit.Address(v.addr))
}

// A proof is "EXPIRY.NUMBER", where the SHA-256 of the puzzle and the number, in
// four bytes, starts with workBits zeros. A puzzle is for one code, so each guess
// is paid for, and no node has to remember which were set or solved.
func (v *visit) puzzle(domainID int64, code string, expiry int64) []byte {
	mac := hmac.New(sha256.New, v.puzzleKey)
	mac.Write(fmt.Appendf(nil, "%d %d %s", expiry, domainID, code))
	return mac.Sum(nil)[:16]
}

// proven reports whether the request has paid for a look at code.
func (v *visit) proven(domainID int64, code string) bool {
	expiryText, numberText, _ := strings.Cut(v.form.Get(proofField), ".")
	expiry, err := strconv.ParseInt(expiryText, 10, 64)
	if err != nil || expiry < v.now.Unix() {
		return false
	}
	number, err := strconv.ParseUint(numberText, 10, 32)
	if err != nil {
		return false
	}
	sum := sha256.Sum256(binary.BigEndian.AppendUint32(v.puzzle(domainID, code, expiry), uint32(number)))
	return bits.LeadingZeros32(binary.BigEndian.Uint32(sum[:])) >= workBits
}

// askProof answers without a look at the code, so it tells nothing of it.
func (v *visit) askProof(domainID int64, code string) {
	expiry := v.now.Add(proofLifetime).Unix()
	v.c.Header("Retry-After", strconv.Itoa(int(suspicion.Seconds())))
	v.showForm(proofPage, proofField, strconv.FormatInt(expiry, 10)+".",
		"puzzle", hex.EncodeToString(v.puzzle(domainID, code, expiry)), "bits", strconv.Itoa(workBits))
}
