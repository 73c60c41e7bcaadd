// Package geo looks up where an address is, in an MMDB file that the operator
// supplies and may replace at any time.
package geo

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oschwald/maxminddb-golang/v2"
)

const (
	// checkEvery is how often a DB looks for a changed file.
	checkEvery = 2 * time.Second
	// maxFileSize is far above the size of any city database.
	maxFileSize = 2 << 30
	// cacheSlots is the number of decoded records that are kept.
	cacheSlots = 1 << 14
)

// Place is a location. A field that the file does not give is empty.
type Place struct {
	Country string // ISO 3166-1 alpha-2, in upper case
	Region  string // the largest subdivision, in English
	City    string // in English
}

// DB is an open file. It is safe for concurrent use, and a nil DB knows no
// places.
type DB struct {
	path    string
	log     *slog.Logger
	current atomic.Pointer[edition]

	mu      sync.Mutex // guards the fields below, and is held through a check
	timer   *time.Timer
	tried   os.FileInfo // the file as last read, whether or not it was valid
	stopped bool
}

// An edition is one version of the file. It is read into memory rather than
// mapped, because a mapped file that is overwritten in place kills the process.
type edition struct {
	reader *maxminddb.Reader
	places [cacheSlots]atomic.Pointer[decoded]
}

type decoded struct {
	offset uintptr
	place  Place
}

// Open reads the file at path, and reads it again within seconds of a change.
// An empty path gives a nil DB.
func Open(path string, log *slog.Logger) (*DB, error) {
	if path == "" {
		return nil, nil
	}
	db := &DB{path: path, log: log}
	db.mu.Lock()
	defer db.mu.Unlock()
	if _, err := db.load(); err != nil {
		return nil, fmt.Errorf("location database %s: %w", path, err)
	}
	db.timer = time.AfterFunc(checkEvery, db.check)
	return db, nil
}

// Close stops watching the file. Lookup goes on working.
func (db *DB) Close() {
	if db == nil {
		return
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.stopped = true
	db.timer.Stop()
}

func (db *DB) check() {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.stopped {
		return
	}
	if changed, err := db.load(); err != nil {
		db.log.Warn("keeping the previous location database", "path", db.path, "error", err)
	} else if changed {
		db.log.Info("reloaded the location database", "path", db.path)
	}
	db.timer.Reset(checkEvery)
}

// load reads the file unless it is as last tried, so a bad one is reported once.
func (db *DB) load() (changed bool, err error) {
	info, err := os.Stat(db.path)
	if err != nil {
		if db.tried == nil && db.current.Load() != nil {
			return false, nil
		}
		db.tried = nil
		return false, err
	}
	if db.tried != nil && sameVersion(db.tried, info) {
		return false, nil
	}
	db.tried = info
	reader, err := read(db.path, info)
	if err != nil {
		return false, err
	}
	db.current.Store(&edition{reader: reader})
	return true, nil
}

func sameVersion(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func read(path string, info os.FileInfo) (*maxminddb.Reader, error) {
	if info.IsDir() {
		return nil, errors.New("it is a folder; name the .mmdb file")
	}
	if info.Size() > maxFileSize {
		return nil, errors.New("it is larger than the limit of 2 GiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if after, err := os.Stat(path); err != nil || !sameVersion(info, after) {
		return nil, errors.New("it is still being written")
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) || bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("it is compressed; unpack it and name the .mmdb file")
	}
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("it is not a whole MMDB file: %w", err)
	}
	return reader, nil
}

// Lookup returns where addr is, or an empty Place.
func (db *DB) Lookup(addr netip.Addr) Place {
	if db == nil || !addr.IsValid() {
		return Place{}
	}
	e := db.current.Load()
	result := e.reader.Lookup(addr.Unmap())
	if !result.Found() {
		return Place{}
	}
	offset := result.Offset()
	slot := &e.places[offset%cacheSlots]
	if d := slot.Load(); d != nil && d.offset == offset {
		return d.place
	}
	place := decode(result)
	slot.Store(&decoded{offset, place})
	return place
}

// decode reads the nested layout of MaxMind's and DB-IP's own files, or else
// the flat one in which DB-IP's data is often repackaged.
func decode(r maxminddb.Result) Place {
	if country := Country([]byte(text(r, "country", "iso_code"))); country != "" {
		return Place{country, text(r, "subdivisions", 0, "names", "en"), text(r, "city", "names", "en")}
	}
	if country := Country([]byte(text(r, "country_code"))); country != "" {
		return Place{country, text(r, "state1"), text(r, "city")}
	}
	return Place{}
}

// text returns the string at path, or "" if something else is there.
func text(r maxminddb.Result, path ...any) string {
	var s string
	if r.DecodePath(&s, path...) != nil {
		return ""
	}
	return s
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
