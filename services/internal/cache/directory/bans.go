package directory

import (
	"net/netip"
	"slices"

	"github.com/hopline/hopline/services/internal/store/controldb"
)

// banList finds a ban with one map look-up for each prefix length in use.
type banList struct {
	lengths []int
	ranges  map[netip.Prefix][]controldb.Ban
}

func newBanList(bans []controldb.Ban) banList {
	list := banList{ranges: map[netip.Prefix][]controldb.Ban{}}
	for _, ban := range bans {
		prefix, err := netip.ParsePrefix(ban.CIDR)
		if err != nil {
			continue // it covers no address
		}
		list.ranges[prefix.Masked()] = append(list.ranges[prefix.Masked()], ban)
		if !slices.Contains(list.lengths, prefix.Bits()) {
			list.lengths = append(list.lengths, prefix.Bits())
		}
	}
	return list
}

func (l banList) find(addr netip.Addr, now int64) (found controldb.Ban, ok bool) {
	for _, bits := range l.lengths {
		if bits > addr.BitLen() {
			continue
		}
		prefix, _ := addr.Prefix(bits)
		for _, ban := range l.ranges[prefix] {
			if (ban.ExpiresAt == 0 || ban.ExpiresAt > now) && (!ok || found.Automatic) {
				found, ok = ban, true
			}
		}
	}
	return found, ok
}
