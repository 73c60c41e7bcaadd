// Package bench measures Hopline beside its yardsticks. Run it with scripts/bench.
//
// It needs Linux and two cores: the server under test has the first, and wrk
// and the databases have the second.
package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var (
	rounds     = flag.Int("rounds", 11, "turns that each contender takes")
	seconds    = flag.Int("seconds", 2, "length of a turn")
	largeLinks = flag.Int("large", 10_000_000, "links stored in BenchmarkLarge")
	profileDir = flag.String("profiles", "", "folder for CPU profiles of Hopline, which are taken in an extra turn")
)

func TestMain(m *testing.M) { rig.Main(m) }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// sample is one turn of one contender.
type sample struct {
	sent, answered int
	took, p99, cpu time.Duration
	memory         float64 // MB
}

func (s sample) rate() float64      { return float64(s.answered) / s.took.Seconds() }
func (s sample) cpuEach() float64   { return float64(s.cpu.Microseconds()) / float64(s.answered) }
func (s sample) p99Millis() float64 { return s.p99.Seconds() * 1000 }

type contender struct {
	name    string
	turn    func() sample
	samples []sample
}

// race lets the contenders take turns, so that all meet the same noise, and
// prints their medians, with half the range as the spread.
func race(title string, contenders ...*contender) { raceFor(*rounds, title, contenders...) }

func raceFor(rounds int, title string, contenders ...*contender) {
	for range rounds {
		for _, c := range contenders {
			c.samples = append(c.samples, c.turn())
		}
	}
	fmt.Printf("\n### %s\n\n| | a second | CPU each, µs | p99, ms | memory, MB |\n|---|--:|--:|--:|--:|\n", title)
	for _, c := range contenders {
		fmt.Printf("| %s | %s | %s | %s | %s |\n", c.name, c.spread("%.0f", sample.rate), c.spread("%.1f", sample.cpuEach),
			c.spread("%.2f", sample.p99Millis), c.peak())
	}
	fmt.Println()
}

func (c *contender) figures(of func(sample) float64) (figures []float64) {
	for _, s := range c.samples {
		figures = append(figures, of(s))
	}
	return figures
}

func (c *contender) spread(format string, of func(sample) float64) string {
	figures := c.figures(of)
	if median(figures) == 0 {
		return "-"
	}
	return fmt.Sprintf(format+" ±%.0f%%", median(figures), 50*(slices.Max(figures)-slices.Min(figures))/median(figures))
}

func (c *contender) peak() string {
	if memory := c.samples[len(c.samples)-1].memory; memory > 0 {
		return fmt.Sprintf("%.0f", memory)
	}
	return "-"
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

// compare prints the median of the ratios within each round.
func compare(what string, of func(sample) float64, a, b *contender) {
	ratios, base := a.figures(of), b.figures(of)
	for i := range ratios {
		ratios[i] /= base[i]
	}
	fmt.Printf("- %s, %s / %s: **%.2f×** (%.2f to %.2f)\n", what, a.name, b.name, median(ratios), slices.Min(ratios), slices.Max(ratios))
}

// cpuTime is what the threads of a process have used so far, in user and kernel mode.
func cpuTime(b *testing.B, pid int) time.Duration {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	check(b, err)
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * 10 * time.Millisecond
}

// peakMemory is the most that a process has had resident, in MB.
func peakMemory(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	check(b, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	check(b, err)
	return kilobytes / 1024
}

// onServerCore is the wrapper of every server under test.
var onServerCore = []string{"taskset", "-c", "0"}

func moveToCores(b *testing.B, cores string, pid int) {
	// It fails when a thread ends meanwhile, having moved the others.
	_ = exec.CommandContext(b.Context(), "taskset", "-a", "-p", "-c", cores, strconv.Itoa(pid)).Run()
}
