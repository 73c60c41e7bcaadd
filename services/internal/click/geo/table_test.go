package geo

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/testkit/geotest"
)

func TestBuiltInTable(t *testing.T) {
	var db *DB
	for text, want := range map[string]string{
		"8.8.8.8": "US 15169", "::ffff:8.8.8.8": "US 15169", "223.5.5.5": "CN 45102", "2001:250::1": "CN 23910",
		"10.1.2.3": " 0", "127.0.0.1": " 0", "::1": " 0", "fd00::1": " 0", "203.0.113.9": " 0", "255.255.255.255": " 0", "": " 0",
	} {
		addr, _ := netip.ParseAddr(text)
		if p := db.Lookup(addr); fmt.Sprint(p.Country, " ", p.Network.Number) != want {
			t.Errorf("%s is %+v, want %s", text, p, want)
		}
		if n := testing.AllocsPerRun(10, func() { db.Complete(db.BeforeCut(addr), addr) }); n > 0 {
			t.Errorf("looking up %s allocates %v times", text, n)
		}
	}
	if _, err := time.Parse(time.DateOnly, TableDate()); err != nil || len(tableData) > maxTableSize {
		t.Errorf("the table has %d bytes: %v", len(tableData), err)
	}
}

func TestCuttingAnAddressLosesNothing(t *testing.T) {
	var db *DB
	r, early := rand.New(rand.NewPCG(1, 2)), 0
	const tries = 20_000
	for i := range tries {
		addr, bits := ipv4(r.Uint32()), 24
		switch i % 100 {
		case 0: // iCloud Private Relay, whose neighbours are in different countries
			addr = ipv4(104<<24 | 28<<16 | r.Uint32N(1<<16))
		case 1:
			addr, bits = netip.MustParseAddr(fmt.Sprintf("2a02:26f7:%x:%x::1", 0xb000+r.IntN(0x4000), r.IntN(1<<16))), 48
		}
		before := db.BeforeCut(addr)
		if got, want := db.Complete(before, netip.PrefixFrom(addr, bits).Masked().Addr()), db.Lookup(addr); got != want && want.Country != "" {
			t.Errorf("%s is %+v, but %+v once cut", addr, want, got)
		}
		if before != (Place{}) {
			early++
		}
	}
	if early == 0 || early > tries/10 {
		t.Errorf("%d of %d addresses were looked up before they were cut", early, tries)
	}
}

func ipv4(n uint32) netip.Addr {
	return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
}

func TestAPackedTableGivesBackItsRanges(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	var rows strings.Builder
	want := map[netip.Addr]Network{}
	for next := uint32(11 << 24); len(want) < 5000; {
		size, n := 256*(1+r.Uint32N(300)), Network{Number: r.Uint32N(40)}
		if n.Number != 0 {
			n.Name = fmt.Sprint("Net, ", n.Number)
			fmt.Fprintf(&rows, "%s,%s,%d,%q\r\n", ipv4(next), ipv4(next+size-1), n.Number, n.Name)
		}
		want[ipv4(next)], want[ipv4(next+size-1)], next = n, n, next+size
	}
	paths := []string{
		write(t, filepath.Join(dir, "asn.csv"), []byte("\ufeff"+rows.String())),
		write(t, filepath.Join(dir, "six.csv"), []byte("::,1fff:ffff::,ZZ\n2400::,2400:0:0:1:ffff::,JP\n")),
		write(t, filepath.Join(dir, "four.mmdb"), geotest.File(geotest.City("FR", "", ""), geotest.City("DE", "", ""))),
	}
	data, err := Pack(time.Time{}, paths)
	if err != nil {
		t.Fatal(err)
	}
	packed := openTable(string(data))
	for addr, n := range want {
		if got := packed.network(addr); got != n {
			t.Fatalf("%s is in %+v, want %+v", addr, got, n)
		}
	}
	for addr, country := range map[string]string{"2400:0:0:1::9": "JP", "2400:0:0:2::": "", "128.0.0.1": "DE"} {
		if got := packed.country(netip.MustParseAddr(addr)); got != country {
			t.Errorf("%s is in %q, want %q", addr, got, country)
		}
	}
	if _, err := Pack(time.Time{}, paths[:1]); err == nil {
		t.Error("a table with no countries was made")
	}
}

// BenchmarkTable times what a redirect does for every visitor, and what analytics adds.
func BenchmarkTable(b *testing.B) {
	var db *DB
	for name, find := range map[string]func(netip.Addr) Place{"redirect": db.BeforeCut, "analytics": db.Lookup} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				find(ipv4(rand.Uint32()))
			}
		})
	}
}
