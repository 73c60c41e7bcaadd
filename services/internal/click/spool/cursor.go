package spool

import (
	"encoding/binary"
	"hash/crc32"
	"os"
)

const (
	cursorSize = 32
	unpinned   = -1
)

// cursor remembers how far shipping has come in the one segment that is being
// shipped. It is rewritten in place, which needs no free space. Losing it only
// makes clicks ship twice, so damage is no error.
type cursor struct {
	handle    *os.File
	segment   [16]byte
	next      uint64 // the first index not yet shipped
	partition int32
}

func openCursor(path string) (cursor, error) {
	handle, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return cursor{}, err
	}
	c := cursor{handle: handle, partition: unpinned}
	var b [cursorSize]byte
	if _, err := handle.ReadAt(b[:], 0); err != nil || binary.LittleEndian.Uint32(b[28:]) != crc32.Checksum(b[:28], castagnoli) {
		_ = c.save() // claims its block before the disk can fill
		return c, nil
	}
	c.segment = [16]byte(b[:16])
	c.next = binary.LittleEndian.Uint64(b[16:])
	c.partition = int32(binary.LittleEndian.Uint32(b[24:]))
	return c, nil
}

func (c *cursor) save() error {
	b := append(make([]byte, 0, cursorSize), c.segment[:]...)
	b = binary.LittleEndian.AppendUint64(b, c.next)
	b = binary.LittleEndian.AppendUint32(b, uint32(c.partition))
	b = binary.LittleEndian.AppendUint32(b, crc32.Checksum(b, castagnoli))
	_, err := c.handle.WriteAt(b, 0)
	return err
}

func (c *cursor) close() error { return c.handle.Close() }
