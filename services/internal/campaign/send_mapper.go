package campaign

import (
	"cmp"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// source says where a row's URL comes from: the template or, if that is nil, a
// whole cell.
type source struct {
	template template
	column   int
	// otherwise stands in for an empty cell, unless it is empty too.
	otherwise string
}

// sources holds those of all that a send makes of a row.
type sources struct {
	links, variants []source
	// shared has those of Send.Shared, by their templates.
	shared  map[string]source
	message *message.Template // may be nil
	unique  int               // a column, or -1
}

func (l *Layout) sources() (all sources, err error) {
	own := source{column: l.Column(URL)}
	if l.Template != "" {
		if own.template, err = l.urlTemplate("template", l.Template); err != nil {
			return all, err
		}
	}
	all.links, all.shared = slices.Repeat([]source{own}, l.Send.PerRow()), map[string]source{}
	for _, t := range l.Send.templates() {
		if all.shared[t.text], err = l.source(t.param, t.text); err != nil {
			return all, err
		}
	}
	for i, named := range l.Send.Links {
		all.links[i] = all.shared[named.Template]
	}
	for _, v := range l.Send.Variants {
		from, differs := all.shared[v.URL]
		if !differs {
			from = all.links[l.Send.Main()]
		}
		all.variants = append(all.variants, from)
	}
	if all.unique, err = l.uniqueColumn(); err != nil || l.Send.Message == "" {
		return all, err
	}
	all.message, err = l.parseMessage()
	return all, err
}

func (l *Layout) source(param, text string) (source, error) {
	t, err := parseTemplate(param, text, l)
	if err != nil {
		return source{}, err
	}
	if len(t) == 2 && t[0].text+t[1].text == "" {
		return source{column: t[0].column, otherwise: withScheme(t[0].otherwise)}, nil
	}
	t, err = l.urlTemplate(param, text)
	return source{template: t}, err
}

func (l *Layout) urlTemplate(param, text string) (template, error) {
	t, err := parseTemplate(param, withScheme(text), l)
	// A rule or an opt-out may well lead to sms: or mailto:, which have no slashes.
	if err == nil && !hasScheme(t[0].text) && (param == "template" || !link.HasScheme(t[0].text)) {
		return nil, problem.Field(param, "invalid_template", "must start with a scheme, as in {example}", "https://example.com/o?u={phone}")
	}
	return t, err
}

// optionText is the template that an option gives.
type optionText struct{ param, text string }

// templates returns those of the send's URLs.
func (s *Send) templates() (all []optionText) {
	for _, l := range s.Links {
		all = append(all, optionText{"link", l.Template})
	}
	for _, v := range s.Variants {
		all = append(all, optionText{"variants", v.URL})
	}
	_ = s.Shared.EachURL(func(field string, url *string) error {
		all = append(all, optionText{field, *url})
		return nil
	})
	return slices.DeleteFunc(all, func(t optionText) bool { return t.text == "" })
}

func (l *Layout) parseMessage() (*message.Template, error) {
	ownCode := l.where(func(i int) bool {
		return fold(l.Name(i)) == string(Code) && i != l.Column(Code) && !slices.Contains(l.Stale, i)
	})
	return message.Parse(l.Send.Message, message.Scope{
		Links: l.Send.Names(), Bare: l.Send.BareLinks, HasHeader: l.hasHeader, OwnCode: len(ownCode) > 0,
		Find: func(name string) (int, error) { return l.find("message", name) },
	})
}

// sourceOf returns that of link i in a row that has drawn a variant.
func (m *Mapper) sourceOf(variant, i int) source {
	if len(m.variants) > 0 && i == m.layout.Send.Main() {
		return m.variants[variant]
	}
	return m.links[i]
}

// Drafts returns all of the links of a campaign's row, in the order of Send.Links,
// or an error that has been through Blame. variant is an index of Send.Variants,
// if there are any.
func (m *Mapper) Drafts(row sheet.Row, variant int) ([]link.Draft, error) {
	if err := cmp.Or(m.checkRow(row), m.checkUnique(row)); err != nil {
		return nil, m.Blame(row, err)
	}
	drafts := make([]link.Draft, len(m.links))
	for i := range drafts {
		var err error
		if drafts[i], err = m.draft(row, variant, i); err != nil {
			return nil, m.BlameLink(row, variant, i, err)
		}
	}
	if err := m.checkMessage(row); err != nil {
		return nil, err
	}
	return drafts, nil
}

// sharedSettings returns what link i of a row takes of Send.Shared.
func (m *Mapper) sharedSettings(row sheet.Row, i int) (s link.Settings, err error) {
	send := &m.layout.Send
	if send.IsOptOut(i) {
		return link.Settings{Title: send.Shared.Title, Tags: send.Shared.Tags}, nil
	}
	if s = send.Shared; s.FallbackURL != "" {
		if s.FallbackURL, err = m.url(row, m.shared[s.FallbackURL]); err != nil {
			return s, err
		}
	}
	if s.Rules = nil; i != send.Main() {
		return s, nil
	}
	for _, rule := range send.Shared.Rules {
		if rule.URL, err = m.destination(row, m.shared[rule.URL]); err != nil {
			return s, err
		}
		s.Rules = append(s.Rules, rule)
	}
	return s, nil
}

// checkUnique also refuses a broken cell, which looks like a repeat of others that are.
func (m *Mapper) checkUnique(row sheet.Row) error {
	if m.unique < 0 {
		return nil
	}
	if _, p := m.placeholderValue(row, m.unique); p != nil {
		return m.blameCell(row, m.unique, p)
	}
	if row.Repeats != 0 {
		return m.blameCell(row, m.unique, problem.New(problem.Invalid, "repeated_value", "repeats row {first}", row.Repeats))
	}
	return nil
}

// MessageTemplate returns the campaign's message, or nil if it has none.
func (m *Mapper) MessageTemplate() *message.Template { return m.message }

func (m *Mapper) checkMessage(row sheet.Row) error {
	if m.message == nil {
		return nil
	}
	for _, cell := range m.message.Cells() {
		if _, err := m.neededValue(row, cell.Column, cell.Name, cell.Optional); err != nil {
			return err
		}
	}
	if column, p := m.message.CheckStart(func(column int) string { return m.fillValue(row, column) }); p != nil {
		return m.blameCell(row, column, p)
	}
	return nil
}

// Message returns a row's finished message, given its links in the order of
// Send.Links. It is empty if the campaign has none.
func (m *Mapper) Message(row sheet.Row, links []message.Link) (string, error) {
	if err := m.checkMessage(row); err != nil || m.message == nil {
		return "", err
	}
	return m.message.Fill(func(column int) string { return m.fillValue(row, column) }, links), nil
}
