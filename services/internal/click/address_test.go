package click

import (
	"net/netip"
	"testing"
)

func masked(m Masker, group int64, addr string) Click {
	c := Click{GroupID: group, IP: netip.MustParseAddr(addr)}
	m.Mask(&c)
	return c
}

func TestAPseudonymTellsNeighboursApartInEveryMode(t *testing.T) {
	for mode, kept := range map[AddressMode][2]string{
		TruncatedAddress: {"203.0.113.0", "2001:db8:1::"},
		FullAddress:      {"203.0.113.9", "2001:db8:1:2::3"},
		NoAddress:        {"invalid IP", "invalid IP"},
	} {
		m := Masker{Mode: mode, Key: [32]byte{1}}
		four, six := masked(m, 1, "::ffff:203.0.113.9"), masked(m, 1, "2001:db8:1:2::3")
		if got := [2]string{four.IP.String(), six.IP.String()}; got != kept {
			t.Errorf("%s kept %v", mode, got)
		}
		again := four
		m.Mask(&again)
		for name, c := range map[string]struct {
			a, b Click
			same bool
		}{
			"masked twice":    {four, again, true},
			"unmapped":        {four, masked(m, 1, "203.0.113.9"), true},
			"the same /64":    {six, masked(m, 1, "2001:db8:1:2::4"), true},
			"a neighbour":     {four, masked(m, 1, "203.0.113.10"), false},
			"the next /64":    {six, masked(m, 1, "2001:db8:1:3::3"), false},
			"another group":   {four, masked(m, 2, "203.0.113.9"), false},
			"without the key": {four, masked(Masker{Mode: mode}, 1, "203.0.113.9"), false},
		} {
			if (c.a.Pseudonym == c.b.Pseudonym) != c.same {
				t.Errorf("%s, %s: pseudonyms %x and %x", mode, name, c.a.Pseudonym, c.b.Pseudonym)
			}
		}
	}
}
