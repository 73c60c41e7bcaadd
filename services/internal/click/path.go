package click

import "context"

// Topic is a Kafka topic. Cluster is the id that its brokers give, or empty if
// that is not known.
type Topic struct {
	Cluster string `json:"cluster,omitempty" db:"kafka_cluster"`
	Name    string `json:"name,omitempty" db:"kafka_topic"`
}

// Progress says that a segment's clicks below Next are in a partition of the topic.
type Progress struct {
	Segment   [16]byte
	Partition int
	Next      uint64
	// FromStart says that they went there from the segment's first on.
	FromStart bool
}

// Sources maps the installations whose batches are taken to the time from which
// their clicks are not, or to zero.
type Sources map[string]int64

// Take returns the clicks to be counted of a batch that an installation served.
func (s Sources) Take(installation string, batch Batch) Batch {
	until, known := s[installation]
	batch.Unnamed = installation == ""
	for i := range batch.Clicks {
		if !known || (until != 0 && batch.Clicks[i].At >= until) {
			batch.Clicks = batch.Clicks[:i]
			break
		}
	}
	return batch
}

// Part is the share of some batches that is stored in one place, and so fails on
// its own.
type Part struct {
	// Lane names the place. The parts of a lane must be written in order.
	Lane int64
	// Write takes each click once, however often and by however many processes it
	// is called.
	Write func(context.Context) error
}
