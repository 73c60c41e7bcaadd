// Package geotest makes small MMDB files for tests and benchmarks.
package geotest

import (
	"encoding/binary"
	"math/bits"
)

// City returns a record in the layout of MaxMind's and DB-IP's city databases.
func City(country, region, city string) map[string]any {
	named := func(name string) map[string]any { return map[string]any{"names": map[string]any{"en": name}} }
	return map[string]any{
		"country": map[string]any{"iso_code": country}, "subdivisions": []any{named(region)}, "city": named(city),
	}
}

// File returns an IPv4 database. An address's leading bits, as few as can tell
// the records apart, pick its record. Strings, maps and lists must be shorter
// than 29.
func File(records ...map[string]any) []byte {
	var data []byte
	offsets := make([]int, len(records))
	for i, record := range records {
		offsets[i], data = len(data), encode(data, record)
	}

	const separator = 16
	nodes := 1<<max(1, bits.Len(uint(len(records)-1))) - 1
	var file []byte
	for child := 1; child <= 2*nodes; child++ {
		target := child
		if child >= nodes {
			target = nodes + separator + offsets[(child-nodes)%len(records)]
		}
		file = binary.BigEndian.AppendUint32(file, uint32(target))
	}
	file = append(append(file, make([]byte, separator)...), data...)
	return encode(append(file, "\xab\xcd\xefMaxMind.com"...), map[string]any{
		"node_count": uint32(nodes), "record_size": uint16(32), "ip_version": uint16(4),
		"binary_format_major_version": uint16(2), "database_type": "Test",
	})
}

// encode appends a value behind a byte that holds its type and its size.
func encode(out []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		out = append(append(out, 2<<5|byte(len(v))), v...)
	case uint16:
		out = binary.BigEndian.AppendUint16(append(out, 5<<5|2), v)
	case uint32:
		out = binary.BigEndian.AppendUint32(append(out, 6<<5|4), v)
	case map[string]any:
		out = append(out, 7<<5|byte(len(v)))
		for key, item := range v {
			out = encode(encode(out, key), item)
		}
	case []any:
		const extendedArray = 4
		out = append(out, byte(len(v)), extendedArray)
		for _, item := range v {
			out = encode(out, item)
		}
	}
	return out
}
