package delivery

import (
	"syscall"
	"testing"
)

// BenchmarkShip reports the CPU time that a redirect node spends on a click,
// from recording it until Kafka has acknowledged it.
func BenchmarkShip(b *testing.B) {
	const clicks = 5000
	s := newTopic(b, 1).shipper()
	record(s, 1)
	start(b, s.Run)
	eventually(b, "the topic", func() bool { return s.Shipped() == 1 })
	before := cpuTime(b)
	for b.Loop() {
		record(s, clicks)
		eventually(b, "the shipper", func() bool { return s.spool.Backlog() == 0 })
	}
	b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N*clicks), "cpu-ns/click")
}

func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}
