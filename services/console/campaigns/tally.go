package campaigns

import (
	"math"

	"github.com/hopline/hopline/services/internal/conversion"
)

// Tally is what some recipients did.
type Tally struct {
	Recipients int64 // rows that got their links
	Clicked    int64 // those of whose links a person opened any
	Clicks     int64
	// Converted counts the rows with a conversion, and ConvertedUnclicked those of
	// them that are not in Clicked.
	Converted, ConvertedUnclicked int64
	conversion.Totals
}

// counts lists what adds up besides Revenue, for all code that sums or stores a Tally.
func (t *Tally) counts() [6]*int64 {
	return [...]*int64{&t.Recipients, &t.Clicked, &t.Clicks, &t.Converted, &t.ConvertedUnclicked, &t.Conversions}
}

func (t *Tally) add(other Tally) {
	more := other.counts()
	for i, n := range t.counts() {
		*n += *more[i]
	}
	t.Revenue.Add(other.Revenue...)
}

// Rate returns the share of the recipients who clicked, from 0 to 1, to four places.
func (t Tally) Rate() float64 {
	return math.Round(1e4*float64(t.Clicked)/float64(max(t.Recipients, 1))) / 1e4
}

// tallyOf is the Tally of one recipient.
func tallyOf(clicks int64, sales conversion.Totals) Tally {
	clicked, converted := min(clicks, 1), min(sales.Conversions, 1)
	return Tally{Recipients: 1, Clicked: clicked, Clicks: clicks, Converted: converted, ConvertedUnclicked: converted * (1 - clicked), Totals: sales}
}
