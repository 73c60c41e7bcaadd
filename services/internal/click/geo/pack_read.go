package geo

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// takeRange is given the keys of a range's first and last address.
type takeRange func(first, last uint64, p Place)

func readRanges(path string, take takeRange) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	name, gzipped := strings.CutSuffix(path, ".gz")
	if gzipped {
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return err
		}
		if data, err = io.ReadAll(io.LimitReader(unpacked, maxFileSize)); err != nil {
			return err
		}
	}
	if strings.HasSuffix(name, ".mmdb") {
		return readMMDBRanges(data, take)
	}
	return readCSVRanges(bytes.TrimPrefix(data, []byte("\ufeff")), take)
}

func readMMDBRanges(data []byte, take takeRange) error {
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return err
	}
	s := &mmdbSource{reader: reader}
	for result := range reader.Networks() {
		if err := result.Err(); err != nil {
			return err
		}
		prefix := result.Prefix()
		if first := rawKey(prefix.Addr()); first != 0 {
			free := max(0, min(prefix.Addr().BitLen(), 64)-prefix.Bits())
			take(first, first|(1<<free-1), s.placeOf(result))
		}
	}
	return nil
}

// readCSVRanges reads DB-IP's layouts: first and last address, then a country, or
// else an AS number and a name.
func readCSVRanges(data []byte, take takeRange) error {
	rows := csv.NewReader(bytes.NewReader(data))
	for line := 1; ; line++ {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := takeRow(row, take); err != nil {
			return fmt.Errorf("row %d: %w", line, err)
		}
	}
}

func takeRow(row []string, take takeRange) error {
	var p Place
	switch len(row) {
	case 3:
		p.Country = Country([]byte(row[2]))
	case 4:
		number, err := parseASNumber(row[2])
		if err != nil {
			return err
		}
		p.Network = named(number, row[3])
	default:
		return errors.New("want two addresses, and then a country or an AS number and a name")
	}
	first, firstErr := netip.ParseAddr(row[0])
	last, lastErr := netip.ParseAddr(row[1])
	if err := errors.Join(firstErr, lastErr); err != nil {
		return err
	}
	if rawKey(first) != 0 {
		take(rawKey(first), rawKey(last), p)
	}
	return nil
}
