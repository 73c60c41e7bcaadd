package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"slices"
	"strings"
)

// TokenKind is how a secret starts, which tells people and secret scanners
// what it is.
type TokenKind string

// The kinds of token.
const (
	KeyToken        TokenKind = "hop_"
	SessionToken    TokenKind = "hops_"
	InvitationToken TokenKind = "hopi_"
	ResetToken      TokenKind = "hopr_"
)

const (
	secretLength = 26 // characters of base32, which hold 130 bits
	sealLength   = 8
)

// NewToken returns a new secret, and the hash under which to store it.
func (g *Guard) NewToken(kind TokenKind) (token string, hash []byte) {
	return g.sealed(kind, rand.Text())
}

// DeriveToken is NewToken for a request that may be repeated: the same credential
// and request give the same secret. Credentials are stored only as hashes, so
// whoever reads the database cannot derive it.
func (g *Guard) DeriveToken(kind TokenKind, credential string, request []byte) (token string, hash []byte) {
	mac := hmac.New(sha256.New, []byte(credential))
	mac.Write(slices.Concat(g.sealKey, []byte(kind), request))
	return g.sealed(kind, base32.StdEncoding.EncodeToString(mac.Sum(nil))[:secretLength])
}

// IsSession reports whether token was once given out as a session's.
func (g *Guard) IsSession(token string) bool { return g.issued(SessionToken, token) }

func (g *Guard) sealed(kind TokenKind, secret string) (token string, hash []byte) {
	token = string(kind) + strings.ToLower(secret)
	token += g.seal(token)
	return token, HashToken(token)
}

// HashToken returns the stored form of a secret. Tokens are too random to be
// guessed, so a slow hash would add nothing.
func HashToken(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// seal is the end of a token. It lets a made-up one be refused with no query.
func (g *Guard) seal(body string) string {
	mac := hmac.New(sha256.New, g.sealKey)
	mac.Write([]byte(body))
	return hex.EncodeToString(mac.Sum(nil)[:sealLength/2])
}

func (g *Guard) issued(kind TokenKind, token string) bool {
	split := len(token) - sealLength
	return split > 0 && strings.HasPrefix(token, string(kind)) && hmac.Equal([]byte(token[split:]), []byte(g.seal(token[:split])))
}
