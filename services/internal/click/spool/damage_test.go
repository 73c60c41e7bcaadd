package spool

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"pgregory.net/rapid"

	"github.com/hopline/hopline/services/internal/click"
)

var leftSegment = [16]byte{1, 2, 3}

// frames returns the first n clicks of leftSegment as they lie in a file, and
// where each begins and ends.
func frames(n int) (data []byte, bounds []int) {
	bounds = []int{0}
	for i := range n {
		data = append(data, putFrame(make([]byte, maxFrame), checksumSeed(leftSegment), uint64(i), numbered(i))...)
		bounds = append(bounds, len(data))
	}
	return data, bounds
}

// openLeft opens a spool in which an earlier start left one file.
func openLeft(t tester, data []byte) *Spool {
	dir, err := os.MkdirTemp("", "spool")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%x-0000000000.v1", leftSegment)), data, 0o600))
	return open(t, Config{Dir: dir, MaxBytes: MinBytes})
}

func TestEveryWholeRecordKeepsItsIdentityThroughDamage(t *testing.T) {
	// More than one read's worth, so that damage also meets the edge of a chunk.
	original, bounds := frames(3500)
	place := rapid.OneOf(rapid.IntRange(0, len(original)-1), rapid.IntRange(MaxRunBytes-2*maxFrame, MaxRunBytes+maxFrame))
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Clone(original)
		for range rapid.IntRange(0, 4).Draw(t, "faults") {
			fault := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 4).Draw(t, "pattern"), rapid.SampledFrom([]int{1, 100, 5000, 200_000}).Draw(t, "length"))
			copy(data[place.Draw(t, "at"):], fault)
		}
		data = data[:len(data)-rapid.IntRange(0, 1000).Draw(t, "torn")]
		var want []taken
		for i, end := range bounds[1:] {
			if end <= len(data) && bytes.Equal(data[bounds[i]:end], original[bounds[i]:end]) {
				want = append(want, taken{leftSegment, uint64(i), i})
			}
		}
		s := openLeft(t, data)
		if got := takeAll(t, s); !slices.Equal(got, want) {
			t.Fatalf("got %d clicks, want %d", len(got), len(want))
		}
		if lost := int(testutil.ToFloat64(s.metrics.lost)); len(want) > 0 && lost != want[len(want)-1].link+1-len(want) {
			t.Fatalf("counted %d as lost", lost)
		}
	})
}

func TestATornTailIsReportedButUnusedSpaceIsNot(t *testing.T) {
	data, bounds := frames(3)
	for end, damaged := range map[int]bool{bounds[2]: false, bounds[2] + 30: true} {
		s := openLeft(t, append(data[:end:end], make([]byte, 5000)...))
		wantRange(t, takeAll(t, s), 0, 2)
		if got := testutil.ToFloat64(s.metrics.damagedBytes); got > 0 != damaged {
			t.Errorf("a file cut at %d has %v damaged bytes", end, got)
		}
	}
}

func TestAFrameInAHeaderIsNotTakenForAClick(t *testing.T) {
	forged := putFrame(make([]byte, maxFrame), checksumSeed([16]byte{}), 99, numbered(99))
	carrier := putFrame(make([]byte, maxFrame), checksumSeed(leftSegment), 0, &click.Click{UserAgent: forged})
	carrier[0]++
	data, bounds := frames(3)
	wantRange(t, takeAll(t, openLeft(t, append(carrier, data[bounds[1]:]...))), 1, 3)
}

func TestADamagedCursorOnlyRepeatsClicks(t *testing.T) {
	config := Config{Dir: t.TempDir()}
	s := open(t, config)
	record(s, 0, 5)
	takeAll(t, s)
	record(s, 5, 8)
	must(t, s.Close())
	path := filepath.Join(config.Dir, "cursor")
	saved, err := os.ReadFile(path)
	must(t, err)
	saved[17]++
	must(t, os.WriteFile(path, saved, 0o600))
	wantRange(t, takeAll(t, open(t, config)), 0, 8)
}

// FuzzRead puts arbitrary bytes between whole records.
func FuzzRead(f *testing.F) {
	data, bounds := frames(4)
	f.Add([]byte{})
	f.Add(data[:bounds[2]+20])
	f.Fuzz(func(t *testing.T, between []byte) {
		got := takeAll(t, openLeft(t, slices.Concat(data[:bounds[2]], between, data[bounds[2]:])))
		wantRange(t, got, 0, 4)
	})
}
