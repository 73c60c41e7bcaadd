package spool

import (
	"bytes"
	"math"
	"net/netip"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/hopline/hopline/pkg/clickv1"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
)

func TestClicksAreEncodedAsTheGeneratedTypeWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SliceOfN(rapid.Byte(), 0, 300)
		place := rapid.SliceOfN(rapid.Byte(), 2, click.MaxPlace)
		ip := rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "ip")[:rapid.SampledFrom([]int{0, 4, 16}).Draw(t, "ip length")]
		want := &clickv1.Click{
			At: rapid.Int64Min(1).Draw(t, "at"), GroupId: rapid.Int64().Draw(t, "group"),
			LinkId: rapid.Int64().Draw(t, "link"), DomainId: rapid.Int64().Draw(t, "domain"),
			Code: header.Draw(t, "code"), Outcome: clickv1.Outcome(rapid.Byte().Draw(t, "outcome")),
			Rule: rapid.Uint32Max(500).Draw(t, "rule"), Variant: rapid.Uint32Max(500).Draw(t, "variant"),
			Head: rapid.Bool().Draw(t, "head"), Prefetch: rapid.Bool().Draw(t, "prefetch"), Ip: ip,
			UserAgent: header.Draw(t, "agent"), Referrer: header.Draw(t, "referrer"),
			Country:   rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "country"),
			Pseudonym: rapid.Uint64().Draw(t, "pseudonym"), PlaceCountry: place.Draw(t, "place")[:2], PlaceRegion: place.Draw(t, "region"), PlaceCity: place.Draw(t, "city"),
			Traits: rapid.Uint32Max(math.MaxUint16).Draw(t, "traits"), Nonce: rapid.Uint64().Draw(t, "nonce"),
			PlaceAs: rapid.Uint32().Draw(t, "system"), PlaceNetwork: place.Draw(t, "network"),
		}
		address, _ := netip.AddrFromSlice(ip)
		got := AppendClick(nil, &click.Click{
			At: want.At, GroupID: want.GroupId, LinkID: want.LinkId, DomainID: want.DomainId, Code: string(want.Code),
			Outcome: click.Outcome(want.Outcome), Rule: int(want.Rule), Variant: int(want.Variant), Head: want.Head,
			Prefetch: want.Prefetch, IP: address, UserAgent: want.UserAgent, Referrer: want.Referrer, Country: want.Country,
			Pseudonym: want.Pseudonym, Place: geo.Place{
				Country: string(want.PlaceCountry), Region: string(want.PlaceRegion), City: string(want.PlaceCity),
				Network: geo.Network{Number: want.PlaceAs, Name: string(want.PlaceNetwork)},
			},
			Traits: click.Traits(want.Traits), Nonce: want.Nonce,
		})
		if marshalled, err := proto.Marshal(want); err != nil || !bytes.Equal(got, marshalled) {
			t.Fatalf("got %x, want %x (%v)", got, marshalled, err)
		}
	})
}

func TestTheSchemaNamesEveryOutcome(t *testing.T) {
	for number := range int32(math.MaxUint8) {
		name := click.Outcome(number).String()
		if got := clickv1.Outcome(number).String(); name != "unknown" && got != "OUTCOME_"+strings.ToUpper(name) {
			t.Errorf("outcome %d is %s, but %s in click.proto", number, name, got)
		}
	}
}

func TestTheLargestClickIsCutToFitAFrame(t *testing.T) {
	long := bytes.Repeat([]byte("x"), 100_000)
	frame := putFrame(make([]byte, maxFrame), 0, 0, &click.Click{
		At: -1, GroupID: -1, LinkID: -1, DomainID: -1, Code: string(long), Outcome: 255, Rule: -1, Variant: -1,
		Head: true, Prefetch: true, IP: netip.IPv6Loopback(), UserAgent: long, Referrer: long, Country: long,
		Traits: math.MaxUint16, Nonce: 1, Pseudonym: 1, Place: geo.Place{
			Country: string(long), Region: string(long), City: string(long), Network: geo.Network{Number: math.MaxUint32, Name: string(long)},
		},
	})
	_, encoded := parseFrame(frame, 0)
	var got clickv1.Click
	if err := proto.Unmarshal(encoded, &got); err != nil {
		t.Fatal(err)
	}
	if len(got.Code) != 512 || len(got.UserAgent) != 1024 || len(got.Referrer) != 2048 || len(got.Country) != 8 {
		t.Errorf("kept %d, %d, %d and %d bytes", len(got.Code), len(got.UserAgent), len(got.Referrer), len(got.Country))
	}
}
