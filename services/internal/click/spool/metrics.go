package spool

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	droppedFull, droppedClosed, droppedDisk prometheus.Counter
	lost, damagedBytes, syncs, syncFailures prometheus.Counter
}

func newMetrics(s *Spool) *metrics {
	with := promauto.With(s.config.Metrics)
	gauge := func(name, help string, value func() int64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	gauge("hopline_spool_backlog_bytes", "Bytes of clicks that wait to be shipped.", s.Backlog)
	gauge("hopline_spool_used_bytes", "Disk space that the spool has reserved.", s.used.Load)
	gauge("hopline_spool_limit_bytes", "The most disk space that the spool may use.", func() int64 { return s.config.MaxBytes })
	with.NewCounterFunc(prometheus.CounterOpts{Name: "hopline_spool_recorded_total", Help: "Clicks written to the spool."},
		func() float64 {
			recorded, _ := s.counts()
			return float64(recorded)
		})
	dropped := with.NewCounterVec(prometheus.CounterOpts{
		Name: "hopline_spool_dropped_total", Help: "Clicks that could not be written to the spool.",
	}, []string{"reason"})
	return &metrics{
		droppedFull:   dropped.WithLabelValues("full"),
		droppedClosed: dropped.WithLabelValues("closed"),
		droppedDisk:   dropped.WithLabelValues("disk"),
		lost:          counter("hopline_spool_lost_total", "Clicks missing between the whole records of the spool."),
		damagedBytes:  counter("hopline_spool_damaged_bytes_total", "Bytes of the spool that were part of no whole record."),
		syncs:         counter("hopline_spool_syncs_total", "Times that the spool was synced because its clicks were not shipped in time."),
		syncFailures:  counter("hopline_spool_sync_failures_total", "Failed attempts to sync the spool."),
	}
}

func (m *metrics) drop(why error) {
	switch {
	case errors.Is(why, errFull):
		m.droppedFull.Inc()
	case errors.Is(why, errClosed):
		m.droppedClosed.Inc()
	default:
		m.droppedDisk.Inc()
	}
}
