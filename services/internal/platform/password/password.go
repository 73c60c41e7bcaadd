// Package password hashes and checks passwords with argon2id.
package password

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"strings"

	"golang.org/x/crypto/argon2"

	"github.com/hopline/hopline/services/internal/problem"
)

// The cost of one hash. A stored hash with another cost is not accepted, so an
// imported one cannot be made to tie up the server.
const (
	memoryKiB = 19 * 1024
	passes    = 2
	saltBytes = 16
	keyBytes  = 32
	prefix    = "$argon2id$v=19$m=19456,t=2,p=1$"
)

// slots bounds the memory and processor time that hashing takes in a process,
// whichever roles ask for it.
var slots = make(chan struct{}, 2)

// Hash returns the PHC string of a password. It fails only if ctx ends while
// it waits for its turn.
func Hash(ctx context.Context, password string) (string, error) {
	salt := make([]byte, saltBytes)
	rand.Read(salt)
	key, err := derive(ctx, password, salt)
	if err != nil {
		return "", err
	}
	return prefix + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key), nil
}

// Verify reports whether hash was made from password. It takes as long for an
// empty or malformed hash, so its time does not tell whether an account exists.
func Verify(ctx context.Context, hash, password string) (bool, error) {
	salt, want, ok := parse(hash)
	got, err := derive(ctx, password, salt)
	return err == nil && ok && subtle.ConstantTimeCompare(got, want) == 1, err
}

// IsHash reports whether hash has the form that Hash returns.
func IsHash(hash string) bool {
	_, _, ok := parse(hash)
	return ok
}

func parse(hash string) (salt, key []byte, ok bool) {
	rest, ok := strings.CutPrefix(hash, prefix)
	saltText, keyText, _ := strings.Cut(rest, "$")
	salt, saltErr := base64.RawStdEncoding.DecodeString(saltText)
	key, keyErr := base64.RawStdEncoding.DecodeString(keyText)
	return salt, key, ok && saltErr == nil && keyErr == nil && len(salt) == saltBytes && len(key) == keyBytes
}

func derive(ctx context.Context, password string, salt []byte) ([]byte, error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
		return argon2.IDKey([]byte(password), salt, passes, memoryKiB, 1, keyBytes), nil
	case <-ctx.Done():
		return nil, problem.Outage("password checking", ctx.Err())
	}
}
