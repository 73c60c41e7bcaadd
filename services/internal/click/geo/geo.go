// Package geo looks up where an address is and whose network it is in: in the
// files that the operator supplies, and then in a table inside the program.
package geo

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
)

// maxFiles bounds the work of one look-up.
const maxFiles = 8

// Place is what is known of an address. A field that is not known is empty.
type Place struct {
	Country string // ISO 3166-1 alpha-2, in upper case
	Region  string // the largest subdivision: in English, or from ip2region in Chinese
	City    string // likewise
	Network Network
}

// Network is an autonomous system.
type Network struct {
	Number uint32
	Name   string // its owner's, or the carrier that ip2region names
}

// fill takes from other what p lacks, unless they disagree.
func (p *Place) fill(other Place) {
	if p.Country == "" || p.Country == other.Country && p.Region == "" && p.City == "" {
		p.Country, p.Region, p.City = other.Country, other.Region, other.City
	}
	if p.Network.Number == 0 {
		p.Network = Network{other.Network.Number, cmp.Or(p.Network.Name, other.Network.Name)}
	}
}

// DB is the operator's files in front of the built-in table. It is safe for
// concurrent use, and a nil DB is the table alone. A look-up allocates only in an
// .xdb file, or for a record of an MMDB file that it has not met lately.
type DB struct{ files []*file }

// Open reads the files, and reads each again within seconds of a change. An
// earlier file wins over a later one, but ip2region's come first, since they
// answer only for China. No paths give a nil DB.
func Open(paths []string, log *slog.Logger) (*DB, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	if len(paths) > maxFiles {
		return nil, fmt.Errorf("%d location databases are more than the limit of %d", len(paths), maxFiles)
	}
	db, chinese := new(DB), 0
	for _, path := range paths {
		f, err := openFile(path, log)
		if err != nil {
			db.Close()
			return nil, fmt.Errorf("location database %s: %w", path, err)
		}
		at := len(db.files)
		if _, ok := f.source().(*xdbSource); ok {
			at, chinese = chinese, chinese+1
		}
		db.files = slices.Insert(db.files, at, f)
	}
	return db, nil
}

// Close stops watching the files. Look-ups go on working.
func (db *DB) Close() {
	if db == nil {
		return
	}
	for _, f := range db.files {
		f.close()
	}
}

// Lookup returns all that is known of addr.
func (db *DB) Lookup(addr netip.Addr) Place { return fillFromTable(db.inFiles(addr), addr) }

// Country returns Lookup(addr).Country, for less work.
func (db *DB) Country(addr netip.Addr) string {
	if country := db.inFiles(addr).Country; country != "" {
		return country
	}
	return builtIn.country(addr)
}

// Network returns Lookup(addr).Network, for less work.
func (db *DB) Network(addr netip.Addr) Network {
	p := db.inFiles(addr)
	if p.Network.Number == 0 {
		p.fill(Place{Network: builtIn.network(addr)})
	}
	return p.Network
}

// BeforeCut returns what Complete could not find from the first 24 bits of an
// IPv4 address or 48 of an IPv6 one. With no files that is nearly always nothing,
// which it learns from one bit.
func (db *DB) BeforeCut(addr netip.Addr) Place {
	p := db.inFiles(addr)
	if p.Country == "" && builtIn.mayBeSplit(addr) {
		p.Country = builtIn.country(addr)
	}
	return p
}

// Complete adds to what a redirect node found out, from what it left of the address.
func (db *DB) Complete(p Place, cut netip.Addr) Place {
	p.fill(db.inFiles(cut))
	return fillFromTable(p, cut)
}

func (db *DB) inFiles(addr netip.Addr) (p Place) {
	if db == nil || !addr.IsValid() {
		return p
	}
	for _, f := range db.files {
		p.fill(f.source().lookup(addr.Unmap()))
	}
	return p
}

func fillFromTable(p Place, addr netip.Addr) Place {
	if p.Country == "" {
		p.Country = builtIn.country(addr)
	}
	if p.Network.Number == 0 {
		p.fill(Place{Network: builtIn.network(addr)})
	}
	return p
}

// Country returns the country code in a CDN's header in upper case, or "" for
// anything else, including the codes that CDNs send for "unknown".
func Country(header []byte) string {
	if len(header) != 2 {
		return ""
	}
	a, b := header[0]&^0x20, header[1]&^0x20
	if a < 'A' || a > 'Z' || b < 'A' || b > 'Z' {
		return ""
	}
	code := string([]byte{a, b})
	if code == "XX" || code == "ZZ" {
		return ""
	}
	return code
}
