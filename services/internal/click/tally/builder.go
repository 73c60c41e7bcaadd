package tally

import (
	"encoding/binary"
	"maps"
	"slices"
)

// Builder counts clicks into a Tally. Its zero value is ready to use.
type Builder struct {
	counts map[string]*Count
	key    []byte
}

// AddTime counts c in the bucket b.
func (b *Builder) AddTime(bucket Bucket, c Count) {
	b.key = binary.BigEndian.AppendUint32(append(b.key[:0], byte(Time)), uint32(bucket))
	b.add(c)
}

// Add counts c under a value of d, unless the value is empty.
func (b *Builder) Add(d Dimension, value string, c Count) {
	b.AddPlace(d, "", value, c)
}

// AddPlace counts c under a region or city, unless its name is empty.
func (b *Builder) AddPlace(d Dimension, country, name string, c Count) {
	if name != "" {
		b.key = append(append(append(b.key[:0], byte(d)), country...), name...)
		b.add(c)
	}
}

func (b *Builder) add(c Count) {
	if count := b.counts[string(b.key)]; count != nil {
		count.Add(c)
		return
	}
	if b.counts == nil {
		b.counts = map[string]*Count{}
	}
	b.counts[string(b.key)] = new(c)
}

// Tally returns what has been counted.
func (b *Builder) Tally() Tally {
	t := make(Tally, 0, 16*len(b.counts))
	for _, key := range slices.Sorted(maps.Keys(b.counts)) {
		b.key = append(b.key[:0], key...)
		t = t.with(entry{b.key, *b.counts[key]})
	}
	return t
}
