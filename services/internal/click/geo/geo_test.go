package geo

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/testkit/geotest"
)

var visitor = netip.MustParseAddr("203.0.113.9")

func open(t *testing.T, path string) *DB {
	t.Helper()
	db, err := Open(path, slog.New(slog.DiscardHandler))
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
			if got := db.Lookup(prefix.Addr()); got != want {
				t.Errorf("%s is %+v, want %+v", prefix, got, want)
			}
		}
	}
}

func TestCountryDatabase(t *testing.T) {
	db := open(t, corpusFile(t, "GeoLite2-Country-Test.mmdb"))
	if got := db.Lookup(netip.MustParseAddr("2001:250::1")); got != (Place{Country: "CN"}) {
		t.Errorf("got %+v, want CN", got)
	}
}

func TestLayouts(t *testing.T) {
	want := Place{"CN", "Zhejiang", "Hangzhou"}
	for name, record := range map[string]map[string]any{
		"nested": geotest.City("CN", "Zhejiang", "Hangzhou"),
		"flat":   {"country_code": "CN", "state1": "Zhejiang", "city": "Hangzhou"},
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

func TestNoFileKnowsNoPlaces(t *testing.T) {
	if got := open(t, "").Lookup(visitor); got != (Place{}) {
		t.Errorf("got %+v", got)
	}
}

func TestOverwritingInPlace(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "city.mmdb"), geotest.File(geotest.City("DE", "Berlin", "Berlin")))
	db := open(t, path)
	next := geotest.File(geotest.City("FR", "Brittany", "Brest"))

	for _, partial := range [][]byte{nil, next[:len(next)/2]} {
		write(t, path, partial)
		db.check()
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
		write(t, filepath.Join(dir, "a"), []byte("\x1f\x8b\x08")):            "compressed",
		write(t, filepath.Join(dir, "b"), bytes.Repeat([]byte("1,2\n"), 99)): "not a whole MMDB file",
		write(t, filepath.Join(dir, "c"), nil):                               "not a whole MMDB file",
	} {
		if _, err := Open(path, slog.Default()); err == nil || !strings.Contains(err.Error(), want) {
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
