package geo

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// maxTableSize is the most that the built-in table may add to the program.
	maxTableSize = 6_000_000
	// A network of fewer than largeNetwork ranges has a short name: names are a
	// third of the table, and most are of networks that few people are in.
	largeNetwork = 20
	shortName    = 40
)

// A span is the keys from first through last, and their record.
type span struct {
	first, last uint64
	record      Network
}

// An edge is where a range starts.
type edge struct {
	key    uint64
	record Network
}

// Pack makes a built-in table from files of countries and of networks. Each is an
// MMDB file or a CSV file, and may be gzipped.
func Pack(date time.Time, paths []string) ([]byte, error) {
	var countries, networks []span
	for _, path := range paths {
		err := readRanges(path, func(first, last uint64, p Place) {
			if p.Country != "" {
				countries = append(countries, span{first, last, Network{Name: p.Country}})
			}
			// Networks are routed in whole /24s and /48s, so a cut address must be
			// enough: each goes to the range that holds its start.
			if p.Network.Number != 0 {
				networks = append(networks, span{(first + hostBits(first)) &^ hostBits(first), last | hostBits(last), p.Network})
			}
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(countries) == 0 || len(networks) == 0 {
		return nil, errors.New("the files must give both countries and networks")
	}
	shortenNames(networks)
	data := packTable(date, edgesOf(countries), edgesOf(networks))
	if len(data) > maxTableSize {
		return nil, fmt.Errorf("the table would have %d bytes, and the limit is %d", len(data), maxTableSize)
	}
	return data, nil
}

func shortenNames(networks []span) {
	legalForm := regexp.MustCompile(`(?i)([ ,.-]+(llc|ltda?|limited|inc|incorporated|corp|corporation|company|co|gmbh|kg|ag|` +
		`s\.?[al]|s\.?r\.?[lo]|b\.?v|sp\. z o\.? ?o|pvt|private|pt[ey]|me|epp|eireli|&)\.?)+$`)
	sizes := map[uint32]int{}
	for _, s := range networks {
		sizes[s.record.Number]++
	}
	for i := range networks {
		n := &networks[i].record
		if sizes[n.Number] >= largeNetwork {
			continue
		}
		if n.Name = legalForm.ReplaceAllString(n.Name, ""); len(n.Name) > shortName {
			n.Name = strings.TrimRight(strings.ToValidUTF8(n.Name[:shortName-len("…")], ""), " ,") + "…"
		}
	}
}

// edgesOf joins neighbours and marks gaps. Of spans that overlap, the first keeps its keys.
func edgesOf(spans []span) (edges []edge) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	add := func(e edge) {
		if len(edges) == 0 || edges[len(edges)-1].record != e.record {
			edges = append(edges, e)
		}
	}
	next := uint64(1)
	for _, s := range spans {
		if s.first = max(s.first, next); s.first > s.last {
			continue
		}
		if s.first > next {
			add(edge{key: next})
		}
		add(edge{s.first, s.record})
		next = min(s.last, math.MaxUint64-1) + 1
	}
	add(edge{key: next})
	return edges
}

func packTable(date time.Time, countries, networks []edge) (data []byte) {
	records, offsets := packRecords(slices.Concat(countries, networks))
	split := make([]byte, 1<<splitLog/8)
	for _, e := range countries {
		if bit := splitBit(e.key); e.key&hostBits(e.key) != 0 {
			split[bit/8] |= 1 << (bit % 8)
		}
	}
	t := table{date.Format(time.DateOnly), records, string(split), packRanges(countries, offsets), packRanges(networks, offsets)}
	for _, field := range t.fields() {
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(*field))), *field...)
	}
	return data
}

// packRecords gives the shortest offsets to the records that are used most for their size.
func packRecords(edges []edge) (string, map[Network]uint64) {
	uses := map[Network]int{}
	for _, e := range edges {
		uses[e.record]++
	}
	delete(uses, Network{})
	order := slices.SortedFunc(maps.Keys(uses), func(a, b Network) int {
		return cmp.Or(cmp.Compare(uses[b]*(len(a.Name)+3), uses[a]*(len(b.Name)+3)), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Name, b.Name))
	})
	var records []byte
	offsets := map[Network]uint64{}
	for _, n := range slices.Insert(order, 0, Network{}) {
		offsets[n] = uint64(len(records))
		records = append(binary.AppendUvarint(binary.AppendUvarint(records, uint64(n.Number)), uint64(len(n.Name))), n.Name...)
	}
	return string(records), offsets
}

func packRanges(edges []edge, offsets map[Network]uint64) ranges {
	var index, blocks, steps []byte
	common := commonestSteps(edges)
	for _, step := range common {
		steps = binary.LittleEndian.AppendUint64(steps, step)
	}
	var block []edge
	for i, e := range edges {
		step := e.key - edges[max(0, i-1)].key
		nibbles := bits.TrailingZeros64(step) / 4
		switch place := slices.Index(common, step); {
		case i == 0 || len(block) == blockRanges || bits.Len64(step)-4*nibbles >= 60:
			index, block = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(index, e.key), uint32(len(blocks))), block[:0]
		case place >= 0:
			blocks = append(blocks, byte(place))
		default:
			blocks = binary.AppendUvarint(blocks, commonSteps+(step>>(4*nibbles)<<4|uint64(nibbles)))
		}
		record := blockRanges + offsets[e.record]
		if place := slices.IndexFunc(block, func(earlier edge) bool { return earlier.record == e.record }); place >= 0 {
			record = uint64(place)
		}
		blocks, block = binary.AppendUvarint(blocks, record), append(block, e)
	}
	return ranges{string(index), string(blocks), string(steps)}
}

func commonestSteps(edges []edge) []uint64 {
	uses := map[uint64]int{}
	for i, e := range edges[1:] {
		uses[e.key-edges[i].key]++
	}
	steps := slices.SortedFunc(maps.Keys(uses), func(a, b uint64) int { return cmp.Or(cmp.Compare(uses[b], uses[a]), cmp.Compare(a, b)) })
	return steps[:min(len(steps), commonSteps)]
}
