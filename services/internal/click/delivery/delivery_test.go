package delivery

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/spool"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// start runs a worker until the test ends or stop is called.
func start(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-done)
	})
	t.Cleanup(stop)
	return stop
}

// ledger is a Sink that drops repeats by a high-water mark, as analytics does,
// so clicks that arrive out of order are missing from its count.
type ledger struct {
	down, frozen atomic.Bool

	mu      sync.Mutex
	marks   map[[16]byte]uint64
	clicks  []click.Click
	repeats int
	largest int // the most clicks in one write
}

func (l *ledger) Split(_ context.Context, batches []click.Batch, _ func(int64) bool) []click.Part {
	return []click.Part{{Write: func(ctx context.Context) error { return l.write(ctx, batches) }}}
}

func (l *ledger) write(ctx context.Context, batches []click.Batch) error {
	for l.frozen.Load() {
		if !wait.For(ctx, 10*time.Millisecond) {
			return ctx.Err()
		}
	}
	if l.down.Load() {
		return errors.New("the database is down")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.marks == nil {
		l.marks = map[[16]byte]uint64{}
	}
	size := 0
	for _, batch := range batches {
		size += len(batch.Clicks)
		for i, c := range batch.Clicks {
			if index := batch.First + uint64(i); index >= l.marks[batch.Segment] {
				l.marks[batch.Segment] = index + 1
				l.clicks = append(l.clicks, c)
			} else {
				l.repeats++
			}
		}
	}
	l.largest = max(l.largest, size)
	return nil
}

func (l *ledger) counts() (clicks, repeats, largest int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.clicks), l.repeats, l.largest
}

func (l *ledger) await(t testing.TB, want int) {
	t.Helper()
	got := 0
	eventually(t, fmt.Sprint(want, " clicks"), func() bool { got, _, _ = l.counts(); return got >= want })
	if got != want {
		t.Fatalf("got %d clicks, want %d", got, want)
	}
}

func openSpool(t testing.TB, dir string) *spool.Spool {
	s, err := spool.Open(spool.Config{Dir: dir})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func newShipper(t testing.TB, config ShipperConfig) *Shipper {
	if config.Spool == nil {
		config.Spool = openSpool(t, t.TempDir())
	}
	s, err := NewShipper(config)
	must(t, err)
	return s
}

var browser = []byte("Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36")

func record(s *Shipper, clicks int) {
	for n := range int64(clicks) {
		s.spool.Record(&click.Click{
			At: 1_750_000_000_000 + n/50, GroupID: 3, LinkID: 1<<58 + n*n*7919, DomainID: 1, Code: "Xy7abcd",
			Outcome: click.Redirected, IP: netip.AddrFrom4([4]byte{10, byte(n * 7), byte(n >> 8), byte(n)}), UserAgent: browser,
		})
	}
}

func TestAClickArrivesAsItWasRecorded(t *testing.T) {
	want := click.Click{
		At: 1, GroupID: 2, LinkID: 3, DomainID: 4, Code: "春节", Outcome: click.Fallback, Rule: 5, Variant: 6, Head: true,
		Prefetch: true, IP: netip.MustParseAddr("2001:db8::1"), UserAgent: []byte("\xff"), Referrer: []byte("r"), Country: []byte("CN"),
		Pseudonym: 7, Place: geo.Place{Country: "CN", Region: "Jilin", City: "Changchun"},
	}
	sink := new(ledger)
	s := newShipper(t, ShipperConfig{Sink: sink})
	s.spool.Record(&want)
	must(t, s.Drain(t.Context()))
	if !reflect.DeepEqual(sink.clicks, []click.Click{want}) {
		t.Errorf("got %+v", sink.clicks)
	}
}

func TestTheSmallestAndLargestClicksMakeValidBatches(t *testing.T) {
	sink := new(ledger)
	s := newShipper(t, ShipperConfig{Sink: sink})
	long := make([]byte, 5000)
	for range 25_000 {
		s.spool.Record(&click.Click{})
	}
	for range 500 {
		s.spool.Record(&click.Click{UserAgent: long, Referrer: long})
	}
	start(t, s.Run)
	sink.await(t, 25_500)
}

func TestClicksWaitInTheSpoolWhileTheSinkFails(t *testing.T) {
	dir, sink := t.TempDir(), new(ledger)
	sink.down.Store(true)
	s := newShipper(t, ShipperConfig{Spool: openSpool(t, dir), Sink: sink})
	record(s, 10_000)
	ctx, cancel := context.WithCancel(t.Context())
	drained := make(chan error)
	go func() { drained <- s.Drain(ctx) }()
	eventually(t, "two failures", func() bool { return testutil.ToFloat64(s.failures.count) >= 2 })
	cancel()
	if err := <-drained; err == nil {
		t.Fatal("Drain reported success")
	}
	must(t, s.spool.Close())

	s = newShipper(t, ShipperConfig{Spool: openSpool(t, dir), Sink: sink})
	start(t, s.Run)
	record(s, 5)
	sink.down.Store(false)
	sink.await(t, 10_005)
}

func TestKafkaSettingsAreCheckedWithoutAConnection(t *testing.T) {
	brokers := []string{"localhost:9092"}
	for _, c := range []struct {
		kafka Kafka
		cause string
	}{
		{Kafka{}, "no Kafka broker"},
		{Kafka{Brokers: []string{"localhost"}}, "host:port"},
		{Kafka{Brokers: []string{"kafka://localhost:9092"}}, "host:port"},
		{Kafka{Brokers: brokers, Topic: "my clicks"}, "letters, digits"},
		{Kafka{Brokers: brokers, Partitions: -1}, "1 to 1024"},
		{Kafka{Brokers: brokers, Replicas: -1}, "replicas"},
		{Kafka{Brokers: brokers, User: "u"}, "needs a SASL mechanism"},
		{Kafka{Brokers: brokers, SASL: "plain", User: "u"}, "a user and a password"},
		{Kafka{Brokers: brokers, SASL: "gssapi", User: "u", Password: "p"}, `"gssapi"`},
	} {
		if err := c.kafka.Validate(); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%+v: got %v, want %q", c.kafka, err, c.cause)
		}
	}
}
