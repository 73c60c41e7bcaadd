package redirect

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/hopline/hopline/services/internal/cache/changelog"
	"github.com/hopline/hopline/services/internal/link"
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

// wireOptions is the part of a link that most links leave empty.
type wireOptions struct {
	link.Settings
	Life    link.Life `json:"life,omitempty"`
	Blocked bool      `json:"blocked,omitempty"`
}

// encode returns the form in which Redis holds a link: five varints (the stamp,
// the group and the id), the URL with its length, and JSON for any options.
func encode(l *link.Link, stamp changelog.Stamp) []byte {
	options := wireOptions{l.Settings, l.Life, l.Blocked}
	options.URL, options.Title, options.Tags = "", "", nil
	rest, _ := json.Marshal(options) // holds nothing that can fail to encode
	data := make([]byte, 0, 32+len(l.URL)+len(rest))
	for _, n := range []int64{int64(stamp.Shard), stamp.Epoch, stamp.Position, l.GroupID, l.ID, int64(len(l.URL))} {
		data = binary.AppendUvarint(data, uint64(n))
	}
	data = append(data, l.URL...)
	if string(rest) != "{}" {
		data = append(data, rest...)
	}
	return data
}

var errDamagedEntry = errors.New("damaged cache entry")

// decode keeps no reference to its arguments.
func decode(key link.Key, data []byte) (*entry, error) {
	e := &entry{size: int32(entryOverhead + len(key.Code) + len(data))}
	var shard, length int64
	for _, field := range []*int64{&shard, &e.stamp.Epoch, &e.stamp.Position, &e.groupID, &e.linkID, &length} {
		n, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, errDamagedEntry
		}
		*field, data = int64(n), data[size:]
	}
	if length < 0 || length > int64(len(data)) {
		return nil, errDamagedEntry
	}
	// One allocation for both, so that a hit reads one run of memory.
	text := key.Code + string(data[:length])
	if length == 0 {
		text = string([]byte(key.Code))
	}
	e.key, e.url = link.Key{DomainID: key.DomainID, Code: text[:len(key.Code)]}, text[len(key.Code):]
	e.stamp.Shard, e.groupHash = int(shard), link.GroupHash(e.groupID)
	if rest := data[length:]; len(rest) > 0 {
		var options wireOptions
		if err := json.Unmarshal(rest, &options); err != nil {
			return nil, errDamagedEntry
		}
		e.options = &link.Link{Settings: options.Settings, Life: options.Life, Blocked: options.Blocked}
		e.size += optionsOverhead
	}
	return e, nil
}
