package geo

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/lionsoul2014/ip2region/binding/golang/xdb"
)

// FuzzXDB varies all but the half megabyte of index, of which it varies the entry that it looks up.
func FuzzXDB(f *testing.F) {
	const entryAt = xdb.HeaderInfoLength + 8*0x808
	whole := xdbData(3, "中国|0|江苏|南京市|移动", "中国|0|北京|北京市|联通")
	f.Add(whole[:20], whole[entryAt:][:8], whole[xdb.XdbBufferMinBytes:])
	f.Fuzz(func(t *testing.T, header, entry, rest []byte) {
		data := slices.Concat(whole[:xdb.XdbBufferMinBytes], rest)
		copy(data[:20], header)
		copy(data[entryAt:][:8], entry)
		if !isXDB(data) {
			return
		}
		s, err := openXDB(data)
		if err != nil {
			return
		}
		for _, addr := range []string{"8.8.8.8", "808::1"} {
			if p := s.lookup(netip.MustParseAddr(addr)); p != (Place{}) && Country([]byte(p.Country)) == "" {
				t.Errorf("%s is in %+v", addr, p)
			}
		}
	})
}

// FuzzPackedTable goes through the packer, since a table is only ever read from the program itself.
func FuzzPackedTable(f *testing.F) {
	f.Add([]byte("1.0.0.0,1.0.0.255,AU\n1.0.0.9,1.0.3.255,CN\n2001:200::,2001:200:ffff::,JP\n"))
	f.Add([]byte("1.0.0.0,1.0.0.255,13335,\"Cloudflare, Inc.\"\n2001:200::,ffff:ffff:ffff:ffff::,2500,WIDE\n"))
	f.Fuzz(func(t *testing.T, csv []byte) {
		var spans []span
		if readCSVRanges(csv, func(first, last uint64, p Place) {
			spans = append(spans, span{first, last, Network{p.Network.Number, p.Network.Name + p.Country}})
		}) != nil {
			return
		}
		edges := edgesOf(spans)
		packed := openTable(string(packTable(time.Time{}, edges, edges)))
		for _, s := range spans {
			i := slices.IndexFunc(spans, func(o span) bool { return o.first <= s.first && s.first <= o.last })
			if got := packed.record(packed.networks.find(s.first)); s.first <= s.last && got != spans[i].record {
				t.Errorf("key %x has %+v, want %+v", s.first, got, spans[i].record)
			}
		}
	})
}
