package rig

import (
	"bytes"
	"net/http"
	"slices"
	"testing"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metrics is one reading of a process's /metrics, by name.
type Metrics map[string]*dto.MetricFamily

// Metrics reads /metrics.
func (p *Process) Metrics(t testing.TB) Metrics {
	t.Helper()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(p.Ops(t, "/metrics").Want(http.StatusOK).Body))
	check(t, err)
	return families
}

// Metric reads /metrics and returns [Metrics.Sum]. It ends the test if there is no such metric.
func (p *Process) Metric(t testing.TB, name string, labels ...string) float64 {
	t.Helper()
	metrics := p.Metrics(t)
	if metrics[name] == nil {
		t.Fatalf("%s has no metric %s", p.Name, name)
	}
	return metrics.Sum(name, labels...)
}

// Sum adds up the series of a metric that have all the labels, given as "name=value". A
// histogram counts as its number of observations, and an absent metric as zero.
func (m Metrics) Sum(name string, labels ...string) (sum float64) {
	for _, series := range m[name].GetMetric() {
		matched := 0
		for _, label := range series.GetLabel() {
			if slices.Contains(labels, label.GetName()+"="+label.GetValue()) {
				matched++
			}
		}
		if matched == len(labels) {
			sum += series.GetCounter().GetValue() + series.GetGauge().GetValue() + float64(series.GetHistogram().GetSampleCount())
		}
	}
	return sum
}
