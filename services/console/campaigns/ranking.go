package campaigns

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/money"
)

const (
	// heldValues is how many different values a ranking adds up as they come.
	heldValues = 20_000
	// The rows of further values wait on disk, in parts that are added up one at
	// a time. A part is written a page at a time.
	rankingParts = 128
	rankingPage  = 16 << 10
	// maxValueBytes cuts a value short.
	maxValueBytes = 300
)

// ranking adds up tallies by value, whatever its case, and finds the top ones.
// It is exact, and a column of five million phone numbers takes it a few
// megabytes of memory.
type ranking struct {
	dir    string
	places map[string]int // in items, by value in lower case
	items  []Result
	key    []byte

	seed  maphash.Seed
	file  *sheet.TempFile
	size  int64
	parts [rankingParts]rankingPart
}

// rankingPart holds all the waiting rows of some values.
type rankingPart struct {
	pages []span
	tail  []byte
}

// span is a stretch of a file.
type span struct{ start, size int64 }

func newRanking(tempDir string) *ranking {
	return &ranking{dir: tempDir, places: map[string]int{}, seed: maphash.MakeSeed()}
}

func (r *ranking) close() {
	if r.file != nil {
		r.file.Close()
	}
}

func (r *ranking) add(value string, t Tally) error {
	value = clipped(value)
	if r.addHeld(value, t, len(r.items) < heldValues) {
		return nil
	}
	part := &r.parts[maphash.Bytes(r.seed, r.key)%rankingParts]
	part.tail = appendText(part.tail, value)
	for _, n := range t.counts() {
		part.tail = binary.AppendUvarint(part.tail, uint64(*n))
	}
	part.tail = binary.AppendUvarint(part.tail, uint64(len(t.Revenue)))
	for _, sum := range t.Revenue {
		part.tail = binary.AppendUvarint(appendText(part.tail, sum.Currency), uint64(sum.Minor))
	}
	if len(part.tail) < rankingPage {
		return nil
	}
	return r.flush(part)
}

func appendText(page []byte, text string) []byte {
	return append(binary.AppendUvarint(page, uint64(len(text))), text...)
}

// addHeld reports false if the value is new and there is no room. It leaves the value's key in r.key.
func (r *ranking) addHeld(value string, t Tally, room bool) bool {
	r.key = r.key[:0]
	for _, letter := range value {
		r.key = utf8.AppendRune(r.key, unicode.ToLower(letter))
	}
	if i, known := r.places[string(r.key)]; known {
		r.items[i].add(t)
		return true
	}
	if !room {
		return false
	}
	// A cell shares its memory with a whole chunk, so it is not kept.
	key := string(r.key)
	item := Result{Value: key}
	if item.add(t); key != value {
		item.Value = strings.Clone(value)
	}
	r.places[key], r.items = len(r.items), append(r.items, item)
	return true
}

var clipSums = crc64.MakeTable(crc64.ISO)

// clipped ends a long value with a sum of the whole, which keeps it apart from
// others that begin alike.
func clipped(value string) string {
	if len(value) <= maxValueBytes {
		return value
	}
	return fmt.Sprintf("%s… %016x", strings.ToValidUTF8(value[:maxValueBytes], ""), crc64.Checksum([]byte(strings.ToLower(value)), clipSums))
}

func (r *ranking) flush(part *rankingPart) (err error) {
	if r.file == nil {
		if r.file, err = sheet.NewTempFile(r.dir); err != nil {
			return err
		}
	}
	if _, err := r.file.Write(part.tail); err != nil {
		return fmt.Errorf("set results aside: %w", err)
	}
	page := span{r.size, int64(len(part.tail))}
	r.size, part.pages, part.tail = r.size+page.size, append(part.pages, page), part.tail[:0]
	return nil
}

// top returns at most limit values, best first, and then one result for all the
// others, if there are any. It uses the ranking up.
func (r *ranking) top(limit int) ([]Result, error) {
	best := leaders{limit: limit}
	best.offer(r.items)
	for i := range r.parts {
		if err := r.load(&r.parts[i]); err != nil {
			return nil, err
		}
		best.offer(r.items)
	}
	return best.all(), nil
}

// load replaces the held values by those of a part.
func (r *ranking) load(part *rankingPart) error {
	clear(r.places)
	r.items = r.items[:0]
	var data []byte
	for _, page := range part.pages {
		data = slices.Grow(data[:0], int(page.size))[:page.size]
		if _, err := r.file.ReadAt(data, page.start); err != nil {
			return fmt.Errorf("read results that were set aside: %w", err)
		}
		r.addPage(data)
	}
	r.addPage(part.tail)
	return nil
}

func (r *ranking) addPage(page []byte) {
	text, at := string(page), 0
	number := func() int64 {
		n, size := binary.Uvarint(page[at:])
		at += size
		return int64(n)
	}
	word := func() string {
		length := int(number())
		at += length
		return text[at-length : at]
	}
	var t Tally
	for at < len(page) {
		value := word()
		for _, n := range t.counts() {
			*n = number()
		}
		t.Revenue = t.Revenue[:0]
		for range number() {
			t.Revenue = append(t.Revenue, money.Amount{Currency: strings.Clone(word()), Minor: number()})
		}
		r.addHeld(value, t, true)
	}
}

// leaders keeps the best of the results that it is offered, and a sum of the rest.
type leaders struct {
	limit int
	items []Result
	rest  Result
}

func (l *leaders) offer(results []Result) {
	full := len(l.items) == l.limit
	for _, result := range results {
		if full && byRank(result, l.items[l.limit-1]) > 0 {
			l.fold(result)
		} else {
			l.items = append(l.items, result)
		}
	}
	slices.SortFunc(l.items, byRank)
	kept := min(len(l.items), l.limit)
	for _, result := range l.items[kept:] {
		l.fold(result)
	}
	l.items = l.items[:kept]
}

func (l *leaders) fold(result Result) {
	l.rest.Value = otherValue
	l.rest.OtherValues += max(result.OtherValues, 1)
	l.rest.add(result.Tally)
}

func (l *leaders) all() []Result {
	if l.rest.OtherValues == 0 {
		return l.items
	}
	return append(l.items, l.rest)
}

// byRank puts first the values of which most recipients clicked. A rate would put
// first every value that has one recipient.
func byRank(a, b Result) int {
	if order := cmp.Or(cmp.Compare(b.Clicked, a.Clicked), cmp.Compare(b.Recipients, a.Recipients), cmp.Compare(b.Clicks, a.Clicks)); order != 0 {
		return order
	}
	return strings.Compare(a.Value, b.Value)
}
