package campaign

import (
	"encoding/binary"
	"errors"

	"github.com/golang/snappy"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// ChunkFull reports whether the chunk with the given number, rows and total
// RowSize takes no more.
//
// A file's rows are stored in compressed chunks, because a database row for
// each would cost as much again as the links. One chunk's links commit
// together, so its size also bounds how long other writers wait. Only a large
// file is worth the longer wait of larger commits, which share more of the
// index pages that they write.
func (l *Layout) ChunkFull(seq, rows, size int) bool {
	const small, smallChunks, large, bytes = 1000, 20, 4000, 1 << 20
	links := rows * l.Send.PerRow()
	return size >= bytes || links >= large || links >= small && seq < smallChunks
}

const chunkBits = 20

// Position returns one number for a row's chunk and its index in that. It is stored.
func Position(seq int64, index int) int64 { return seq<<chunkBits | int64(index) }

// SplitPosition is the inverse of Position.
func SplitPosition(position int64) (seq int64, index int) {
	return position >> chunkBits, int(position & (1<<chunkBits - 1))
}

// EncodeRows returns the stored form of a chunk. Format 1 ended before the repeats.
func EncodeRows(rows []sheet.Row) []byte {
	b := binary.AppendUvarint(nil, uint64(len(rows)))
	for _, row := range rows {
		b = binary.AppendUvarint(b, uint64(row.Number))
		b = appendTexts(appendTexts(b, row.Cells), row.Behind)
	}
	for i, row := range rows {
		if row.Repeats != 0 {
			b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(i)), uint64(row.Repeats))
		}
	}
	return snappy.Encode(nil, b)
}

// DecodeRows is the inverse of EncodeRows.
func DecodeRows(stored []byte) ([]sheet.Row, error) {
	d := newDecoder(stored)
	rows := make([]sheet.Row, d.count())
	for i := range rows {
		rows[i] = sheet.Row{Number: d.number(), Cells: d.texts(), Behind: d.texts()}
	}
	for d.err == nil && d.at < len(d.bytes) {
		i := d.number()
		if i < 0 || i >= int64(len(rows)) {
			return nil, ErrDamaged
		}
		rows[i].Repeats = d.number()
	}
	return rows, d.err
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func appendTexts(b []byte, texts []string) []byte {
	b = binary.AppendUvarint(b, uint64(len(texts)))
	for _, text := range texts {
		b = appendText(b, text)
	}
	return b
}

// ErrDamaged reports a stored chunk that cannot be read.
var ErrDamaged = errors.New("a stored chunk of rows is damaged")

// decoder returns zero values once it has failed.
type decoder struct {
	bytes []byte
	all   string // the same, for cells to share
	at    int
	err   error
}

func newDecoder(stored []byte) *decoder {
	b, err := snappy.Decode(nil, stored)
	if err != nil {
		return &decoder{err: ErrDamaged}
	}
	return &decoder{bytes: b, all: string(b)}
}

func (d *decoder) number() int64 {
	n, size := binary.Uvarint(d.bytes[d.at:])
	if size <= 0 || d.err != nil {
		d.err = ErrDamaged
		return 0
	}
	d.at += size
	return int64(n)
}

// count reads the number of things to follow, each of which takes a byte.
func (d *decoder) count() int {
	n := d.number()
	if n < 0 || n > int64(len(d.bytes)-d.at) {
		d.err = ErrDamaged
		return 0
	}
	return int(n)
}

func (d *decoder) text() string {
	n := d.count()
	d.at += n
	return d.all[d.at-n : d.at]
}

func (d *decoder) texts() []string {
	var texts []string
	if n := d.count(); n > 0 {
		texts = make([]string, n)
	}
	for i := range texts {
		texts[i] = d.text()
	}
	return texts
}
