package campaign

import (
	"reflect"
	"testing"

	"github.com/golang/snappy"
	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/problem"
)

const format1Outcomes = "\x02" + "\x16url: the cell is empty\x00" + "\x00\x01\x07\x01\x03abc"

func TestOutcomesOfFormat1StillRead(t *testing.T) {
	got, err := DecodeOutcomes(snappy.Encode(nil, []byte(format1Outcomes)))
	if err != nil || len(got) != 2 || got[0].ErrorText() != "url: the cell is empty" || !reflect.DeepEqual(got[1], Outcome{Links: []Made{{ID: 7, DomainID: 1, Code: "abc"}}}) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestOutcomesAreStoredWhole(t *testing.T) {
	outcome := rapid.Custom(func(t *rapid.T) (o Outcome) {
		o.Existing = rapid.Bool().Draw(t, "existing")
		for range rapid.IntRange(0, 2).Draw(t, "links") {
			o.Links = append(o.Links, Made{ID: rapid.Int64Min(0).Draw(t, "id"), DomainID: 1, Code: rapid.String().Draw(t, "code"), Found: rapid.Bool().Draw(t, "found")})
		}
		for range rapid.IntRange(0, 2).Draw(t, "errors") {
			o.Errors = append(o.Errors, problem.Field("code", "invalid_code:character", "must not contain {character:q}", rapid.String().Draw(t, "value")))
		}
		return o
	})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(outcome, 1, 5).Draw(t, "outcomes")
		if got, err := DecodeOutcomes(EncodeOutcomes(want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func FuzzDecodeOutcomes(f *testing.F) {
	f.Add([]byte(format1Outcomes + "\x01\x00\x01\x01\xa6\x03\x01a\x00\x01b\x01\x01c\x01d"))
	f.Fuzz(func(t *testing.T, stored []byte) {
		first, err := DecodeOutcomes(snappy.Encode(nil, stored))
		if err != nil {
			return
		}
		if again, err := DecodeOutcomes(EncodeOutcomes(first)); err != nil || !reflect.DeepEqual(again, first) {
			t.Fatalf("%+v came back as %+v, %v", first, again, err)
		}
	})
}
