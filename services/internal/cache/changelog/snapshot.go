package changelog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/bits-and-blooms/bloom/v3"
)

// A snapshot is a header, the filter, and the CRC-32 of both. It is only a
// shortcut, so it is not synced: one that is damaged is built again.
type snapshotHeader struct {
	Magic                     [8]byte
	Epoch, Position, Capacity int64
}

var snapshotMagic = [8]byte{'H', 'O', 'P', 'B', 'L', 'M', '0', '1'}

func snapshotPath(dir string, shard int) string {
	return filepath.Join(dir, fmt.Sprintf("shard-%02d.bloom", shard))
}

func writeSnapshot(path string, f *filter) error {
	var file bytes.Buffer
	file.Grow(int(f.bloom.Cap()/8) + 1024)
	if err := binary.Write(&file, binary.LittleEndian, snapshotHeader{snapshotMagic, f.epoch, f.position, f.capacity}); err != nil {
		return err
	}
	if _, err := f.bloom.WriteTo(&file); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	data := binary.LittleEndian.AppendUint32(file.Bytes(), crc32.ChecksumIEEE(file.Bytes()))
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return errors.Join(err, os.Remove(path+".new"))
	}
	return os.Rename(path+".new", path)
}

func readSnapshot(path string) (*filter, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil, errors.New("wrong checksum")
	}
	file := bytes.NewReader(data[:end])
	var header snapshotHeader
	if err := binary.Read(file, binary.LittleEndian, &header); err != nil || header.Magic != snapshotMagic {
		return nil, errors.New("not a snapshot of this version")
	}
	f := &filter{epoch: header.Epoch, position: header.Position, capacity: header.Capacity, bloom: &bloom.BloomFilter{}}
	_, err = f.bloom.ReadFrom(file)
	return f, err
}
