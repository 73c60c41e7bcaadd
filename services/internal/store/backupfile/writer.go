package backupfile

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"math"

	"github.com/golang/snappy"
)

// Writer writes a backup, which is complete only after Close.
type Writer struct {
	out  *snappy.Writer
	sum  hash.Hash
	body []byte
}

// NewWriter starts a backup in w.
func NewWriter(w io.Writer, header Header) (*Writer, error) {
	if _, err := fmt.Fprintf(w, "%s%d\n", magic, formatVersion); err != nil {
		return nil, err
	}
	writer := &Writer{out: snappy.NewBufferedWriter(w), sum: sha256.New()}
	return writer, writer.json(kindHeader, header)
}

// Table starts a table.
func (w *Writer) Table(table Table) error { return w.json(kindTable, table) }

// Row adds a row to the table. It also takes strings, and writes them as bytes.
func (w *Writer) Row(row Row) error {
	b := w.body[:0]
	for _, value := range row {
		switch v := value.(type) {
		case nil:
			b = append(b, typeNull)
		case int64:
			b = binary.AppendVarint(append(b, typeInteger), v)
		case float64:
			b = binary.LittleEndian.AppendUint64(append(b, typeFloat), math.Float64bits(v))
		case []byte:
			b = append(binary.AppendUvarint(append(b, typeBytes), uint64(len(v))), v...)
		case string:
			b = append(binary.AppendUvarint(append(b, typeBytes), uint64(len(v))), v...)
		default:
			return fmt.Errorf("a backup cannot hold a value of type %T", v)
		}
	}
	w.body = b
	return w.record(kindRow, b)
}

// Close ends the backup. It does not close what NewWriter was given.
func (w *Writer) Close() error {
	if err := w.record(kindEnd, w.sum.Sum(nil)); err != nil {
		return err
	}
	return w.out.Close()
}

func (w *Writer) json(kind byte, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.record(kind, body)
}

func (w *Writer) record(kind byte, body []byte) error {
	if len(body) > maxRecord {
		return fmt.Errorf("a row has %d bytes, and a backup's limit is %d", len(body), maxRecord)
	}
	for _, part := range [][]byte{binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(body))), body} {
		w.sum.Write(part)
		if _, err := w.out.Write(part); err != nil {
			return err
		}
	}
	return nil
}
