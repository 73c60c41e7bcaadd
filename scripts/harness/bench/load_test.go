package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const linkCount = 100_000

// traffic is the arguments of open.lua.
type traffic struct {
	links, order string
	reconnect    bool
	// once is for once.lua instead, which needs no order.
	once bool
}

func write(b *testing.B, name, text string) string {
	path := filepath.Join(b.TempDir(), name)
	check(b, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// makeLinks creates links like a campaign's, and returns the first linkCount.
func makeLinks(b *testing.B, api *rig.Client, group string, n int) []rig.Link {
	const batch = 10_000
	kept := make([]rig.Link, min(n, linkCount))
	rig.Concurrently(b, n/batch, 2, func(part int) error {
		body := []byte(`{"links":[`)
		for i := range batch {
			body = fmt.Appendf(body, `{"group":%q,"url":"https://shop.example.com/spring-sale/offer?utm_source=sms&recipient=%d"},`, group, part*batch+i)
		}
		answer, err := api.Unchecked().Try("POST", "/api/v1/links/batch", append(body[:len(body)-1], "]}"...))
		if err != nil || answer.Status != 200 || strings.Contains(string(answer.Body), `"error"`) {
			return fmt.Errorf("batch %d failed: %w %.300s", part, err, answer)
		}
		if part*batch < len(kept) {
			var made struct{ Results []rig.BatchResult }
			err = json.Unmarshal(answer.Body, &made)
			for i, result := range made.Results {
				kept[part*batch+i] = *result.Link
			}
		}
		return err
	})
	return withoutTwins(kept)
}

// withoutTwins is for nginx, whose map cannot hold two codes that differ only in case.
func withoutTwins(links []rig.Link) []rig.Link {
	seen := map[string]bool{}
	return slices.DeleteFunc(links, func(l rig.Link) (twin bool) {
		twin, seen[strings.ToLower(l.Code)] = seen[strings.ToLower(l.Code)], true
		return twin
	})
}

func linkFile(b *testing.B, links []rig.Link) string {
	var text strings.Builder
	for _, l := range links {
		fmt.Fprintln(&text, l.Code, l.URL)
	}
	return write(b, "links", text.String())
}

func orderFile(b *testing.B, n int, pick func(i int) int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, pick(i)+1)
	}
	return write(b, "order", text.String())
}

// zipf draws the link of rank r in proportion to 1/r.
func zipf(b *testing.B, links []rig.Link) traffic {
	random := rand.New(rand.NewPCG(1, 2))
	sums, total := make([]float64, len(links)), 0.0
	for i := range sums {
		total += 1 / float64(i+1)
		sums[i] = total
	}
	ranked := random.Perm(len(links))
	return traffic{links: linkFile(b, links), order: orderFile(b, 400_000, func(int) int {
		rank, _ := slices.BinarySearch(sums, random.Float64()*total)
		return ranked[rank]
	})}
}

// inTurn opens each link once before any is opened again, in no order.
func inTurn(b *testing.B, links []rig.Link) traffic {
	shuffled := rand.New(rand.NewPCG(3, 4)).Perm(len(links))
	return traffic{links: linkFile(b, links), order: orderFile(b, len(links), func(i int) int { return shuffled[i] })}
}

// server is something that wrk is pointed at.
type server struct {
	url string
	pid int
}

func serverOf(p *rig.Process) server { return server{p.URL(), p.PID()} }

func (s server) open(b *testing.B, t traffic, length int) sample {
	if t.once {
		return s.load(b, "1", length, "once.lua", t.links)
	}
	args := []string{t.links, t.order}
	if t.reconnect {
		args = append(args, "close")
	}
	return s.load(b, "1", length, "open.lua", args...)
}

// load runs wrk on some cores, and fails unless every answer is right.
func (s server) load(b *testing.B, cores string, length int, script string, args ...string) (result sample) {
	var source []byte
	for _, name := range []string{script, "report.lua"} {
		part, err := os.ReadFile(name)
		check(b, err)
		source = append(source, part...)
	}
	before := cpuTime(b, s.pid)
	out, err := exec.CommandContext(b.Context(), "taskset", append([]string{
		"-c", cores, rig.Tool(b, "wrk"), "-t1", "-c64", fmt.Sprintf("-d%ds", length), "--timeout", "10s", "-s", write(b, script, string(source)), s.url, "--",
	}, args...)...).CombinedOutput()
	_, line, _ := strings.Cut(string(out), "result")
	var failed, took, p99 int
	if _, unread := fmt.Sscan(line, &result.sent, &result.answered, &failed, &took, &p99); err != nil || unread != nil || failed > 0 || result.answered == 0 {
		b.Fatalf("wrk on %s had %d wrong answers: %v\n%s", s.url, failed, err, out)
	}
	result.took, result.p99 = time.Duration(took)*time.Microsecond, time.Duration(p99)*time.Microsecond
	result.cpu, result.memory = cpuTime(b, s.pid)-before, peakMemory(b, s.pid)
	return result
}

func (s server) contend(b *testing.B, name string, t traffic) *contender {
	return &contender{name: name, turn: func() sample { return s.open(b, t, *seconds) }}
}

// profile runs one more turn under the CPU profiler, if profiles were asked for.
func profile(b *testing.B, name string, p *rig.Process, c *contender) {
	if *profileDir == "" {
		return
	}
	taken := make(chan []byte)
	go func() {
		answer, err := p.TryOps(fmt.Sprint("/debug/pprof/profile?seconds=", *seconds+1))
		if err != nil {
			answer = &rig.Response{}
		}
		taken <- answer.Body
	}()
	c.turn()
	check(b, os.WriteFile(filepath.Join(*profileDir, name+".pprof"), <-taken, 0o600))
}
