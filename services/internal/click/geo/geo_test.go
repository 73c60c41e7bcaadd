package geo

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lionsoul2014/ip2region/binding/golang/xdb"

	"github.com/hopline/hopline/services/internal/testkit/geotest"
)

var visitor = netip.MustParseAddr("203.0.113.9")

func open(t *testing.T, paths ...string) *DB {
	t.Helper()
	db, err := Open(paths, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func corpusFile(t *testing.T, name string) string {
	dir := os.Getenv("HOPLINE_CORPUS")
	if dir == "" {
		t.Skip("HOPLINE_CORPUS does not name the folder of public test data")
	}
	return filepath.Join(dir, "maxmind", name)
}

func TestPlacesMatchMaxMindsJSON(t *testing.T) {
	db := open(t, corpusFile(t, "GeoLite2-City-Test.mmdb"))
	data, err := os.ReadFile(corpusFile(t, "GeoLite2-City-Test.json"))
	if err != nil {
		t.Fatal(err)
	}
	type named struct {
		Code  string `json:"iso_code"`
		Names struct{ En string }
	}
	var networks []map[netip.Prefix]struct {
		Country, City named
		Subdivisions  []named
	}
	if err := json.Unmarshal(data, &networks); err != nil || len(networks) < 100 {
		t.Fatalf("read %d networks: %v", len(networks), err)
	}
	for _, network := range networks {
		for prefix, record := range network {
			want := Place{Country: record.Country.Code, City: record.City.Names.En}
			if len(record.Subdivisions) > 0 {
				want.Region = record.Subdivisions[0].Names.En
			}
			if got := db.inFiles(prefix.Addr()); got != want {
				t.Errorf("%s is %+v, want %+v", prefix, got, want)
			}
		}
	}
}

func TestCountryDatabase(t *testing.T) {
	db := open(t, corpusFile(t, "GeoLite2-Country-Test.mmdb"))
	if got := db.inFiles(netip.MustParseAddr("2001:250::1")); got != (Place{Country: "CN"}) {
		t.Errorf("got %+v, want CN", got)
	}
}

func TestLayouts(t *testing.T) {
	want := Place{Country: "CN", Region: "Zhejiang", City: "Hangzhou"}
	for name, record := range map[string]map[string]any{
		"nested": geotest.City("CN", "Zhejiang", "Hangzhou"),
		"flat":   {"country_code": "CN", "state1": "Zhejiang", "city": "Hangzhou"},
		"ipinfo": {"country": "CN", "region": "Zhejiang", "city": "Hangzhou"},
	} {
		db := open(t, write(t, filepath.Join(t.TempDir(), name), geotest.File(record)))
		for _, addr := range []netip.Addr{visitor, netip.AddrFrom16(visitor.As16())} {
			if got := db.Lookup(addr); got != want {
				t.Errorf("%s layout: %s is %+v, want %+v", name, addr, got, want)
			}
		}
		for _, addr := range []netip.Addr{{}, netip.IPv6Loopback()} {
			if got := db.Lookup(addr); got != (Place{}) {
				t.Errorf("%s layout: %s is %+v, want nowhere", name, addr, got)
			}
		}
	}
}

func TestFilesWinOverTheTableAndFillEachOther(t *testing.T) {
	mmdb := func(record map[string]any) string {
		return write(t, filepath.Join(t.TempDir(), "a.mmdb"), geotest.File(record))
	}
	google, own := Network{15169, "Google LLC"}, Network{64500, "Own"}
	country, city := mmdb(map[string]any{"country": "DE", "country_name": "Germany"}), mmdb(geotest.City("DE", "Saxony", "Leipzig"))
	for _, c := range []struct {
		paths []string
		want  Place
	}{
		{nil, Place{"US", "", "", google}},
		{[]string{country}, Place{"DE", "", "", google}},
		{[]string{country, city}, Place{"DE", "Saxony", "Leipzig", google}},
		{[]string{mmdb(map[string]any{"country_code": "FR"}), city}, Place{"FR", "", "", google}},
		{[]string{mmdb(map[string]any{"country": "France", "country_code": "FR", "asn": "AS64500", "as_name": "Own"})}, Place{"FR", "", "", own}},
		{[]string{mmdb(map[string]any{"asn": "AS64500", "name": "Own"})}, Place{"US", "", "", own}},
		{[]string{mmdb(map[string]any{"autonomous_system_number": uint32(64500)}), city}, Place{"DE", "Saxony", "Leipzig", Network{64500, "AS64500"}}},
		{[]string{city, xdbFile(t, 2, "美国|0|加利福尼亚|0|谷歌")}, Place{"DE", "Saxony", "Leipzig", google}},
		{[]string{city, xdbFile(t, 2, "中国|0|江苏|南京市|移动")}, Place{"CN", "江苏省", "南京市", Network{15169, "中国移动"}}},
		{[]string{xdbFile(t, 3, "中国|广西壮族自治区|南宁市|电信")}, Place{"CN", "广西", "南宁市", Network{15169, "中国电信"}}},
		{[]string{xdbFile(t, 3, "中国|0|0|教育网|CN")}, Place{"CN", "", "", Network{15169, "教育网"}}},
		{[]string{xdbFile(t, 2, "中国|0|香港|0|0")}, Place{"HK", "", "", google}},
	} {
		db, addr := open(t, c.paths...), netip.MustParseAddr("8.8.8.8")
		if got := db.Lookup(addr); got != c.want || db.Country(addr) != got.Country || db.Network(addr) != got.Network {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}

// xdbFile gives 8.8.0.0/16 the record, and puts 9.9.0.0/16 in Beijing.
func xdbFile(t *testing.T, version uint16, record string) string {
	return write(t, filepath.Join(t.TempDir(), "a.xdb"), xdbData(version, record, "中国|0|北京|北京市|联通"))
}

func xdbData(version uint16, records ...string) []byte {
	le, data := binary.LittleEndian, make([]byte, xdb.XdbBufferMinBytes)
	at := len(data)
	data = append(data, strings.Join(records, "")...)
	le.PutUint16(data, version)
	data[2], data[16] = 1, 4
	le.PutUint32(data[8:], uint32(len(data)))
	for i, record := range records {
		prefix := uint32(8+i) * 0x101
		for _, field := range []uint32{12, xdb.HeaderInfoLength + 8*prefix, xdb.HeaderInfoLength + 8*prefix + 4} {
			le.PutUint32(data[field:], uint32(len(data)))
		}
		data = le.AppendUint32(le.AppendUint16(le.AppendUint32(le.AppendUint32(data, prefix<<16), prefix<<16|0xffff), uint16(len(record))), uint32(at))
		at += len(record)
	}
	return data
}

func FuzzChineseRecord(f *testing.F) {
	f.Add("中国|0|江苏|南京市|移动")
	f.Add("中国|||")
	f.Fuzz(func(t *testing.T, record string) {
		if p := decodeChinese(record); p != (Place{}) && Country([]byte(p.Country)) == "" {
			t.Errorf("%q gave %+v", record, p)
		}
	})
}

func TestOverwritingInPlace(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "city.mmdb"), geotest.File(geotest.City("DE", "Berlin", "Berlin")))
	db := open(t, path)
	next := geotest.File(geotest.City("FR", "Brittany", "Brest"))

	for _, partial := range [][]byte{nil, next[:len(next)/2]} {
		write(t, path, partial)
		db.files[0].check()
		if got := db.Lookup(visitor).Country; got != "DE" {
			t.Fatalf("with %d bytes of the new file written, the country is %q, want DE", len(partial), got)
		}
	}

	write(t, path, next)
	for deadline := time.Now().Add(time.Minute); db.Lookup(visitor).City != "Brest"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the new file was never read")
		}
	}
}

func TestOpenNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		filepath.Join(dir, "absent"): "absent",
		dir:                          "folder",
		write(t, filepath.Join(dir, "d"), geotest.File(map[string]any{"is_vpn": "true"})): "locates nobody",
		write(t, filepath.Join(dir, "e"), xdbData(2, "own|layout")):                       "locates nobody",
		write(t, filepath.Join(dir, "f"), xdbData(2, "中国|0|0|0|0")[:300000]):              "not a whole .xdb file",
		write(t, filepath.Join(dir, "a"), []byte("\x1f\x8b\x08")):                         "compressed",
		write(t, filepath.Join(dir, "b"), bytes.Repeat([]byte("1,2\n"), 99)):              "not a whole MMDB or .xdb file",
		write(t, filepath.Join(dir, "c"), nil):                                            "not a whole MMDB or .xdb file",
	} {
		if _, err := Open([]string{path}, slog.Default()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%s) = %v, want an error with %q", path, err, want)
		}
	}
}

func TestCountryHeader(t *testing.T) {
	for header, want := range map[string]string{"CN": "CN", "de": "DE", "XX": "", "T1": "", "": "", "CHN": "", "\xc3\xa9": "", "@[": ""} {
		if got := Country([]byte(header)); got != want {
			t.Errorf("Country(%q) = %q, want %q", header, got, want)
		}
	}
}
