package events

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// TestOnlyPublicAddressesAreAllowed makes no connection and looks up no name.
func TestOnlyPublicAddressesAreAllowed(t *testing.T) {
	allowed, err := ParseNetworks([]string{"10.1.0.0/16", "fd00::7"})
	if err != nil {
		t.Fatal(err)
	}
	for want, addresses := range map[bool]string{
		true: "93.184.216.34 2606:4700::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822 10.1.2.3 ::ffff:10.1.2.3 fd00::7",
		false: "127.0.0.1 0.0.0.0 0.1.2.3 10.2.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 ::7f00:1 ::ffff:127.0.0.1 fe80::1%eth0 fec0::1 fd00::8 ff02::1 64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1",
	} {
		for text := range strings.FieldsSeq(addresses) {
			if err := allowed.check(netip.MustParseAddr(text)); (err == nil) != want {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
	for _, url := range []string{
		"", "127.0.0.1", "ftp://10.1.0.1/", "http://a:b@10.1.0.1/", "http://127.1/", "http://0x7f000001/", "http://2130706433/",
		"http://10.1.0.1:0/", "http://10.1.0.1:99999/", "http://10.1.0.1/a b", "http://10.1.0.1/" + strings.Repeat("a", maxURL),
	} {
		wantProblem(t, allowed.checkURL(t.Context(), url), "invalid_url:webhook")
	}
}

func (f *fixture) webhook(handler http.HandlerFunc) Webhook {
	server := httptest.NewServer(handler)
	f.tb.Cleanup(server.Close)
	w, err := f.CreateWebhook(f.tb.Context(), f.owner, server.URL, nil, "")
	f.Must(err)
	return w
}

func (f *fixture) startSender() *Sender {
	sender := f.Sender(SenderConfig{Webhooks: true, Metrics: prometheus.NewRegistry()})
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(f.tb.Context())
	running.Go(func() { _ = sender.Run(ctx) })
	f.tb.Cleanup(func() { stop(); running.Wait() })
	return sender
}

func (f *fixture) await(w Webhook, condition func(Webhook) bool) Webhook {
	f.tb.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		now, err := f.Webhook(f.tb.Context(), f.owner, w.ID)
		if f.Must(err); condition(now) {
			return now
		}
		if time.Now().After(deadline) {
			f.tb.Fatalf("the webhook stays at %+v", now)
		}
	}
}

func TestAnAddressIsCheckedWhenSavedAndWhenDialled(t *testing.T) {
	t.Parallel()
	f := onSQLite(t)
	var calls atomic.Int64
	w := f.webhook(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	if a, err := f.Test(t.Context(), f.owner, w.ID); err != nil || a.Failure != Refused || a.Status != http.StatusTemporaryRedirect {
		t.Errorf("a redirect gave %+v, %v", a, err)
	}
	f.cfg.Networks = nil
	strict := New(f.cfg)
	for _, url := range []string{w.URL, strings.Replace(w.URL, "127.0.0.1", "localhost", 1)} {
		_, err := strict.CreateWebhook(t.Context(), f.owner, url, nil, "")
		wantProblem(t, err, "address_not_allowed")
	}
	if a, err := strict.Test(t.Context(), f.owner, w.ID); err != nil || a.Failure != NotAllowed || calls.Load() != 1 {
		t.Errorf("got %+v and %v, after %d requests", a, err, calls.Load())
	}
}

// request is one that a receiver is holding. It is answered with the status sent.
type request struct {
	header http.Header
	body   []byte
	status chan int
}

func (r request) answer(t *testing.T, status, wantEvents int, secrets ...string) request {
	t.Helper()
	var body struct{ Events []Event }
	if err := json.Unmarshal(r.body, &body); err != nil || len(body.Events) != wantEvents {
		t.Errorf("got %d events and %v, want %d", len(body.Events), err, wantEvents)
	}
	for _, secret := range secrets {
		if verifier, err := standardwebhooks.NewWebhook(secret); err != nil || verifier.Verify(r.body, r.header) != nil {
			t.Errorf("the signature %q does not verify: %v", r.header.Get("Webhook-Signature"), err)
		}
	}
	r.status <- status
	return r
}

func holding(t *testing.T, requests chan request) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		held := request{r.Header, body, make(chan int, 1)}
		requests <- held
		select {
		case status := <-held.status:
			w.WriteHeader(status)
		case <-t.Context().Done():
		}
	}
}

func TestAWebhookGetsEverythingThroughFailures(t *testing.T) {
	t.Parallel()
	clicktest.Each(t, func(t *testing.T, site *clicktest.Site) {
		f := newFixture(t, site)
		requests, stuck := make(chan request, 16), make(chan request, 16)
		w := f.webhook(holding(t, requests))
		f.webhook(holding(t, stuck))
		f.Links(f.group, 4)
		f.startSender()
		f.startSender()
		<-stuck

		first := (<-requests).answer(t, 503, 4, w.Secret)
		if failing := f.await(w, func(w Webhook) bool { return w.LastError != nil }); failing.LastError.Status != 503 || failing.WaitingSince == 0 {
			t.Errorf("a failing webhook is %+v", failing)
		}
		f.Links(f.group, 1)
		repeat := <-requests
		rotated, err := f.RotateSecret(t.Context(), f.owner, w.ID)
		f.Must(err)
		if repeat.answer(t, 413, 4, w.Secret); repeat.header.Get("Webhook-Id") != first.header.Get("Webhook-Id") {
			t.Error("a repeat has another id")
		}
		for _, n := range []int{2, 2, 1} {
			(<-requests).answer(t, 204, n, w.Secret, rotated.Secret)
		}
		f.await(w, func(w Webhook) bool { return w.Delivered == 5 && w.WaitingSince == 0 && w.RetryAt == 0 })

		f.Must(f.Replay(t.Context(), f.owner, w.ID, time.Now().Add(-time.Hour).UnixMilli()))
		(<-requests).answer(t, 200, 6)
		f.await(w, func(w Webhook) bool { return w.Delivered == 11 })
		f.exec(f.Store.Shard(0), "UPDATE $.log_heads SET epoch = epoch + 1")
		f.await(w, func(w Webhook) bool { return w.LastError.Failure == Gap })
		(<-requests).answer(t, 200, 6)
	})
}

func TestAReplayOfAnExpiredWebhookSkipsNothingThatIsKept(t *testing.T) {
	t.Parallel()
	f := onSQLite(t)
	w := f.webhook(func(http.ResponseWriter, *http.Request) {})
	f.Links(f.group, 1)
	f.exec(f.Store.Shard(f.group.Shard), "UPDATE $.event_head SET expired = position")
	f.Links(f.group, 3)
	f.Must(f.Replay(t.Context(), f.owner, w.ID, time.Now().Add(time.Second).UnixMilli()))
	sender := f.startSender()
	w = f.await(w, func(w Webhook) bool { return w.Delivered >= 3 })
	if at := testutil.ToFloat64(sender.gap.WithLabelValues("webhook")); w.GapAt == 0 || int64(at) != w.GapAt/1000 {
		t.Errorf("the gap is at %d, and at %f in the metrics", w.GapAt, at)
	}
}

func TestAWebhookGoesOnWhenTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	f := onSQLite(t)
	w := f.webhook(func(http.ResponseWriter, *http.Request) {})
	f.exec(f.control(), "UPDATE $.webhooks SET worker = 7, due_at = ?", time.Now().Add(time.Hour).UnixMilli())
	f.Links(f.group, 3)
	f.startSender()
	f.await(w, func(w Webhook) bool { return w.Delivered == 3 })
}

func TestEventsThatCannotBeReadCountAsLag(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"event_head", "event_log"} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			f := onSQLite(t)
			w := f.webhook(func(http.ResponseWriter, *http.Request) {})
			f.Links(f.group, 1)
			f.exec(f.Store.Shard(f.group.Shard), "ALTER TABLE $."+table+" RENAME TO away")
			sender := f.startSender()
			f.await(w, func(Webhook) bool { return testutil.ToFloat64(sender.lag.WithLabelValues("webhook")) > 0 })
		})
	}
}

func TestRetriesStartSoonAndBackOff(t *testing.T) {
	for _, c := range []struct {
		failures           int
		asked, least, most time.Duration
	}{{1, 0, time.Second, 2 * time.Second}, {4, 0, 8 * time.Second, 10 * time.Second}, {1, time.Minute, time.Minute, time.Minute}, {5000, time.Hour, lastRetry, lastRetry}} {
		if got := retryDelay(c.failures, c.asked); got < c.least || got > c.most {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// BenchmarkWebhook offers 10,000 clicks a second on a campaign's links, and reports
// what one webhook on loopback gets meanwhile, and how fast it catches up on a replay.
func BenchmarkWebhook(b *testing.B) {
	const rate, step = 10_000, 100 * time.Millisecond
	seconds := clicktest.Size(b, "HOPLINE_SECONDS", 10)
	clicktest.EachEngine(b, func(b *testing.B, config func(testing.TB) store.Config) {
		f := newFixture(b, clicktest.New(b, storetest.Open(b, config(b))))
		links := f.Links(f.group, seconds*rate/2)
		w := f.webhook(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
		f.startSender()
		total, start := seconds*rate, time.Now()
		for sent := 0; sent < total; {
			time.Sleep(step - time.Since(start)%step)
			due := min(total, int(time.Since(start).Seconds()*rate))
			f.Must(f.recordCrowd(links, sent, due))
			sent = due
		}
		stored := time.Since(start)
		f.await(w, func(w Webhook) bool { return w.Delivered >= int64(total) })
		delivered := time.Since(start)

		since, again := start.UnixMilli(), time.Now()
		f.Must(f.Replay(b.Context(), f.owner, w.ID, since))
		f.await(w, func(w Webhook) bool { return w.Delivered >= 2*int64(total) })
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(total)/stored.Seconds(), "stored/s")
		b.ReportMetric((delivered - stored).Seconds(), "behind-s")
		b.ReportMetric(float64(total)/time.Since(again).Seconds(), "replayed/s")
		b.ReportMetric(stored.Seconds()/time.Since(again).Seconds(), "x-stored")
	})
}

// recordCrowd stores the clicks numbered from up to to, each by another person.
func (f *fixture) recordCrowd(links []link.Link, from, to int) error {
	const phone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1"
	batch := click.Batch{Segment: [16]byte{1}, First: uint64(from)}
	for i := from; i < to; i++ {
		l := links[i*7919%len(links)]
		batch.Clicks = append(batch.Clicks, click.Click{
			At: time.Now().UnixMilli() - int64(to-i)/10, GroupID: l.GroupID, LinkID: l.ID, Outcome: click.Redirected,
			IP: netip.AddrFrom4([4]byte{10, byte(i >> 8), byte(i), byte(i >> 16)}), UserAgent: []byte(phone),
		})
	}
	return f.writer.Write(f.tb.Context(), []click.Batch{batch})
}
