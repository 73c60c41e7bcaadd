package link

import "slices"

// Rule sends the visitors who match it to a URL of its own.
type Rule struct {
	// ID is what the rule's clicks are counted under. It counts from 1, and is
	// never given to another rule of the link.
	ID   int       `json:"id,omitempty"`
	When Condition `json:"when"`
	URL  string    `json:"url"`
}

// Condition matches a visitor who has one of the values in each list that is
// not empty.
type Condition struct {
	Device   []string `json:"device,omitempty"`
	OS       []string `json:"os,omitempty"`
	App      []string `json:"app,omitempty"`
	Country  []string `json:"country,omitempty"`
	Language []string `json:"language,omitempty"`
}

// Variant is one arm of an A/B test.
type Variant struct {
	// ID is as in Rule. Rules and variants are numbered apart.
	ID     int    `json:"id,omitempty"`
	URL    string `json:"url"`
	Weight int    `json:"weight"`
}

// Visitor is what rules can ask about. What is not known is empty.
type Visitor struct {
	Device, OS, App, Country string
	// Language is the tag that the visitor prefers most.
	Language string
}

// Matches reports whether v meets the condition. Languages are compared as
// LanguageCovers says.
func (c *Condition) Matches(v Visitor) bool {
	accepts := func(values []string, value string) bool { return len(values) == 0 || slices.Contains(values, value) }
	speaks := func(tag string) bool { return LanguageCovers(tag, v.Language) }
	return accepts(c.Device, v.Device) && accepts(c.OS, v.OS) && accepts(c.App, v.App) && accepts(c.Country, v.Country) &&
		(len(c.Language) == 0 || slices.ContainsFunc(c.Language, speaks))
}

// PickVariant returns the index of the variant for a visitor, given a hash that
// is the same on each of their visits. The weights must not all be zero.
func PickVariant(variants []Variant, visitor uint64) int {
	total := 0
	for _, v := range variants {
		total += v.Weight
	}
	// Scaling, unlike a remainder, moves few visitors when the weights change.
	point := int((visitor >> 32) * uint64(total) >> 32)
	for i, v := range variants {
		if point -= v.Weight; point < 0 {
			return i
		}
	}
	return 0
}
