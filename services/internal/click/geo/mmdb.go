package geo

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/oschwald/maxminddb-golang/v2"
)

const (
	// cacheSlots is the number of decoded records that are kept.
	cacheSlots = 1 << 14
	// triedNetworks is how far a file is searched for a record that can be read.
	triedNetworks = 1 << 18
)

type mmdbSource struct {
	reader *maxminddb.Reader
	places [cacheSlots]atomic.Pointer[decoded]
}

type decoded struct {
	offset uintptr
	place  Place
}

func openMMDB(data []byte) (source, error) {
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, fmt.Errorf("it is not a whole MMDB or .xdb file: %w", err)
	}
	s, tried := &mmdbSource{reader: reader}, 0
	for result := range reader.Networks() {
		if err := result.Err(); err != nil {
			return nil, fmt.Errorf("it is damaged: %w", err)
		}
		if s.placeOf(result) != (Place{}) {
			return s, nil
		}
		if tried++; tried == triedNetworks {
			break
		}
	}
	return nil, errors.New("it locates nobody: its records have no country or network in a layout of MaxMind, DB-IP or IPinfo")
}

func (s *mmdbSource) lookup(addr netip.Addr) Place { return s.placeOf(s.reader.Lookup(addr)) }

func (s *mmdbSource) placeOf(result maxminddb.Result) Place {
	if !result.Found() {
		return Place{}
	}
	offset := result.Offset()
	slot := &s.places[offset%cacheSlots]
	if d := slot.Load(); d != nil && d.offset == offset {
		return d.place
	}
	place := decodeLocation(result)
	place.Network = decodeNetwork(result)
	slot.Store(&decoded{offset, place})
	return place
}

// decodeLocation reads the nested layout of MaxMind's and DB-IP's own files, or
// else the flat ones of IPinfo and of DB-IP's data as it is often repackaged.
func decodeLocation(r maxminddb.Result) Place {
	if country := Country([]byte(text(r, "country", "iso_code"))); country != "" {
		return Place{Country: country, Region: text(r, "subdivisions", 0, "names", "en"), City: text(r, "city", "names", "en")}
	}
	if country := Country([]byte(cmp.Or(text(r, "country_code"), text(r, "country")))); country != "" {
		return Place{Country: country, Region: cmp.Or(text(r, "state1"), text(r, "region")), City: text(r, "city")}
	}
	return Place{}
}

// decodeNetwork reads the layout of MaxMind and DB-IP, or else IPinfo's.
func decodeNetwork(r maxminddb.Result) Network {
	var number uint32
	if r.DecodePath(&number, "autonomous_system_number") == nil && number != 0 {
		return named(number, text(r, "autonomous_system_organization"))
	}
	if number, err := parseASNumber(text(r, "asn")); err == nil {
		return named(number, cmp.Or(text(r, "as_name"), text(r, "name")))
	}
	return Network{}
}

// parseASNumber takes 13335 or AS13335.
func parseASNumber(text string) (uint32, error) {
	number, err := strconv.ParseUint(strings.TrimPrefix(text, "AS"), 10, 32)
	return uint32(number), err
}

// named calls a network that has no name by its number.
func named(number uint32, name string) Network {
	if number == 0 {
		return Network{}
	}
	return Network{number, cmp.Or(strings.TrimSpace(name), fmt.Sprint("AS", number))}
}

// text returns the string at path, or "" if something else is there.
func text(r maxminddb.Result, path ...any) string {
	var s string
	if r.DecodePath(&s, path...) != nil {
		return ""
	}
	return s
}
