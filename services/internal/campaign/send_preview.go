package campaign

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
)

// FirstLinkName is what a campaign's one link is called once it gets company.
const FirstLinkName = "main"

// LinkOffer has the options that would turn a message's plain URLs into named
// links. They take the place of a template or a URL column.
type LinkOffer struct {
	// URLs are those that were found.
	URLs    []string    `json:"urls"`
	Message string      `json:"message"`
	Links   []NamedLink `json:"links"`
	OptOut  string      `json:"opt_out,omitempty"`
}

// LinkOffer returns nil if the message has no plain URL other than short links.
// The layout need not be complete.
func (l *Layout) LinkOffer(isShortLink func(url string) bool) *LinkOffer {
	offer := &LinkOffer{Message: l.Send.Message, Links: slices.Clone(l.Send.Links), OptOut: l.Send.OptOut}
	if own := l.Destination(); len(offer.Links) == 0 && (own != "" || l.Send.variantsLead()) {
		offer.Links = []NamedLink{{FirstLinkName, own}}
	}
	if len(offer.Links) == 1 {
		offer.Message = message.NameLink(offer.Message, offer.Links[0].Name)
	}
	var pasted []message.Pasted
	offer.Message, pasted = message.NameURLs(offer.Message, (&Send{Links: offer.Links}).Names(), MaxLinks-len(offer.Links), isShortLink)
	if len(pasted) == 0 {
		return nil
	}
	for _, p := range pasted {
		offer.URLs, offer.Links = append(offer.URLs, p.URL), append(offer.Links, NamedLink{p.Name, p.URL})
		if p.OptOut && offer.OptOut == "" {
			offer.OptOut = p.Name
		}
	}
	return offer
}

// Destination returns the template of a campaign's one unnamed link, or "".
func (l *Layout) Destination() string {
	if column := l.Column(URL); column >= 0 {
		return l.Placeholder(column)
	}
	return l.Template
}

// Placeholder returns what stands for a column in a template or a message: its
// header in braces or, if that would mean something else, its letter or number.
func (l *Layout) Placeholder(column int) string {
	for _, name := range []string{l.Name(column), sheet.ColumnName(column)} {
		text := "{" + name + "}"
		if i, err := l.find("", name); err == nil && i == column && !strings.ContainsAny(name, "{}|\n") && slices.Equal(message.ColumnNames(text), []string{name}) {
			return text
		}
	}
	return "{" + strconv.Itoa(column+1) + "}"
}

// MessageRow returns a row as a message.Survey takes it. code is the row's own, if any.
func (m *Mapper) MessageRow(row sheet.Row, code string) message.Row {
	return message.Row{Number: row.Number, Code: code, Cell: func(column int) string { return m.fillValue(row, column) }}
}
