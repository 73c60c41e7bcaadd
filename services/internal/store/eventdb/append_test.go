package eventdb

import (
	"slices"
	"testing"

	"github.com/golang/snappy"
)

func FuzzDecode(f *testing.F) {
	seed, _ := snappy.Decode(nil, encode([]Item{{ID: 7, At: 1e12, Flags: 3, Note: "春", Was: "a"}, {ID: 2}}))
	f.Add(seed)
	f.Add(seed[:len(seed)-1])
	f.Fuzz(func(t *testing.T, data []byte) {
		items, err := decode(snappy.Encode(nil, data))
		if err != nil {
			return
		}
		if again, err := decode(encode(items)); err != nil || !slices.Equal(again, items) {
			t.Errorf("%+v came back as %+v, %v", items, again, err)
		}
	})
}
