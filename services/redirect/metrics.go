package redirect

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// layer is the part of the read path that answered a look-up.
type layer uint8

const (
	byCache layer = iota
	byRun
	byFilter
	byNegative
	byRedis
	byDatabase
)

var layerNames = [...]string{byCache: "cache", byRun: "run", byFilter: "filter", byNegative: "negative", byRedis: "redis", byDatabase: "database"}

// metrics holds each labelled counter itself, so that a request looks none up.
type metrics struct {
	lookups   [len(layerNames)]prometheus.Counter
	responses [600]prometheus.Counter // by status
	loads     prometheus.Counter
	runLoads  prometheus.Counter
	duration  prometheus.Histogram
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	factory := promauto.With(registerer)
	m := &metrics{
		loads: factory.NewCounter(prometheus.CounterOpts{
			Name: "hopline_redirect_loads_total", Help: "Loads from Redis or the database, each shared by concurrent requests.",
		}),
		runLoads: factory.NewCounter(prometheus.CounterOpts{
			Name: "hopline_redirect_run_loads_total", Help: "Reads of a run of up to 4,096 links that were made together.",
		}),
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "hopline_redirect_duration_seconds", Help: "Time in the redirect handler.",
			Buckets: []float64{0.0001, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5},
		}),
	}
	lookups := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "hopline_redirect_lookups_total", Help: "Look-ups of a code, by the layer that answered.",
	}, []string{"layer"})
	for i, name := range layerNames {
		m.lookups[i] = lookups.WithLabelValues(name)
	}
	responses := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "hopline_redirect_requests_total", Help: "Requests for short links, by status.",
	}, []string{"status"})
	for _, status := range []int{200, 301, 302, 303, 307, 308, 400, 403, 404, 405, 410, 413, 429, 503} {
		m.responses[status] = responses.WithLabelValues(strconv.Itoa(status))
	}
	return m
}

func watchCache(registerer prometheus.Registerer, c *cache, runs *runTable) {
	factory := promauto.With(registerer)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "hopline_redirect_cache_links", Help: "Links in the local cache."}, func() float64 {
		entries, _ := c.size()
		return float64(entries) + float64(runs.links.Load())
	})
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "hopline_redirect_cache_bytes", Help: "Size of the local cache."}, func() float64 {
		_, bytes := c.size()
		return float64(bytes) + float64(c.lent.Load())
	})
}
