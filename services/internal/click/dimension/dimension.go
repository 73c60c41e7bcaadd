// Package dimension has the one table of the ways in which clicks are divided.
// The log's columns and filters, the totals, the breakdowns, the CSV files and
// the dashboard's lists are all made from it.
package dimension

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/click/geo"
	"github.com/hopline/hopline/services/internal/click/tally"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/problem"
)

// Values is a click's value in each dimension, or empty where it has none. The
// JSON names are those of a click in the API.
type Values struct {
	Country      string `json:"country"`
	Region       string `json:"region"`
	City         string `json:"city"`
	Network      string `json:"network"` // the name of an autonomous system, or a carrier
	Site         string `json:"site"`
	ReferrerHost string `json:"-"` // the API gives the whole referrer
	Device       string `json:"device"`
	Browser      string `json:"browser"`
	OS           string `json:"os"`         // an id; useragent.DisplayName gives the name
	BotReason    string `json:"bot_reason"` // empty for a person
}

// Topic is a set of dimensions that are shown together.
type Topic int

// The topics. Only bots have a value in the dimensions of Bots, so their
// breakdowns count bots whatever a report asks for.
const (
	Source Topic = iota
	Place
	Client
	Bots
)

// Dimension is one way of dividing clicks.
type Dimension struct {
	// Name is that of its breakdown, its filter and its CSV column.
	Name string
	// List names its ranking in the dashboard, and the term for its title.
	List  string
	Topic Topic
	// In returns its field of v.
	In func(v *Values) *string

	// Column holds it in click_log. Number stands for it in stored totals, and
	// is never changed or used again.
	Column string
	Number tally.Dimension
	// InCountry counts a value apart for each country, as two may have a city of one name.
	InCountry bool
	// Fold is set for a dimension that is not stored. It has the Column and Number
	// of one that is, and Fold cuts a stored value down to an ending of itself.
	Fold func(stored string) string

	// Parse checks and normalises what a user filters by. Nil takes it as it is.
	Parse func(text string) (string, error)
}

// All is every dimension, in the order in which they are shown. Numbers 1, 10
// and 11 belong to package tally.
var All = []Dimension{
	{
		Name: "country", List: "countries", Topic: Place, Column: "country", Number: 2, Parse: parseCountry,
		In: func(v *Values) *string { return &v.Country },
	},
	{
		Name: "region", List: "regions", Topic: Place, Column: "region", Number: 3, InCountry: true,
		In: func(v *Values) *string { return &v.Region },
	},
	{
		Name: "city", List: "cities", Topic: Place, Column: "city", Number: 4, InCountry: true,
		In: func(v *Values) *string { return &v.City },
	},
	{
		Name: "network", List: "networks", Topic: Place, Column: "network", Number: tally.Network,
		In: func(v *Values) *string { return &v.Network },
	},
	{
		Name: "site", List: "referrers", Topic: Source, Column: "referrer_host", Number: tally.Referrer, Fold: SiteOf, Parse: parseSite,
		In: func(v *Values) *string { return &v.Site },
	},
	{
		Name: "referrer", List: "hosts", Topic: Source, Column: "referrer_host", Number: tally.Referrer, Parse: parseHost,
		In: func(v *Values) *string { return &v.ReferrerHost },
	},
	{
		Name: "device", List: "devices", Topic: Client, Column: "device", Number: 8, Parse: parseDevice,
		In: func(v *Values) *string { return &v.Device },
	},
	{
		Name: "browser", List: "browsers", Topic: Client, Column: "browser", Number: 6,
		In: func(v *Values) *string { return &v.Browser },
	},
	{
		Name: "os", List: "systems", Topic: Client, Column: "os", Number: 7, Parse: parseSystem,
		In: func(v *Values) *string { return &v.OS },
	},
	{
		Name: "bot_reason", List: "bots", Topic: Bots, Column: "bot_reason", Number: 9,
		In: func(v *Values) *string { return &v.BotReason },
	},
}

// Stored is those of All that have a column and totals of their own.
var Stored = slices.DeleteFunc(slices.Clone(All), func(d Dimension) bool { return d.Fold != nil })

// FillFolded sets the values that are not stored, from those that are.
func (v *Values) FillFolded() {
	for _, d := range All {
		if d.Fold != nil {
			*d.In(v) = d.Fold(*d.stored().In(v))
		}
	}
}

// Count adds c to b under each of v's values.
func (v *Values) Count(b *tally.Builder, c tally.Count) {
	for i := range Stored {
		if d := &Stored[i]; d.InCountry {
			b.AddPlace(d.Number, v.Country, *d.In(v), c)
		} else {
			b.Add(d.Number, *d.In(v), c)
		}
	}
}

// Decode returns the value that a key of a tally stands for, and its country if
// d is InCountry.
func (d Dimension) Decode(key []byte) (value, country string) {
	const countryCode = 2
	switch value = string(key); {
	case d.Fold != nil:
		return d.Fold(value), ""
	case d.InCountry && len(value) > countryCode:
		return value[countryCode:], value[:countryCode]
	}
	return value, ""
}

// Named returns the Values that lookup gives for the names of the dimensions.
func Named(lookup func(name string) string) (v Values) {
	for _, d := range All {
		*d.In(&v) = lookup(d.Name)
	}
	return v
}

func parseCountry(text string) (string, error) {
	code := geo.Country([]byte(text))
	if code == "" {
		return "", problem.Field("country", "invalid_option:country", "must be a two-letter ISO 3166 code")
	}
	return code, nil
}

func parseDevice(text string) (string, error) {
	if !slices.Contains(useragent.Devices(), text) {
		return "", problem.Field("device", "invalid_option:one_of", "must be one of {choices}", strings.Join(useragent.Devices(), ", "))
	}
	return text, nil
}

// parseSystem also takes the name that the dashboard shows, such as iOS.
func parseSystem(text string) (string, error) {
	for _, id := range useragent.Systems() {
		if strings.EqualFold(text, id) || strings.EqualFold(text, useragent.DisplayName(id)) {
			return id, nil
		}
	}
	return "", problem.Field("os", "invalid_option:one_of", "must be one of {choices}", strings.Join(useragent.Systems(), ", "))
}

func parseHost(text string) (string, error) { return strings.ToLower(text), nil }

func parseSite(text string) (string, error) { return SiteOf(strings.ToLower(text)), nil }
