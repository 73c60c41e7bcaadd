// Package campaign makes sense of the sheets that people upload: it finds
// their columns and turns each row into the link that it asks for. It also
// describes the jobs that carry out campaigns and fixes.
package campaign

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

// None, in place of a column, says that the file has no column for a field.
const None = "none"

// NoHeader, as Options.HeaderRow, says that the first row is a recipient.
const NoHeader = -1

// UTMParams are the tracking parameters, in the order they are added.
var UTMParams = []string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}

// Options are the user's choices for a file. What is empty is detected.
type Options struct {
	Sheet     string
	Encoding  string
	Delimiter string
	HeaderRow int64
	// Columns gives a header, a letter, a number from 1, or None.
	Columns map[Field]string
	// Template makes each destination from the row, in place of a URL column.
	Template string
	// UTM holds values by the names in UTMParams. They may have placeholders.
	UTM map[string]string
	// Zone is the IANA time zone of dates that name none; UTC if empty.
	Zone      string
	DateOrder DateOrder
	// Now is the time that a campaign's expiries must follow; any if zero.
	Now time.Time

	// Send is completed by Open, which knows the zone, with the fields in sendForm.
	Send     Send
	sendForm url.Values
}

// ParseOptions reads options by their names in the API, and ignores empty
// ones. Names other than those and the caller's own are refused, since a
// misspelt option would otherwise shape every link of the file. So is a name with two
// values, other than "link".
func ParseOptions(purpose Purpose, form url.Values, own ...string) (Options, error) {
	o := Options{Columns: map[Field]string{}, UTM: map[string]string{}, sendForm: url.Values{}}
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if values := form[name]; len(values) > 1 && name != "link" {
			return Options{}, problem.Field(name, "repeated_option", "is given twice, as {first:.60q} and as {second:.60q}; give one", values[0], values[1])
		}
		if purpose == ForCampaign && isSendParam(name) {
			o.sendForm[name] = form[name]
			continue
		}
		value := strings.TrimSpace(form.Get(name))
		if value == "" || slices.Contains(own, name) {
			continue
		}
		if err := o.set(purpose, name, value); err != nil {
			return Options{}, err
		}
	}
	return o, nil
}

func (o *Options) set(purpose Purpose, name, value string) error {
	field := Field(strings.TrimSuffix(name, "_column"))
	switch {
	case name == field.Param() && slices.Contains(purpose.Fields(), field):
		o.Columns[field] = value
	case name == "template" && purpose == ForCampaign:
		o.Template = tidyTemplate(value)
	case slices.Contains(UTMParams, name) && purpose == ForCampaign:
		o.UTM[name] = tidyTemplate(value)
	case name == "sheet":
		o.Sheet = value
	case name == "encoding":
		o.Encoding = value
	case name == "delimiter":
		o.Delimiter = value
	case name == "tz":
		o.Zone = value
	case name == "date_order":
		o.DateOrder = DateOrder(value)
	case name == "header_row":
		return o.setHeaderRow(value)
	default:
		return unknownOption(name)
	}
	return nil
}

func unknownOption(name string) error {
	return problem.New(problem.Invalid, "unknown_option", "{name:.60q} is not an option of this request", name)
}

func (o *Options) setHeaderRow(value string) error {
	n, err := strconv.ParseInt(value, 10, 64)
	switch {
	case value == None || value == "0":
		o.HeaderRow = NoHeader
	case err != nil || n < 0:
		return problem.Field("header_row", "invalid_header_row", `{value:.20q} is not a row number or "none"`, value)
	default:
		o.HeaderRow = n
	}
	return nil
}

// columnNames returns every name by which the options refer to a column.
func (o Options) columnNames() []string {
	names := slices.DeleteFunc(slices.Collect(maps.Values(o.Columns)), func(name string) bool { return name == None })
	names = append(names, (&Layout{Template: o.Template, UTM: o.UTM, Send: o.Send}).placeholders()...)
	return append(names, o.Send.Unique)
}

// complete checks the options, and reads those of the send.
func (o *Options) complete() (err error) {
	if o.DateOrder != "" && o.DateOrder != DayFirst && o.DateOrder != MonthFirst {
		return problem.Field("date_order", "invalid_date_order", "must be {day_first:q} or {month_first:q}", DayFirst, MonthFirst)
	}
	if o.Template != "" && o.Columns[URL] != "" && o.Columns[URL] != None {
		return problem.Field("template", "conflicting_options:template", "give either a template or a URL column, not both")
	}
	if o.Send, err = o.Send.with(o.sendForm, o.Zone, o.DateOrder); err != nil {
		return err
	}
	if len(o.Send.Links) > 0 && (o.Template != "" || o.Columns[URL] != "" && o.Columns[URL] != None) {
		return linksConflict()
	}
	return nil
}
