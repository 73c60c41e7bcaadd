package campaign

import (
	"slices"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// VariantNamed returns an index of Variants, or -1.
func (s *Send) VariantNamed(name string) int {
	return slices.IndexFunc(s.Variants, func(v Variant) bool { return v.Name == name })
}

// VariantURL returns where a row's main link would lead if the row had drawn the
// variant with a name, and the fixes had been made in that order.
func (m *Mapper) VariantURL(policy link.Policy, row sheet.Row, name string, fixes []Replacement) (string, error) {
	url, err := m.variantURL(row, name)
	if err != nil {
		return "", err
	}
	// What is not allowed may be just what a fix has replaced, so only the end is judged.
	if clean, err := policy.CleanURL("url", url); err == nil {
		url = clean
	}
	for _, fix := range fixes {
		url, _, _ = fix.applyTo(policy, "url", url)
	}
	return policy.CleanURL("url", url)
}

func (m *Mapper) variantURL(row sheet.Row, name string) (string, error) {
	return m.destination(row, m.sourceOf(max(m.layout.Send.VariantNamed(name), 0), m.layout.Send.Main()))
}
