package delivery

import (
	"bytes"
	"math"
	"net/netip"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/pkg/clickbatch"
	"github.com/hopline/hopline/pkg/clickv1"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/spool"
)

// maxRemasked keeps a batch within its limit when each click gains a place.
const maxRemasked = 2000

// encoder makes the message that clickbatch.Encode would, from clicks that
// the spool has already encoded.
type encoder struct {
	installation  string
	masker        *click.Masker // may be nil
	plain, packed []byte
}

// encode returns how much of the run it took, and a slice of its own, because a
// write to Kafka that was given up may still be reading the last one.
func (e *encoder) encode(run spool.Run) (spool.Run, []byte) {
	clicks := run.Clicks
	// The first release, or a looser setting, kept more of an address than may be sent.
	if run.Left && e.masker != nil {
		run = run.Cut(maxRemasked)
		clicks = e.mask(run)
	}
	b := protowire.AppendBytes(protowire.AppendTag(e.plain[:0], 1, protowire.BytesType), run.Segment[:])
	b = protowire.AppendVarint(protowire.AppendTag(b, 2, protowire.VarintType), run.First)
	for _, encoded := range clicks {
		b = protowire.AppendBytes(protowire.AppendTag(b, 3, protowire.BytesType), encoded)
	}
	e.plain = protowire.AppendString(protowire.AppendTag(b, 4, protowire.BytesType), e.installation)
	e.packed = snappy.Encode(e.packed[:cap(e.packed)], e.plain)
	return run, bytes.Clone(e.packed)
}

func (e *encoder) mask(run spool.Run) (clicks [][]byte) {
	for _, c := range parseRun(run).Clicks {
		e.masker.Mask(&c)
		clicks = append(clicks, spool.AppendClick(nil, &c))
	}
	return clicks
}

// parseRun returns a batch that shares no memory with the run.
func parseRun(run spool.Run) click.Batch {
	batch := click.Batch{Segment: run.Segment, First: run.First, Clicks: make([]click.Click, len(run.Clicks))}
	for i, encoded := range run.Clicks {
		var wire clickv1.Click
		_ = proto.Unmarshal(encoded, &wire) // the spool wrote it, and has checked its sum
		batch.Clicks[i] = toClick(&wire)
	}
	return batch
}

func decode(message []byte) (installation string, _ click.Batch, _ error) {
	wire, err := clickbatch.Decode(message)
	if err != nil {
		return "", click.Batch{}, err
	}
	batch := click.Batch{
		Segment: [16]byte(wire.GetSegment()),
		First:   wire.GetFirst(),
		Clicks:  make([]click.Click, len(wire.GetClicks())),
	}
	for i, c := range wire.GetClicks() {
		batch.Clicks[i] = toClick(c)
	}
	return wire.GetInstallation(), batch, nil
}

// toClick applies the limits again, since anyone may have written to the topic.
func toClick(c *clickv1.Click) click.Click {
	ip, _ := netip.AddrFromSlice(c.GetIp())
	return click.Click{
		At:        c.GetAt(),
		GroupID:   c.GetGroupId(),
		LinkID:    c.GetLinkId(),
		DomainID:  c.GetDomainId(),
		Code:      string(cut(c.GetCode(), click.MaxCode)),
		Outcome:   click.Outcome(min(uint32(c.GetOutcome()), math.MaxUint8)),
		Rule:      int(min(c.GetRule(), math.MaxInt16)),
		Variant:   int(min(c.GetVariant(), math.MaxInt16)),
		Head:      c.GetHead(),
		Prefetch:  c.GetPrefetch(),
		IP:        ip,
		UserAgent: cut(c.GetUserAgent(), click.MaxUserAgent),
		Referrer:  cut(c.GetReferrer(), click.MaxReferrer),
		Country:   cut(c.GetCountry(), click.MaxCountry),
		Traits:    click.Traits(c.GetTraits() & math.MaxInt16),
		Nonce:     c.GetNonce(),
		Pseudonym: c.GetPseudonym(),
		Place: geo.Place{
			Country: geo.Country(c.GetPlaceCountry()),
			Region:  string(cut(c.GetPlaceRegion(), click.MaxPlace)),
			City:    string(cut(c.GetPlaceCity(), click.MaxPlace)),
			Network: geo.Network{Number: c.GetPlaceAs(), Name: string(cut(c.GetPlaceNetwork(), click.MaxPlace))},
		},
	}
}

func cut(b []byte, limit int) []byte { return b[:min(len(b), limit)] }
