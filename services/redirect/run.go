package redirect

import (
	"bytes"
	"encoding/binary"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/store/linkdb"
)

// maxBases leaves room for each named link of a campaign, and its variants.
const maxBases = 32

// run holds the links of a link.Run as what they share, and a few bytes each in
// an array that the collector does not scan. Once built, only its heat changes.
type run struct {
	link.Run
	stamp changelog.Stamp
	// hash and allHash are the subjects in the edit log that void it.
	hash, allHash uint64

	bases [][]byte
	kinds []kind
	// A record is three varints (the id within the run, the kind above the base,
	// and the length of the code), the code, and a delta after its length.
	records     []byte
	links, size int
	// cut is set if the later links were left out for lack of room.
	cut bool

	heat heat
}

// kind is what links have in common apart from their URLs.
type kind struct {
	domainID    int64
	options     *link.Link
	optionsSize int32
}

// record is one link of a run, and points into it.
type record struct {
	key         link.Key
	id          int64
	kind        *kind
	base, delta []byte
}

// at returns the record at an offset, and the offset of the next.
func (r *run) at(offset int) (rec record, next int) {
	data := r.records[offset:]
	id, shared, length := takeNumber(&data), takeNumber(&data), takeNumber(&data)
	rec.id, rec.kind, rec.base = r.First()+int64(id), &r.kinds[shared/maxBases], r.bases[shared%maxBases]
	rec.key, data = link.Key{DomainID: rec.kind.domainID, Code: httpserver.Borrow(data[:length])}, data[length:]
	length = takeNumber(&data)
	rec.delta = data[:length]
	return rec, len(r.records) - len(data) + length
}

// each calls visit with the hash of each link's key, and its record's offset.
func (r *run) each(visit func(hash uint64, offset int)) {
	for offset := 0; offset < len(r.records); {
		rec, next := r.at(offset)
		visit(rec.key.Hash(), offset)
		offset = next
	}
}

// entry returns a link as the rest of the node knows it, with no reference to the records.
func (r *run) entry(rec *record, stamp changelog.Stamp) *entry {
	var room [256]byte
	e := plainEntry(rec.key, appendURL(room[:0], rec.base, rec.delta), r.GroupID, rec.id, stamp)
	e.options, e.size = rec.kind.options, e.size+rec.kind.optionsSize
	return e
}

// runBuilder makes a run from its rows.
type runBuilder struct {
	*run
	byRest    map[linkdb.Rest]int // places in kinds
	byOptions map[string]int      // the same, since titles, tags and own ids make no new kind
	delta     []byte
	room      int
}

// newRunBuilder returns a builder that takes no more links once they fill room bytes.
func newRunBuilder(name link.Run, stamp changelog.Stamp, room int) *runBuilder {
	r := &run{Run: name, stamp: stamp, hash: name.Hash(), allHash: link.AllRuns(name.GroupID).Hash()}
	r.records = make([]byte, 0, link.RunLength*leastLinkBytes)
	return &runBuilder{run: r, byRest: map[linkdb.Rest]int{}, byOptions: map[string]int{}, room: min(room, maxOffset)}
}

func (b *runBuilder) add(row *linkdb.RunRow) error {
	if b.cut = b.size+len(b.records) >= b.room; b.cut {
		return nil
	}
	kind, err := b.kindOf(row.Rest)
	if err != nil {
		return err
	}
	base := b.spell(row.URL)
	for _, n := range [...]int{int(row.ID - b.First()), kind*maxBases + base, len(row.Code)} {
		b.records = binary.AppendUvarint(b.records, uint64(n))
	}
	b.records = append(binary.AppendUvarint(append(b.records, row.Code...), uint64(len(b.delta))), b.delta...)
	b.links++
	return nil
}

// spell sets b.delta and returns its base. A URL that is like no base becomes one.
func (b *runBuilder) spell(url []byte) (base int) {
	longest := -1
	for i := range b.bases {
		if n := commonPrefix(b.bases[i], url); n > longest {
			base, longest = i, n
		}
	}
	if longest >= 0 {
		b.delta = appendDelta(b.delta[:0], b.bases[base], url)
		if len(b.delta) <= len(url)/3 || len(b.bases) == maxBases {
			return base
		}
	}
	b.bases, b.delta, b.size = append(b.bases, bytes.Clone(url)), b.delta[:0], b.size+len(url)
	return len(b.bases) - 1
}

func (b *runBuilder) kindOf(rest linkdb.Rest) (int, error) {
	if i, ok := b.byRest[rest]; ok {
		return i, nil
	}
	settings, err := rest.Settings()
	if err != nil {
		return 0, err
	}
	// An entry with nothing of its own says which settings a redirect needs.
	model := newEntry(link.Key{}, &link.Link{Settings: settings}, changelog.Stamp{})
	name := string(binary.AppendVarint(model.encode(), rest.DomainID))
	i, ok := b.byOptions[name]
	if !ok {
		i, b.byOptions[name] = len(b.kinds), len(b.kinds)
		b.kinds = append(b.kinds, kind{rest.DomainID, model.options, model.size - entryOverhead})
		b.size += int(model.size)
	}
	b.byRest[rest] = i
	return i, nil
}

func (b *runBuilder) finish() *run {
	b.records = bytes.Clone(b.records)
	b.size = max(b.size+cap(b.records), b.links*leastLinkBytes)
	return b.run
}
