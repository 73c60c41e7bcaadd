package spool

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/pkg/clickv1"
	"github.com/hopline/hopline/services/internal/click"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t tester, config Config) *Spool {
	t.Helper()
	s, err := Open(config)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

var browser = []byte("Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36")

func numbered(n int) *click.Click {
	return &click.Click{At: 1_750_000_000_000, LinkID: int64(n), Code: "Xy7abcd", IP: netip.IPv6Loopback(), UserAgent: browser}
}

func record(s *Spool, from, to int) {
	for n := from; n < to; n++ {
		s.Record(numbered(n))
	}
}

// taken is a click as it came out of a spool.
type taken struct {
	segment [16]byte
	index   uint64
	link    int
}

func takeRun(t tester, s *Spool) (clicks []taken) {
	t.Helper()
	run, err := s.Next()
	must(t, err)
	for i, encoded := range run.Clicks {
		var c clickv1.Click
		must(t, proto.Unmarshal(encoded, &c))
		clicks = append(clicks, taken{run.Segment, run.First + uint64(i), int(c.GetLinkId())})
	}
	if len(clicks) > 0 {
		s.Release(run)
	}
	return clicks
}

func takeAll(t tester, s *Spool) (clicks []taken) {
	t.Helper()
	for run := takeRun(t, s); len(run) > 0; run = takeRun(t, s) {
		clicks = append(clicks, run...)
	}
	return clicks
}

// wantRange expects the clicks that record(s, from, to) made, each under its
// own number as its index.
func wantRange(t *testing.T, got []taken, from, to int) {
	t.Helper()
	if len(got) != to-from {
		t.Fatalf("got %d clicks, want %d", len(got), to-from)
	}
	for i, c := range got {
		if c.link != from+i || c.index != uint64(from+i) {
			t.Fatalf("click %d has index %d and link %d", from+i, c.index, c.link)
		}
	}
}

func clickFiles(t tester, dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "*.v1"))
	must(t, err)
	return paths
}

func eachMethod(t *testing.T, test func(*testing.T, Config)) {
	t.Run("mapped", func(t *testing.T) { test(t, Config{Dir: t.TempDir()}) })
	t.Run("written", func(t *testing.T) { test(t, Config{Dir: t.TempDir(), unmapped: true}) })
}

func TestConcurrentClicksComeOutOnceAndLeaveNoFiles(t *testing.T) {
	eachMethod(t, func(t *testing.T, config Config) {
		const writers, each = 8, 5000
		config.MaxBytes = 16 << 20
		s := open(t, config)
		var running sync.WaitGroup
		for w := range writers {
			running.Go(func() { record(s, w*each, (w+1)*each) })
		}
		got := takeAll(t, s)
		running.Wait()
		got = append(got, takeAll(t, s)...)
		seen := map[int]bool{}
		for i, c := range got {
			if c.index != uint64(i) || seen[c.link] {
				t.Fatalf("click %d is %+v", i, c)
			}
			seen[c.link] = true
		}
		if len(got) != writers*each || s.Backlog() != 0 {
			t.Errorf("got %d clicks, with %d bytes left", len(got), s.Backlog())
		}
		must(t, s.Close())
		if left := clickFiles(t, config.Dir); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	})
}

func TestRecordDoesNotAllocate(t *testing.T) {
	eachMethod(t, func(t *testing.T, config Config) {
		s := open(t, config)
		allocations := testing.AllocsPerRun(1000, func() {
			s.Record(&click.Click{At: 1, Code: "a", IP: netip.IPv6Loopback(), UserAgent: browser})
		})
		if allocations != 0 {
			t.Errorf("%v allocations a click", allocations)
		}
	})
}

func TestARestartResumesAfterWhatWasReleased(t *testing.T) {
	config := Config{Dir: t.TempDir()}
	s := open(t, config)
	record(s, 0, 10)
	first := takeAll(t, s)
	record(s, 10, 20)
	if run, err := s.Next(); err != nil || len(run.Clicks) != 10 || s.Pin(5) != 5 {
		t.Fatalf("got %d clicks, %v", len(run.Clicks), err)
	}
	must(t, s.Close())

	s = open(t, config)
	record(s, 0, 3)
	old := takeRun(t, s)
	wantRange(t, old, 10, 20)
	if old[0].segment != first[0].segment || s.Pin(7) != 5 {
		t.Errorf("the old clicks changed segment or partition")
	}
	fresh := takeRun(t, s)
	wantRange(t, fresh, 0, 3)
	if fresh[0].segment == first[0].segment || s.Pin(7) != 7 {
		t.Errorf("the new clicks have the old segment or partition")
	}
}

func TestAFullSpoolDropsNewClicksUntilItIsShipped(t *testing.T) {
	eachMethod(t, func(t *testing.T, config Config) {
		var log bytes.Buffer
		config.MaxBytes, config.Log = MinBytes, slog.New(slog.NewTextHandler(&log, nil))
		s := open(t, config)
		record(s, 0, 1000)
		var size int64
		for _, path := range clickFiles(t, config.Dir) {
			info, err := os.Stat(path)
			must(t, err)
			size += info.Size()
		}
		if size > MinBytes || size < MinBytes*9/10 {
			t.Errorf("the files take %d bytes of %d", size, MinBytes)
		}
		kept := 1000 - int(testutil.ToFloat64(s.metrics.droppedFull))
		wantRange(t, takeAll(t, s), 0, kept)
		record(s, kept, kept+100)
		wantRange(t, takeAll(t, s), kept, kept+100)
		must(t, s.Close())
		if lines := strings.Count(log.String(), "size limit"); lines < 1 || lines > 2 {
			t.Errorf("the log is %q", log.String())
		}
	})
}

func TestAClosedSpoolCountsItsDrops(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir()})
	must(t, s.Close())
	record(s, 0, 2)
	if got := testutil.ToFloat64(s.metrics.droppedClosed); got != 2 {
		t.Errorf("counted %v", got)
	}
}

func TestOpenRefuses(t *testing.T) {
	used, newer := t.TempDir(), t.TempDir()
	open(t, Config{Dir: used})
	if _, err := Open(Config{Dir: used}); !errors.Is(err, ErrLocked) {
		t.Errorf("a spool in use: %v", err)
	}
	must(t, os.WriteFile(filepath.Join(newer, strings.Repeat("a", 32)+"-0000000000.v2"), nil, 0o600))
	if _, err := Open(Config{Dir: newer}); err == nil || !strings.Contains(err.Error(), "newer version") {
		t.Errorf("a newer spool: %v", err)
	}
	if _, err := Open(Config{Dir: t.TempDir(), MaxBytes: 100}); err == nil || !strings.Contains(err.Error(), "at least 65536") {
		t.Errorf("a tiny spool: %v", err)
	}
}

// The test runs itself as the process to be killed, which prints how many
// clicks it has recorded.
func TestRecordedClicksSurviveAKill(t *testing.T) {
	const step = 1000
	if dir := os.Getenv("SPOOL_TO_FILL"); dir != "" {
		s := open(t, Config{Dir: dir, unmapped: os.Getenv("SPOOL_UNMAPPED") == "true"})
		for n := 0; n < 1_000_000; n += step {
			record(s, n, n+step)
			fmt.Println(n + step)
		}
		return
	}
	eachMethod(t, func(t *testing.T, config Config) {
		child := exec.Command(os.Args[0], "-test.run=^TestRecordedClicksSurviveAKill$")
		child.Env = append(os.Environ(), "SPOOL_TO_FILL="+config.Dir, fmt.Sprint("SPOOL_UNMAPPED=", config.unmapped))
		out, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		recorded := 0
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if _, _ = fmt.Sscan(lines.Text(), &recorded); recorded == 70*step {
				_ = child.Process.Kill() // it may have finished
			}
		}
		_ = child.Wait()
		got := takeAll(t, open(t, config))
		if recorded < 70*step || len(got) < recorded || len(got) > recorded+step {
			t.Fatalf("%d clicks were recorded, and %d found", recorded, len(got))
		}
		wantRange(t, got, 0, len(got))
	})
}

func TestARemovedFileCostsOnlyItsOwnClicks(t *testing.T) {
	config := Config{Dir: t.TempDir(), MaxBytes: MinBytes}
	s := open(t, config)
	record(s, 0, 200)
	must(t, s.Close())
	s = open(t, config)
	must(t, os.Remove(s.files[1].path))
	got := takeAll(t, s)
	lost := int(testutil.ToFloat64(s.metrics.lost))
	gap := slices.IndexFunc(got, func(c taken) bool { return c.link > 60 })
	if lost == 0 || lost > 60 || len(got)+lost != 200 {
		t.Fatalf("got %d clicks, and %d counted as lost", len(got), lost)
	}
	wantRange(t, got[gap:], gap+lost, 200)
}
