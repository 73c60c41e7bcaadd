package status

import (
	"github.com/prometheus/client_golang/prometheus"
)

// Warning is something that an operator should mend.
type Warning struct {
	Code string
	// Server is the database server that it concerns, or empty.
	Server string
}

// warningCodes names the gauges that raise a warning while they are above zero.
var warningCodes = map[string]string{
	"hopline_database_went_back":     "database_went_back",
	"hopline_replica_passed_over":    "replica_passed_over",
	"hopline_kafka_missing_replicas": "kafka_missing_replicas",
	"hopline_http_untrusted_proxy":   "untrusted_proxy",
}

func gatherWarnings(metrics prometheus.Gatherer) (warnings []Warning) {
	families, _ := metrics.Gather() // a collector that fails leaves out only its own
	for _, family := range families {
		code := warningCodes[family.GetName()]
		for _, series := range family.GetMetric() {
			if code == "" || series.GetGauge().GetValue() <= 0 {
				continue
			}
			warning := Warning{Code: code}
			for _, label := range series.GetLabel() {
				if label.GetName() == "server" {
					warning.Server = label.GetValue()
				}
			}
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
