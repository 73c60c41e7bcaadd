package backupfile

import (
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/golang/snappy"
	"pgregory.net/rapid"
)

const firstLine = magic + "1\n"

type fataler interface{ Fatal(...any) }

func write(t fataler, columns int, rows ...Row) []byte {
	var file bytes.Buffer
	w, err := NewWriter(&file, Header{Schema: 1, Secret: []byte("secret")})
	if err != nil {
		t.Fatal(err)
	}
	err = w.Table(Table{Name: "things", Columns: make([]string, columns)})
	for _, row := range rows {
		err = errors.Join(err, w.Row(row))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(file []byte) (rows []Row, err error) {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	err = r.Each(func(_ *Table, row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func sample(t fataler) []byte {
	return write(t, 3, Row{int64(1), "text", nil}, Row{int64(math.MinInt64), []byte{}, 0.5})
}

func unframed(t fataler, file []byte) []byte {
	records, err := io.ReadAll(snappy.NewReader(bytes.NewReader(file[len(firstLine):])))
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func framed(t fataler, records []byte) []byte {
	file := bytes.NewBufferString(firstLine)
	w := snappy.NewBufferedWriter(file)
	if _, err := w.Write(records); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot write to memory")
	}
	return file.Bytes()
}

func TestRowsComeBackAsWritten(t *testing.T) {
	value := rapid.OneOf(rapid.Just[any](nil), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.SliceOf(rapid.Byte()).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.IntRange(1, 6).Draw(t, "columns")
		row := rapid.Map(rapid.SliceOfN(value, columns, columns), func(values []any) Row { return values })
		want := rapid.SliceOfN(row, 1, 20).Draw(t, "rows")
		if got, err := read(write(t, columns, want...)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	file := sample(t)
	for i := range file {
		if _, err := read(file[:i]); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d: %v", i, err)
		}
		changed := bytes.Clone(file)
		changed[i] ^= 0x10
		if _, err := read(changed); err == nil {
			t.Errorf("a change at %d went unnoticed", i)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	file := sample(t)
	records := unframed(t, file)
	for cause, bad := range map[string][]byte{
		"newer Hopline (format 2": bytes.Replace(file, []byte("format 1"), []byte("format 2"), 1),
		"not a file that":         []byte("SQLite format 3\x00"),
		"unpack it":               {0x1f, 0x8b, 8},
		"it is empty":             nil,
		"follows its end":         slices.Concat(file, file),
		"it is truncated":         framed(t, records[:len(records)-37]),
		"checksum does not match": framed(t, bytes.Replace(records, []byte("text"), []byte("next"), 1)),
	} {
		if _, err := read(bad); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// A new backup replaces a damaged one, so no other file may pass for that.
func TestAnotherFileIsNotADamagedBackup(t *testing.T) {
	for _, text := range []string{"\nlisten: :8080\n", "Hopline\nnotes\n", "code,url\n"} {
		if _, err := read([]byte(text)); err == nil || errors.Is(err, ErrDamaged) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

// FuzzRead frames its input, which gets it past the checksums of blocks.
func FuzzRead(f *testing.F) {
	valid := unframed(f, sample(f))
	f.Add(valid)
	f.Add(valid[:len(valid)-40])
	f.Fuzz(func(t *testing.T, records []byte) {
		_, err := read(framed(t, records))
		if whole := bytes.Equal(records, valid); whole && err != nil || !whole && !errors.Is(err, ErrDamaged) {
			t.Fatalf("got %v", err)
		}
	})
}
