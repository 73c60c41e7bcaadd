package link

// Tested reports whether a link has an A/B test, or the one variant that is left of it.
func (s *Settings) Tested() bool {
	return len(s.Variants) > 1 || len(s.Variants) == 1 && s.LastVariantID > 1
}
