package redirect

// runIndex leads from the hash of a key to the places where its record may be.
// It has a fixed size, and two buckets of one cache line for each key. It may
// lose a key, which is then looked up the ordinary way.
type runIndex [][8]slot

// slot is part of a hash, a run's number from 1, and an offset in its records. Zero is free.
type slot uint64

const (
	offsetBits = 22
	numberBits = 22
	maxOffset  = 1 << offsetBits
	tagShift   = offsetBits + numberBits
	// bucketBytes is the size of a bucket.
	bucketBytes = 64
)

func newSlot(hash uint64, number, offset int) slot {
	return tagOf(hash)<<tagShift | slot(number+1)<<offsetBits | slot(offset)
}

// tagOf mixes the hash, all of whose bits also choose the buckets.
func tagOf(hash uint64) slot { return slot(hash*0x9e3779b97f4a7c15) >> tagShift }

func (s slot) number() int { return int(s>>offsetBits)%(1<<numberBits) - 1 }
func (s slot) offset() int { return int(s % maxOffset) }

func (x runIndex) buckets(hash uint64) (a, b *[8]slot) {
	n := uint64(len(x))
	return &x[(hash>>32)*n>>32], &x[uint64(uint32(hash))*n>>32]
}

// add takes the first free place of either bucket, which keeps them about equally full.
func (x runIndex) add(hash uint64, s slot) { x.replace(hash, 0, s) }

func (x runIndex) remove(hash uint64, s slot) { x.replace(hash, s, 0) }

func (x runIndex) replace(hash uint64, old, s slot) {
	a, b := x.buckets(hash)
	for i := range a {
		if a[i] == old {
			a[i] = s
			return
		}
		if b[i] == old {
			b[i] = s
			return
		}
	}
}

// each calls try with the slots that may be a hash's, until it returns true.
func (x runIndex) each(hash uint64, try func(slot) bool) {
	a, b := x.buckets(hash)
	tag := tagOf(hash)
	for i := range a {
		for _, s := range [...]slot{a[i], b[i]} {
			if s>>tagShift == tag && s != 0 && try(s) {
				return
			}
		}
	}
}
