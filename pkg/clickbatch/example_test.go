package clickbatch_test

import (
	"fmt"
	"log"

	"github.com/hopline/hopline/pkg/clickbatch"
	"github.com/hopline/hopline/pkg/clickv1"
)

// A consumer takes each click once by remembering how far it has come in each
// segment. Here the second message repeats a click of the first.
func ExampleDecode() {
	next := map[string]uint64{} // keep this with your results, in one transaction

	for _, value := range [][]byte{message(0, "sale", "jobs"), message(1, "jobs", "help")} {
		batch, err := clickbatch.Decode(value)
		if err != nil {
			log.Fatal(err)
		}
		segment := string(batch.GetSegment())
		for i, click := range batch.GetClicks() {
			if index := batch.GetFirst() + uint64(i); index >= next[segment] {
				fmt.Printf("click %d: /%s\n", index, click.GetCode())
				next[segment] = index + 1
			}
		}
	}
	// Output:
	// click 0: /sale
	// click 1: /jobs
	// click 2: /help
}

// message stands for the value of a Kafka record.
func message(first uint64, codes ...string) []byte {
	batch := &clickv1.Batch{Segment: []byte("0123456789abcdef"), First: first}
	for _, code := range codes {
		batch.Clicks = append(batch.Clicks, &clickv1.Click{Code: []byte(code)})
	}
	value, err := clickbatch.Encode(batch)
	if err != nil {
		log.Fatal(err)
	}
	return value
}
