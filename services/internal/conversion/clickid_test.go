package conversion

import (
	"bytes"
	"math"
	"regexp"
	"testing"

	"pgregory.net/rapid"
)

var testIDs = NewClickIDs(bytes.Repeat([]byte{1}, 32))

func TestAClickIDHoldsItsSourceAndCannotBeChanged(t *testing.T) {
	other, safe := NewClickIDs(make([]byte, 32)), regexp.MustCompile(`^[\w-]{59}$`)
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Int64Range(1, math.MaxInt64)
		source := Source{
			GroupID: id.Draw(t, "group"), LinkID: id.Draw(t, "link"), Variant: rapid.IntRange(0, math.MaxUint16).Draw(t, "variant"),
			Nonce: uint64(id.Draw(t, "nonce")), ClickedAt: rapid.Int64Range(0, 1<<48-1).Draw(t, "at"),
		}
		text := testIDs.Append([]byte("hl="), source)[3:]
		if got, err := testIDs.Open(string(text)); got != source || err != nil || !safe.Match(text) {
			t.Fatalf("%s holds %+v, %v", text, got, err)
		}
		if _, err := other.Open(string(text)); err == nil {
			t.Fatal("another installation takes it")
		}
		text[rapid.IntRange(0, len(text)-1).Draw(t, "place")] ^= rapid.ByteMin(1).Draw(t, "change")
		if _, err := testIDs.Open(string(text)); err == nil {
			t.Fatalf("the changed id %q is taken", text)
		}
	})
}

func FuzzOpen(f *testing.F) {
	f.Add(string(testIDs.Append(nil, Source{GroupID: 1, LinkID: 2, Nonce: 3, ClickedAt: 4})))
	f.Fuzz(func(t *testing.T, id string) {
		if source, err := testIDs.Open(id); err == nil && !bytes.Equal(testIDs.Append(nil, source), bytes.TrimSpace([]byte(id))) {
			t.Errorf("%q is a second spelling of %+v", id, source)
		}
	})
}
