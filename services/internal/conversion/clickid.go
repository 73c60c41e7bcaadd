package conversion

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// KeyPurpose names the installation's key that seals click ids.
const KeyPurpose = "click ids"

// A click id is one AES-GCM message in URL-safe base 64. Shops keep ids, so the
// layout never changes:
//
//	nonce (8), low bytes of the time (4)                        GCM's nonce, in the clear
//	high bytes of the time (2), group (8), link (8), variant (2)  encrypted
//	tag (12)
const (
	clearSize  = 12
	secretSize = 20
	tagSize    = 12
	sealedSize = clearSize + secretSize + tagSize

	// ClickIDLength is the number of characters in a click id.
	ClickIDLength = (sealedSize*8 + 5) / 6
)

var clickIDEncoding = base64.RawURLEncoding.Strict()

// ClickIDs makes and reads click ids. An id holds its whole Source, so it can be
// checked before its click is stored, and it tells its holder nothing of the link.
type ClickIDs struct{ aead cipher.AEAD }

// NewClickIDs takes a key of 32 bytes.
func NewClickIDs(key []byte) ClickIDs {
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(err)
	}
	aead, err := cipher.NewGCMWithTagSize(block, tagSize)
	if err != nil {
		panic(err)
	}
	return ClickIDs{aead}
}

// NewNonce returns a number for Source.Nonce. It is never zero, and fits an int64.
func NewNonce() uint64 { return rand.Uint64()>>1 | 1 }

// Append adds the id of a click to dst. It works in dst's spare room, and so allocates
// nothing if there are 103 bytes of that.
func (ids ClickIDs) Append(dst []byte, s Source) []byte {
	dst = slices.Grow(dst, ClickIDLength+sealedSize)
	work := dst[:cap(dst)][len(dst)+ClickIDLength:][:clearSize+secretSize]
	le := binary.LittleEndian
	le.PutUint64(work, s.Nonce)
	le.PutUint32(work[8:], uint32(s.ClickedAt))
	le.PutUint16(work[12:], uint16(s.ClickedAt>>32))
	le.PutUint64(work[14:], uint64(s.GroupID))
	le.PutUint64(work[22:], uint64(s.LinkID))
	le.PutUint16(work[30:], uint16(s.Variant))
	return clickIDEncoding.AppendEncode(dst, ids.aead.Seal(work[:clearSize], work[:clearSize], work[clearSize:], nil))
}

// Open returns what an id holds, or BadClickID unless this installation made it.
func (ids ClickIDs) Open(id string) (Source, error) {
	if id = strings.TrimSpace(id); len(id) != ClickIDLength {
		return Source{}, problem.Field("click_id", "invalid_click_id:length", "has {length} characters, and a click id has {wanted}; send it whole", len(id), ClickIDLength)
	}
	work, err := clickIDEncoding.DecodeString(id)
	if err != nil || len(work) != sealedSize {
		return Source{}, BadClickID()
	}
	if work, err = ids.aead.Open(work[:clearSize], work[:clearSize], work[clearSize:], nil); err != nil {
		return Source{}, BadClickID()
	}
	le := binary.LittleEndian
	return Source{
		Nonce: le.Uint64(work), ClickedAt: int64(le.Uint32(work[8:])) | int64(le.Uint16(work[12:]))<<32,
		GroupID: int64(le.Uint64(work[14:])), LinkID: int64(le.Uint64(work[22:])), Variant: int(le.Uint16(work[30:])),
	}, nil
}

// BadClickID is the error for a forged id, and equally for another workspace's.
func BadClickID() error {
	return problem.Field("click_id", "invalid_click_id", "is not the id of a click on one of this workspace's links")
}
