package spool

import (
	"encoding/binary"
	"hash/crc32"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hopline/hopline/services/internal/click"
)

// A file is a sequence of frames, then zeros. A frame is, in little-endian:
//
//	checksum  4 bytes, CRC-32C of the segment id and the rest of the frame
//	length    2 bytes, of the click
//	index     8 bytes
//	click     a hopline.click.v1.Click
//
// Each frame carries its index, so that damage to one cannot renumber those
// after it. The segment id in the checksum keeps a reader that is searching
// for the next frame from accepting one that a visitor put in a header.
const (
	frameHeader = 14
	maxFrame    = 4096
	maxIndex    = 1 << 48
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksumSeed is the state from which a segment's checksums start.
func checksumSeed(segment [16]byte) uint32 {
	return crc32.Checksum(segment[:], castagnoli)
}

// putFrame encodes c into buf, which must hold maxFrame bytes.
func putFrame(buf []byte, seed uint32, index uint64, c *click.Click) []byte {
	frame := AppendClick(buf[:frameHeader], c)
	binary.LittleEndian.PutUint16(frame[4:], uint16(len(frame)-frameHeader))
	binary.LittleEndian.PutUint64(frame[6:], index)
	binary.LittleEndian.PutUint32(frame, crc32.Update(seed, castagnoli, frame[4:]))
	return frame
}

// parseFrame returns the click in the frame at the start of b, or nil if no
// whole frame is there.
func parseFrame(b []byte, seed uint32) (index uint64, encoded []byte) {
	if len(b) < frameHeader {
		return 0, nil
	}
	end := frameHeader + int(binary.LittleEndian.Uint16(b[4:]))
	index = binary.LittleEndian.Uint64(b[6:])
	if end == frameHeader || end > min(len(b), maxFrame) || index >= maxIndex {
		return 0, nil
	}
	if crc32.Update(seed, castagnoli, b[4:end]) != binary.LittleEndian.Uint32(b) {
		return 0, nil
	}
	return index, b[frameHeader:end]
}

// AppendClick writes what proto.Marshal would for idl/click.proto, without
// building a message first. The time is always written, so no click is empty.
func AppendClick(b []byte, c *click.Click) []byte {
	b = protowire.AppendVarint(protowire.AppendTag(b, 1, protowire.VarintType), uint64(c.At))
	b = appendNumber(b, 2, uint64(c.GroupID))
	b = appendNumber(b, 3, uint64(c.LinkID))
	b = appendNumber(b, 4, uint64(c.DomainID))
	b = appendBytes(b, 5, c.Code, click.MaxCode)
	b = appendNumber(b, 6, uint64(c.Outcome))
	b = appendNumber(b, 7, uint64(uint32(c.Rule)))
	b = appendNumber(b, 8, uint64(uint32(c.Variant)))
	b = appendNumber(b, 9, protowire.EncodeBool(c.Head))
	b = appendNumber(b, 10, protowire.EncodeBool(c.Prefetch))
	if c.IP.IsValid() {
		ip := c.IP.As16()
		b = appendBytes(b, 11, ip[len(ip)-c.IP.BitLen()/8:], len(ip))
	}
	b = appendBytes(b, 12, c.UserAgent, click.MaxUserAgent)
	b = appendBytes(b, 13, c.Referrer, click.MaxReferrer)
	b = appendBytes(b, 14, c.Country, click.MaxCountry)
	b = appendFixed(b, 15, c.Pseudonym)
	b = appendBytes(b, 16, c.Place.Country, click.MaxCountry)
	b = appendBytes(b, 17, c.Place.Region, click.MaxPlace)
	b = appendBytes(b, 18, c.Place.City, click.MaxPlace)
	b = appendNumber(b, 19, uint64(c.Traits))
	b = appendFixed(b, 20, c.Nonce)
	b = appendNumber(b, 21, uint64(c.Place.Network.Number))
	return appendBytes(b, 22, c.Place.Network.Name, click.MaxPlace)
}

func appendFixed(b []byte, field protowire.Number, value uint64) []byte {
	if value == 0 {
		return b
	}
	return protowire.AppendFixed64(protowire.AppendTag(b, field, protowire.Fixed64Type), value)
}

func appendNumber(b []byte, field protowire.Number, value uint64) []byte {
	if value == 0 {
		return b
	}
	return protowire.AppendVarint(protowire.AppendTag(b, field, protowire.VarintType), value)
}

func appendBytes[T string | []byte](b []byte, field protowire.Number, value T, limit int) []byte {
	if len(value) == 0 {
		return b
	}
	value = value[:min(len(value), limit)]
	b = protowire.AppendVarint(protowire.AppendTag(b, field, protowire.BytesType), uint64(len(value)))
	return append(b, value...)
}
