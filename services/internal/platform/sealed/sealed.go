// Package sealed encrypts secrets that are stored and must be read back, such as
// private keys. It keeps them from whoever sees their table alone, and not from
// whoever also has the key.
package sealed

import (
	"crypto/aes"
	"crypto/cipher"
	"fmt"
)

// Overhead is how many bytes longer a secret is when sealed.
const Overhead = 28

// Box seals and opens secrets with AES-256-GCM. It is safe for concurrent use.
type Box struct{ aead cipher.AEAD }

// New returns a Box for a key of 32 bytes, such as the installation's for one
// purpose. It panics on a shorter key.
func New(key []byte) Box {
	block, _ := aes.NewCipher(key[:32:len(key)])   // fails only for other lengths
	aead, _ := cipher.NewGCMWithRandomNonce(block) // fails only for other ciphers
	return Box{aead}
}

// Seal encrypts a secret. owner says whose it is, such as "webhook 12", so that
// it cannot be opened after being copied to another row.
func (b Box) Seal(secret []byte, owner string) []byte {
	return b.aead.Seal(nil, nil, secret, []byte(owner))
}

// Open returns what Seal was given. It fails if the key or the owner differs, or
// the bytes have changed.
func (b Box) Open(stored []byte, owner string) ([]byte, error) {
	secret, err := b.aead.Open(nil, nil, stored, []byte(owner))
	if err != nil {
		return nil, fmt.Errorf("decrypting the secret of %s: %w", owner, err)
	}
	return secret, nil
}
