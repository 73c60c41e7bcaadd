package geo

import (
	_ "embed" // for the table
	"encoding/binary"
	"net/netip"
	"sort"
)

// tableData is made by the command in pack/. TABLE_LICENSE has its sources.
//
//go:embed table.bin
var tableData string

var builtIn = openTable(tableData)

// TableDate returns the date of the built-in table's data, as YYYY-MM-DD.
func TableDate() string { return builtIn.date }

// A table is searched where it lies, so it takes no time to load, and a process
// holds only the pages that it reads. It is these fields in order, each after its
// length in four bytes. Fixed numbers are little-endian.
type table struct {
	date string
	// records each have an AS number, a length and a name, or else zero and a
	// country's code. The first stands for "not known".
	records string
	// split has a bit, at splitBit, for each /24 and /48 that is in several countries.
	split               string
	countries, networks ranges
}

// ranges gives each key a record, from the start of one range to that of the next.
type ranges struct {
	// index has, for each block, its first key in eight bytes and its offset in four.
	index string
	// blocks has varints: a range's record, then the step to the next range, and so
	// on. A record is the place of an earlier range of the block that has the same,
	// or else blockRanges more than its offset. A step is a place in steps, or else
	// commonSteps more than a number whose low four bits count the zero nibbles that
	// follow the others.
	blocks string
	steps  string // the commonest, in eight bytes each
}

const (
	indexEntry  = 12
	blockRanges = 96
	commonSteps = 128
	splitLog    = 19 // the table's split has 1<<splitLog bits
)

func (t *table) fields() []*string {
	return []*string{
		&t.date, &t.records, &t.split,
		&t.countries.index, &t.countries.blocks, &t.countries.steps, &t.networks.index, &t.networks.blocks, &t.networks.steps,
	}
}

func openTable(data string) *table {
	t := new(table)
	for _, field := range t.fields() {
		end := 4 + uint32At(data, 0)
		*field, data = data[4:end], data[end:]
	}
	return t
}

// keyOf is an IPv4 address, or the first half of an IPv6 one, which is larger. It
// is zero, which no range holds, for an address that is not public.
func keyOf(addr netip.Addr) uint64 {
	if addr = addr.Unmap(); !addr.IsGlobalUnicast() || addr.IsPrivate() {
		return 0
	}
	return rawKey(addr)
}

func rawKey(addr netip.Addr) uint64 {
	bytes := addr.As16()
	if addr.Is4() {
		return uint64(binary.BigEndian.Uint32(bytes[12:]))
	}
	if key := binary.BigEndian.Uint64(bytes[:]); key >= firstIPv6 {
		return key
	}
	return 0
}

const firstIPv6 = 1 << 32

// hostBits are those of a key that are lost when its address is cut.
func hostBits(key uint64) uint64 {
	if key < firstIPv6 {
		return 1<<8 - 1
	}
	return 1<<16 - 1
}

func splitBit(key uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	return (key | hostBits(key)) * golden >> (64 - splitLog)
}

func (t *table) mayBeSplit(addr netip.Addr) bool {
	bit := splitBit(rawKey(addr))
	return t.split[bit/8]&(1<<(bit%8)) != 0
}

func (t *table) country(addr netip.Addr) string { return t.record(t.countries.find(keyOf(addr))).Name }

func (t *table) network(addr netip.Addr) Network { return t.record(t.networks.find(keyOf(addr))) }

func (t *table) record(offset uint32) Network {
	number, rest := cutVarint(t.records[offset:])
	size, rest := cutVarint(rest)
	return Network{uint32(number), rest[:size]}
}

func (r *ranges) find(key uint64) (record uint32) {
	count := len(r.index) / indexEntry
	next := sort.Search(count, func(i int) bool { return uint64At(r.index, i*indexEntry) > key })
	if next == 0 {
		return 0
	}
	end := len(r.blocks)
	if next < count {
		end = uint32At(r.index, next*indexEntry+8)
	}
	entry := (next - 1) * indexEntry
	start, block := uint64At(r.index, entry), r.blocks[uint32At(r.index, entry+8):end]
	var records [blockRanges]uint32
	for i := 0; start <= key; i++ {
		var n uint64
		if n, block = cutVarint(block); n < blockRanges {
			record = records[n]
		} else {
			record = uint32(n - blockRanges)
		}
		if records[i] = record; block == "" {
			break
		}
		n, block = cutVarint(block)
		start += r.step(n)
	}
	return record
}

func (r *ranges) step(n uint64) uint64 {
	if n < commonSteps {
		return uint64At(r.steps, 8*int(n))
	}
	n -= commonSteps
	return n >> 4 << (n & 15 * 4)
}

func uint32At(s string, at int) int    { return int(binary.LittleEndian.Uint32([]byte(s[at : at+4]))) }
func uint64At(s string, at int) uint64 { return binary.LittleEndian.Uint64([]byte(s[at : at+8])) }

// cutVarint is binary.Uvarint for a string that is known to start with one.
func cutVarint(s string) (value uint64, rest string) {
	for i := 0; ; i++ {
		if value |= uint64(s[i]&0x7f) << (7 * i); s[i] < 0x80 {
			return value, s[i+1:]
		}
	}
}
