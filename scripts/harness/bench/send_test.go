package bench

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

var (
	sendLinks  = flag.Int("send", 1_000_000, "links of a campaign in BenchmarkSend and BenchmarkSendSQLite")
	sendRounds = flag.Int("send-rounds", 3, "times that each contender opens them all")
)

const (
	// With their cells these are 99 and 91 bytes long.
	offerURL = "https://shop.example.com/spring-sale/offer?utm_source=sms&phone={phone}&lang=zh&t={token}"
	stopURL  = "https://account.example.com/preferences/unsubscribe?t={token}&u={phone}&v=2"
	// longestSend bounds a turn, in seconds. It ends sooner, with its last link.
	longestSend = 300
)

// campaign makes *sendLinks links in the site's group, as a sender does, and returns
// them in no order. templates are by the names of a row's links, and "" is for just one.
func (s *site) campaign(templates map[string]string, flags ...string) []rig.Link {
	random, sheet := rand.New(rand.NewPCG(5, 6)), []byte("phone,token\n")
	for range *sendLinks / len(templates) {
		sheet = fmt.Appendf(sheet, "1%d,%016x\n", 3e9+random.Int64N(7e9), random.Uint64()|1<<63|10<<56)
	}
	out := filepath.Join(s.b.TempDir(), "links.csv")
	args := append([]string{"campaign", "create", write(s.b, "send.csv", string(sheet)), "-o", out, "--group", s.group}, flags...)
	for name, template := range templates {
		if name == "" {
			args = append(args, "--template", template)
		} else {
			args = append(args, "--link", name+"="+template)
		}
	}
	model := s.Command(s.b, args...)
	unhurried := exec.CommandContext(s.b.Context(), model.Path, args...)
	unhurried.Env = model.Env
	rig.Run(s.b, unhurried).WantSuccess()

	text, err := os.ReadFile(out)
	check(s.b, err)
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).ReadAll()
	check(s.b, err)
	var links []rig.Link
	for name, template := range templates {
		column := slices.Index(rows[0], strings.TrimSuffix("short_url_"+name, "_"))
		for _, row := range rows[1:] {
			url := strings.Replace(strings.Replace(template, "{phone}", row[0], 1), "{token}", row[1], 1)
			links = append(links, rig.Link{Code: path.Base(row[column]), URL: url})
		}
	}
	random.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
	return withoutTwins(links)
}

func once(b *testing.B, links []rig.Link) traffic {
	return traffic{links: linkFile(b, links), once: true}
}

// BenchmarkSend counts the CPU of the node, MySQL and Redis together.
func BenchmarkSend(b *testing.B) {
	servers, move := serversOnLoadCore(b)
	s := newSite(b, rig.Cluster, servers, 0)
	links := s.campaign(map[string]string{"": offerURL})
	plain, withID := once(b, links), once(b, s.campaign(map[string]string{"": offerURL}, "--click-id-param", "hl"))
	named := once(b, s.campaign(map[string]string{"offer": offerURL, "stop": stopURL}))
	s.quiet()

	serversCPU := func() (sum time.Duration) {
		for _, name := range []string{"mysql0", "mysql1", "redis"} {
			sum += cpuTime(b, servers.PID(b, name))
		}
		return sum
	}
	defaults := slices.Clone(s.node().Args)
	contend := func(name string, t traffic, length int, flags ...string) *contender {
		return &contender{name: name, turn: func() sample {
			servers.Kill(b, "redis")
			servers.Revive(b)
			move()
			s.node().Args = slices.Concat(defaults, flags)
			s.node().Restart(b)
			before, metrics := serversCPU(), s.node().Metrics(b)
			result := s.open(s.node(), t, length)
			behind, after := serversCPU()-before, s.node().Metrics(b)
			result.cpu += behind
			fmt.Printf("- %s: %.1f%% from loaded runs; MySQL and Redis took %.0f%% of the CPU; the cache held %.1f MB.\n", name,
				100*share(metrics, after, "run"), 100*behind.Seconds()/result.cpu.Seconds(), after.Sum("hopline_redirect_cache_bytes")/(1<<20))
			return result
		}}
	}
	nginx := startNginx(b, links)
	theirs := &contender{name: "nginx", turn: func() sample { return nginx.open(b, plain, longestSend) }}
	ours, identified := contend("Hopline", plain, longestSend), contend("with a click id", withID, longestSend)
	two := contend("two named links", named, longestSend)
	// A twentieth of the cache is what each of twenty such campaigns would have.
	crowded := contend("a twentieth of the cache", plain, *seconds, "--cache-size", fmt.Sprint(64<<20/20))
	// The short turn goes first, which lets the broker's JIT compiler settle.
	raceFor(*sendRounds, "A send", crowded, theirs, ours, identified, two)
	compare("CPU", sample.cpuEach, ours, theirs)
	compare("rate", sample.rate, ours, theirs)
	compare("p99", sample.p99Millis, ours, theirs)
	compare("CPU", sample.cpuEach, identified, ours)
	compare("CPU", sample.cpuEach, two, ours)
	s.checkClicks()
}

func BenchmarkSendSQLite(b *testing.B) {
	s := newSite(b, rig.Single, nil, 0)
	t := once(b, s.campaign(map[string]string{"": offerURL}))
	hertz := startHertz(b, t)
	bare := &contender{name: "bare Hertz", turn: func() sample { return hertz.open(b, t, longestSend) }}
	ours := &contender{name: "Hopline, until stored and totalled", turn: func() sample {
		s.node().Restart(b)
		return s.open(s.node(), t, longestSend)
	}}
	raceFor(*sendRounds, "A send on SQLite", bare, ours)
	compare("CPU", sample.cpuEach, ours, bare)
	s.checkClicks()
}
