package campaign

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/message"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// Limits of a send.
const (
	// MaxLinks is the most links that a row can have.
	MaxLinks = 20
	// MaxName is the most characters in the name of a link or a variant.
	MaxName = 32
)

// Send is what a campaign makes of each row beyond one plain link. Its JSON form
// is stored, and its zero value asks for nothing.
type Send struct {
	// Links is empty if each row has one link, with no name.
	Links []NamedLink `json:"links,omitempty"`
	// OptOut names the link by which a recipient asks for no more. It has to work
	// for good, so of Shared it takes only the title and tags.
	OptOut string `json:"opt_out,omitempty"`
	// Trap names a link that the e-mail hides from people, so that only a scanner opens it.
	Trap string `json:"trap,omitempty"`
	// Variants are destinations of the main link, of which each row gets one.
	Variants []Variant `json:"variants,omitempty"`
	// Shared holds the options of every link, except that the rules are the main
	// link's alone. Its URLs are templates.
	Shared link.Settings `json:"shared,omitzero"`

	Message  string        `json:"message,omitempty"`
	SMSRules message.Rules `json:"sms_rules,omitempty"`
	// BareLinks leaves the scheme out of the links in the message.
	BareLinks bool `json:"bare_links,omitempty"`
	// BareCode adds each link's code to the sheet.
	BareCode bool `json:"bare_code,omitempty"`
	// Unique names a column in which no row may repeat an earlier one.
	Unique string `json:"unique,omitempty"`
}

// NamedLink is a link that every row gets. A template that is one placeholder
// takes that cell as a whole URL.
type NamedLink struct {
	Name     string `json:"name"`
	Template string `json:"template"`
}

// Variant is one arm of a campaign's A/B test.
type Variant struct {
	Name string `json:"name"`
	// URL is a template, or empty for the main link's own destination.
	URL    string `json:"url"`
	Weight int    `json:"weight"`
}

// Names returns the names of a row's links, or nil if it has one with no name.
func (s *Send) Names() (names []string) {
	for _, l := range s.Links {
		names = append(names, l.Name)
	}
	return names
}

// PerRow returns how many links a row gets.
func (s *Send) PerRow() int { return max(len(s.Links), 1) }

// IsOptOut reports whether link i of a row is the opt-out.
func (s *Send) IsOptOut(i int) bool { return i < len(s.Links) && s.Links[i].Name == s.OptOut }

// IsTrap reports whether link i of a row is the trap.
func (s *Send) IsTrap(i int) bool { return i < len(s.Links) && s.Links[i].Name == s.Trap }

// Main returns the index of the first link that is neither the opt-out nor the trap,
// or else 0. It takes the row's own code, the rules and the variants.
func (s *Send) Main() int {
	return max(0, slices.IndexFunc(s.Links, func(l NamedLink) bool { return l.Name != s.OptOut && l.Name != s.Trap }))
}

// checkTrap spells Trap as Links does.
func (s *Send) checkTrap() error {
	if s.Trap == "" {
		return nil
	}
	i := slices.IndexFunc(s.Links, func(l NamedLink) bool { return strings.EqualFold(l.Name, s.Trap) })
	if i < 0 {
		return problem.Field("trap", "invalid_link:unknown", "there is no link named {name:.60q}", s.Trap)
	}
	if s.Trap = s.Links[i].Name; s.Trap == s.OptOut || s.IsTrap(s.Main()) || s.IsOptOut(s.Main()) {
		return problem.Field("trap", "invalid_link:trap", "must be a link of its own, beside one that people are to open")
	}
	return nil
}

// variantsLead reports whether the main link's own destination is never used.
func (s *Send) variantsLead() bool {
	return len(s.Variants) > 0 && !slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.URL == "" })
}

// DrawVariants returns the index of a variant for each of n rows, or zeros if
// there are no variants. It shuffles a deck that has them in proportion, so that
// even a short list is split as asked, whatever its order.
func (s *Send) DrawVariants(n int) []int {
	deck := make([]int, n)
	if len(s.Variants) == 0 || n == 0 {
		return deck
	}
	var total int64
	for _, v := range s.Variants {
		total += int64(v.Weight)
	}
	// The random start rounds each share up or down without favour.
	start, variant, end := rand.Int64N(total), 0, int64(s.Variants[0].Weight)
	for i := range deck {
		for point := (int64(i)*total + start) / int64(n); point >= end; end += int64(s.Variants[variant].Weight) {
			variant++
		}
		deck[i] = variant
	}
	rand.Shuffle(n, func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

// Check refuses the options of a send that would fail every row alike.
func (l *Layout) Check(policy link.Policy) error {
	s := &l.Send
	if at := s.Shared.ExpiresAt; at != 0 && at <= l.UploadedAt {
		return problem.Field("expires_at", "invalid_option:past", "has passed, so the links would never work")
	}
	for _, named := range s.Links {
		if !isFixed(named.Template) {
			continue
		}
		if _, err := policy.CleanURL("link", withScheme(named.Template)); err != nil {
			return err
		}
	}
	settings := s.Shared.Clone()
	for _, v := range s.Variants {
		settings.Variants = append(settings.Variants, link.Variant{URL: v.URL, Weight: v.Weight})
	}
	// CleanEdit passes over the URLs that it is told of: here those that each row fills in.
	var later link.Settings
	_ = settings.EachURL(func(_ string, url *string) error {
		if *url = withScheme(*url); !isFixed(*url) {
			later.Rules = append(later.Rules, link.Rule{URL: *url})
		}
		return nil
	})
	return policy.CleanEdit(&settings, later)
}

// isFixed reports whether a template is the same URL for every row.
func isFixed(template string) bool { return template != "" && !strings.Contains(template, "{") }
