package tally

// Negated returns the Count that takes c away.
func (c Count) Negated() Count { return Count{-c.Clicks, -c.Bots, -c.Visitors} }

// settled returns t fit to be stored after clicks were taken from it: without the
// values that have none left. A referrer that Bounded had dropped would go below zero.
func (t Tally) settled() Tally {
	for e := range t.entries {
		if e.Clicks+e.Bots == 0 || min(e.Clicks, e.Bots, e.Visitors) < 0 {
			return t.withoutSpent()
		}
	}
	return t
}

func (t Tally) withoutSpent() Tally {
	rest := make(Tally, 0, len(t))
	for e := range t.entries {
		if e.Count = (Count{max(e.Clicks, 0), max(e.Bots, 0), max(e.Visitors, 0)}); e.Clicks+e.Bots > 0 {
			rest = rest.with(e)
		}
	}
	return rest
}
