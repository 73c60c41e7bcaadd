package status

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/problem"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// report writes two reports, five seconds apart, between which a process answered ten requests.
func report(t *testing.T, s *store.Store, name string, at time.Time) *Reporter {
	metrics := prometheus.NewRegistry()
	r := &Reporter{Store: s, Name: name, Metrics: metrics, Log: slog.Default(), HotLinks: func(int) []HotLink {
		return []HotLink{{"go.example.com", name, 6}, {"go.example.com", "shared", 4}}
	}}
	first := r.after(Report{}, at.Add(-5*time.Second))
	promauto.With(metrics).NewCounter(prometheus.CounterOpts{Name: "hopline_redirect_requests_total"}).Add(10)
	lookups := promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{Name: "hopline_redirect_lookups_total"}, []string{"layer"})
	lookups.WithLabelValues("cache").Add(9)
	lookups.WithLabelValues("database").Add(1)
	for _, report := range []Report{first, r.after(first, at)} {
		if err := r.write(t.Context(), report); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestOverviewAddsUpTheLivingProcesses(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		soon := time.Now().Add(time.Hour) // never silent, however slow the test
		report(t, s, "a", soon)
		report(t, s, "b", soon)
		report(t, s, "stopped", soon).withdraw(t.Context())
		report(t, s, "killed", time.Now().Add(-time.Minute))
		report(t, s, "forgotten", time.Now().Add(-time.Hour))

		o, err := New(s).Overview(t.Context(), account.Actor{Admin: true})
		if err != nil {
			t.Fatal(err)
		}
		if len(o.Processes) != 3 || o.Silent != 1 || o.Total.RedirectsPerSecond != 4 || o.Total.Hits() != 18 || o.Total.AllLookups() != 20 {
			t.Errorf("the overview is %+v", o)
		}
		if want := []HotLink{{"go.example.com", "shared", 8}, {"go.example.com", "a", 6}, {"go.example.com", "b", 6}}; !slices.Equal(o.HotLinks, want) {
			t.Errorf("the hot links are %v, want %v", o.HotLinks, want)
		}
		if _, err := New(s).Overview(t.Context(), account.Actor{Role: account.Owner}); !problem.Is(err, problem.Forbidden) {
			t.Errorf("an owner got %v", err)
		}
	})
}
