package redirect

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"reflect"
	"sync/atomic"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

// entry is what a redirect needs of a link. Only its atomic fields ever change.
type entry struct {
	key       link.Key
	url       string
	stamp     changelog.Stamp
	groupHash uint64
	groupID   int64
	linkID    int64
	// options is nil for a plain link: one that sends everyone to url with a 302.
	options *link.Link
	size    int32

	// usedUp is set once the shard has said so. Only an edit can bring uses
	// back, and an edit replaces the entry.
	usedUp atomic.Bool
	heat   heat
}

// entryOverhead is about what an entry and its place in a map take, and
// optionsOverhead what its options do beyond their text.
const (
	entryOverhead   = 176
	optionsOverhead = 512
)

// options is the part of a link that a redirect needs and most links leave empty.
type options struct {
	link.Settings
	Life    link.Life `json:"life,omitempty"`
	Blocked bool      `json:"blocked,omitempty"`
}

// newEntry keeps what a redirect needs of l, and no reference to key.
func newEntry(key link.Key, l *link.Link, stamp changelog.Stamp) *entry {
	o := options{l.Settings, l.Life, l.Blocked}
	o.URL, o.Title, o.Tags, o.ExternalID, o.Metadata = "", "", nil, "", ""
	e := plainEntry(key, l.URL, l.GroupID, l.ID, stamp)
	e.setOptions(&o)
	return e
}

func plainEntry[T string | []byte](key link.Key, url T, groupID, linkID int64, stamp changelog.Stamp) *entry {
	// One allocation for both, so that a hit reads one run of memory.
	text := httpserver.Borrow(append(append(make([]byte, 0, len(key.Code)+len(url)), key.Code...), url...))
	return &entry{
		key: link.Key{DomainID: key.DomainID, Code: text[:len(key.Code)]}, url: text[len(key.Code):],
		stamp: stamp, groupHash: link.GroupHash(groupID), groupID: groupID, linkID: linkID,
		size: int32(entryOverhead + len(text)),
	}
}

func (e *entry) setOptions(o *options) {
	if value := reflect.ValueOf(o).Elem(); !value.IsZero() {
		e.options = &link.Link{Settings: o.Settings, Life: o.Life, Blocked: o.Blocked}
		e.size += int32(optionsOverhead + referenced(value))
	}
}

// referenced returns about how many bytes v points to. It goes by reflection, so
// that a new option needs no line here.
func referenced(v reflect.Value) (bytes int) {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Slice:
		for i := range v.Len() {
			bytes += int(v.Type().Elem().Size()) + referenced(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			bytes += referenced(v.Field(i))
		}
	}
	return bytes
}

// encode returns the form in which Redis holds an entry: five varints (the stamp,
// the group and the id), the URL with its length, and JSON for any options.
func (e *entry) encode() []byte {
	data := make([]byte, 0, 40+len(e.url))
	for _, n := range []int64{int64(e.stamp.Shard), e.stamp.Epoch, e.stamp.Position, e.groupID, e.linkID, int64(len(e.url))} {
		data = binary.AppendUvarint(data, uint64(n))
	}
	data = append(data, e.url...)
	if e.options == nil {
		return data
	}
	rest, _ := json.Marshal(options{e.options.Settings, e.options.Life, e.options.Blocked}) // holds nothing that can fail to encode
	return append(data, rest...)
}

var errDamagedEntry = errors.New("damaged cache entry")

// decode keeps no reference to its arguments.
func decode(key link.Key, data []byte) (*entry, error) {
	var stamp changelog.Stamp
	var shard, groupID, linkID, length int64
	for _, field := range []*int64{&shard, &stamp.Epoch, &stamp.Position, &groupID, &linkID, &length} {
		n, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, errDamagedEntry
		}
		*field, data = int64(n), data[size:]
	}
	if length < 0 || length > int64(len(data)) {
		return nil, errDamagedEntry
	}
	stamp.Shard = int(shard)
	e := plainEntry(key, data[:length], groupID, linkID, stamp)
	if rest := data[length:]; len(rest) > 0 {
		var o options
		if err := json.Unmarshal(rest, &o); err != nil {
			return nil, errDamagedEntry
		}
		e.setOptions(&o)
	}
	return e, nil
}
