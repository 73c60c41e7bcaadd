package dashboard

import (
	"github.com/hopline/hopline/services/internal/click/dimension"
	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/tally"
)

// chip is a dimension's value that a page is filtered by.
type chip struct{ Name, Value, Title, Label string }

func (p *scopedPage) Chips() (chips []chip) {
	for _, d := range dimension.All {
		if value := *d.In(&p.where); value != "" {
			chips = append(chips, chip{d.Name, value, p.r.Term("filter", d.Name), p.r.filterName(d, value)})
		}
	}
	return chips
}

func (r *request) filterName(d dimension.Dimension, value string) string {
	switch {
	case value != dimension.None:
		return r.valueName(d.Name, value)
	case d.Number == tally.Referrer:
		return r.T("Direct, SMS or e-mail")
	}
	return "–"
}

// filterParams returns the name of each filter, followed by its value.
func (f *frame) filterParams() (pairs []string) {
	for _, d := range dimension.All {
		pairs = append(pairs, d.Name, f.Param(d.Name))
	}
	return pairs
}

// narrowed returns the page's address with one more filter. A region or city comes
// with its country, and a kind of bot with the figures of bots.
func (p *scopedPage) narrowed(d dimension.Dimension, value, country string) string {
	switch {
	case country != "":
		return p.With(d.Name, value, "country", country)
	case d.Topic == dimension.Bots:
		return p.With(d.Name, value, "metric", "bots")
	}
	return p.With(d.Name, value)
}

// GeoDate is that of the built-in table of countries and networks.
func (*frame) GeoDate() string { return geo.TableDate() }
