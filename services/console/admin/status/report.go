// Package status shows administrators every process of an installation. Each
// process writes a short report to the control schema every few seconds, so a
// console needs neither their addresses nor a Prometheus server.
package status

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	interval = 5 * time.Second
	// A process is silent once it has missed some reports, and forgotten much later.
	silentAfter    = 4 * interval
	forgottenAfter = 15 * time.Minute
	hotLinks       = 10
)

// Layers are the parts of the read path that can answer a look-up, the cheapest first.
var Layers = []string{"cache", "run", "filter", "negative", "redis", "database"}

// Report is what a process says about itself. Its JSON form is stored. Times
// are Unix milliseconds.
type Report struct {
	Name          string
	Roles         []string
	Version       string
	StartedAt, At int64
	Figures
	HotLinks []HotLink
	Warnings []Warning
}

// Figures count from the start of a process, unless they describe the present.
type Figures struct {
	Redirects          int64
	RedirectsPerSecond float64
	Lookups            map[string]int64 // by layer
	CachedLinks        int64
	SpoolBacklog       int64 // bytes
	DroppedClicks      int64
	LagMessages        int64
	LagSeconds         float64
	Memory             int64 // bytes
}

// HotLink is a link and its requests in the last minute.
type HotLink struct {
	Host, Code string
	Requests   int64
}

// AllLookups adds up Lookups.
func (f *Figures) AllLookups() (n int64) {
	for _, count := range f.Lookups {
		n += count
	}
	return n
}

// Hits counts the look-ups that did not reach the database.
func (f *Figures) Hits() int64 { return f.AllLookups() - f.Lookups["database"] }

func (f *Figures) add(other Figures) {
	f.Redirects += other.Redirects
	f.RedirectsPerSecond += other.RedirectsPerSecond
	f.CachedLinks += other.CachedLinks
	f.SpoolBacklog += other.SpoolBacklog
	f.DroppedClicks += other.DroppedClicks
	f.LagMessages += other.LagMessages
	f.LagSeconds = max(f.LagSeconds, other.LagSeconds)
	f.Memory += other.Memory
	for layer, count := range other.Lookups {
		f.Lookups[layer] += count
	}
}

func gather(metrics prometheus.Gatherer) Figures {
	f := Figures{Lookups: map[string]int64{}}
	sums := map[string]*int64{
		"hopline_redirect_requests_total": &f.Redirects, "hopline_redirect_cache_links": &f.CachedLinks,
		"hopline_spool_backlog_bytes": &f.SpoolBacklog, "hopline_spool_dropped_total": &f.DroppedClicks,
		"hopline_consumer_lag_messages": &f.LagMessages, "process_resident_memory_bytes": &f.Memory,
	}
	families, _ := metrics.Gather() // a collector that fails leaves out only its own
	for _, family := range families {
		for _, series := range family.GetMetric() {
			value := series.GetCounter().GetValue() + series.GetGauge().GetValue()
			switch name := family.GetName(); {
			case sums[name] != nil:
				*sums[name] += int64(value)
			case name == "hopline_redirect_lookups_total":
				f.Lookups[series.GetLabel()[0].GetValue()] += int64(value)
			case name == "hopline_consumer_lag_seconds":
				f.LagSeconds = max(f.LagSeconds, value)
			}
		}
	}
	return f
}
