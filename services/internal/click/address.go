package click

import (
	"crypto/sha256"
	"encoding/binary"
	"net/netip"

	"github.com/hopline/hopline/services/internal/click/geo"
)

// AddressMode says how much of a visitor's address is kept.
type AddressMode string

// The modes. The empty mode means TruncatedAddress.
const (
	TruncatedAddress AddressMode = "truncated" // 24 bits of IPv4, 48 of IPv6
	FullAddress      AddressMode = "full"
	NoAddress        AddressMode = "none"
)

// Cut returns what the mode keeps of addr.
func (m AddressMode) Cut(addr netip.Addr) netip.Addr {
	switch {
	case m == NoAddress || !addr.IsValid():
		return netip.Addr{}
	case m == FullAddress:
		return addr
	case addr.Is4():
		return netip.PrefixFrom(addr, 24).Masked().Addr()
	default:
		return netip.PrefixFrom(addr, 48).Masked().Addr()
	}
}

// PseudonymKey names, among an installation's keys, the one for Masker.Key.
const PseudonymKey = "click pseudonyms"

// Masker takes from a whole address what statistics need, and then cuts it.
type Masker struct {
	Mode AddressMode
	// Key must be secret. Addresses are few enough to try them all, so whoever
	// has it can turn a pseudonym back into one.
	Key [32]byte
	Geo *geo.DB // nil is the built-in table
}

// Mask sets the pseudonym of a click that has none, and as much of its place as
// analytics could not find later. Then it cuts the address.
func (m *Masker) Mask(c *Click) {
	addr := c.IP.Unmap().WithZone("")
	if c.Pseudonym == 0 {
		c.Pseudonym, c.Place = m.pseudonym(c.GroupID, addr), m.place(addr)
	}
	c.IP = m.Mode.Cut(addr)
}

func (m *Masker) place(addr netip.Addr) geo.Place {
	if m.Mode == NoAddress {
		return m.Geo.Lookup(addr)
	}
	return m.Geo.BeforeCut(addr)
}

// pseudonym leaves out the low half of an IPv6 address, which a device changes
// as it pleases. The input has one length and the digest is cut, so a key in
// front does what an HMAC would, in a single block.
func (m *Masker) pseudonym(groupID int64, addr netip.Addr) uint64 {
	bytes := addr.As16()
	network := bytes[8:]
	if addr.Is6() {
		network = bytes[:8]
	}
	var input [48]byte
	copy(input[:], m.Key[:])
	binary.BigEndian.PutUint64(input[32:], uint64(groupID))
	copy(input[40:], network)
	digest := sha256.Sum256(input[:])
	return binary.BigEndian.Uint64(digest[:]) | 1
}
