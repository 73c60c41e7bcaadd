package spool

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
)

// lower sets one of the process's limits, and returns a function that lifts it.
func lower(t *testing.T, resource int, to uint64) (lift func()) {
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(resource, &old))
	must(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: to, Max: old.Max}))
	return func() { must(t, syscall.Setrlimit(resource, &old)) }
}

// wantRecovery expects that some of the clicks recorded were dropped, that the
// others are whole, and that new ones are kept again.
func wantRecovery(t *testing.T, s *Spool, recorded int) {
	t.Helper()
	dropped := int(testutil.ToFloat64(s.metrics.droppedDisk))
	if got := takeAll(t, s); dropped == 0 || len(got) != recorded-dropped {
		t.Fatalf("of %d clicks, %d were kept and %d dropped", recorded, len(got), dropped)
	}
	for deadline := time.Now().Add(time.Minute); len(takeAll(t, s)) == 0; time.Sleep(createPause / 4) {
		if time.Now().After(deadline) {
			t.Fatal("the spool did not recover")
		}
		record(s, 0, 1)
	}
}

// A limit on file size makes the kernel refuse space, as a full disk does.
func TestADiskThatRefusesSpaceDropsClicksUntilItHasRoom(t *testing.T) {
	eachMethod(t, func(t *testing.T, config Config) {
		config.MaxBytes = 64 << 20
		lift := lower(t, syscall.RLIMIT_FSIZE, 1<<20)
		s, err := Open(config)
		if err == nil {
			record(s, 0, 8000)
		}
		lift()
		must(t, err)
		defer s.Close()
		wantRecovery(t, s, 8000)
	})
}

func TestWithoutFileDescriptorsTheOpenFilesAreFilledFirst(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir(), MaxBytes: 1 << 20})
	lift := lower(t, syscall.RLIMIT_NOFILE, 0)
	record(s, 0, 2000)
	lift()
	if kept, _ := s.counts(); kept < 700 {
		t.Errorf("kept only %d clicks", kept)
	}
	wantRecovery(t, s, 2000)
}

func TestAFaultInTheMappingIsADropAndNotACrash(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir()})
	record(s, 0, 1)
	takeAll(t, s)
	must(t, os.Truncate(s.current.path, 0))
	record(s, 1, 2)
	wantRecovery(t, s, 1)
}

// BenchmarkRecord compares the write methods by the process's CPU time, which
// includes page faults, syncing and reading the clicks back.
func BenchmarkRecord(b *testing.B) {
	for _, method := range []string{"mapped", "written"} {
		b.Run(method, func(b *testing.B) {
			s := open(b, Config{Dir: b.TempDir(), unmapped: method == "written"})
			c, start := numbered(1<<58), cpuTime(b)
			for n := 0; b.Loop(); n++ {
				if s.Record(c); n%2000 == 0 {
					run, err := s.Next()
					must(b, err)
					s.Release(run)
				}
			}
			b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/click")
		})
	}
}

func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}
