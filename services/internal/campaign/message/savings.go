package message

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hopline/hopline/services/internal/link"
)

// SavingKind names a change that makes messages shorter.
type SavingKind string

// The kinds.
const (
	// PlainText puts plain quotes, dashes and blanks for a word processor's.
	PlainText SavingKind = "plain_text"
	BareLinks SavingKind = "bare_links"
	ShortCode SavingKind = "shorter_code"
	// BareShortCode is both, where that saves more than either.
	BareShortCode SavingKind = "bare_links_and_shorter_code"
	// OtherDomain is one that the workspace has, and NewDomain one that it could get.
	OtherDomain SavingKind = "other_domain"
	NewDomain   SavingKind = "shorter_domain"
	// ShortText takes a part off the rows that have the most.
	ShortText SavingKind = "shorter_text"
)

// Saving is a change, and what it would save.
type Saving struct {
	Kind SavingKind
	// Length is that of the code or the new domain, or what to cut from the text.
	Length int
	// Options has the upload's fields that make the change, if there are any.
	Options map[string]string
	// Rows counts those that would take fewer parts, and Parts the parts saved.
	Rows, Parts int64
}

// Advice words the change in English.
func (s Saving) Advice() string {
	switch s.Kind {
	case PlainText:
		return "use plain quotes, dashes and blanks"
	case BareLinks:
		return "leave out https://"
	case ShortCode:
		return fmt.Sprintf("use codes of %d characters", s.Length)
	case BareShortCode:
		return fmt.Sprintf("leave out https:// and use codes of %d characters", s.Length)
	case OtherDomain:
		return "use the domain " + s.Options["domain"]
	case NewDomain:
		return fmt.Sprintf("get a domain of at most %d characters", s.Length)
	}
	return fmt.Sprintf("shorten the text by %d", s.Length)
}

// A code is proposed only if a guess at it would hit fewer than one time in
// guessesPerHit, since a link may lead to its recipient's own page.
const (
	shortestCode  = 5
	longestTried  = 8
	guessesPerHit = 10_000
)

// The lengths of new domains that are tried, and how many of the workspace's.
const (
	shortestDomain = 6
	longestDomain  = 12
	domainsTried   = 3
)

var plainMarks = strings.NewReplacer(
	"‘", "'", "’", "'", "‚", "'", "′", "'", "´", "'", "`", "'", "“", `"`, "”", `"`, "„", `"`, "″", `"`, "«", `"`, "»", `"`,
	"‐", "-", "‑", "-", "–", "-", "—", "-", "−", "-", "•", "-", "…", "...", "×", "x",
	"，", ",", "：", ":", "；", ";", "！", "!", "？", "?", "（", "(", "）", ")", "％", "%",
	"\t", " ", "\u00a0", " ", "\u2009", " ", "\u202f", " ", "\u3000", " ", "\u2028", "\n",
	"\u00ad", "", "\u200b", "", "\u200e", "", "\u200f", "", "\u2060", "",
)

// trial measures every long row as it would be after one change.
type trial struct {
	Saving
	wording
	// cut is how much shorter the change makes a row's links, for a row with a
	// generated code and for one with its own.
	cut [2]int
}

// trialsOf lists the changes of each kind from the mildest on.
func trialsOf(t *Template, setup Setup) []*trial {
	var trials []*trial
	current := newWording(t, setup.BaseURL, setup.CodeLength, setup.Main)
	add := func(saving Saving, t *Template, baseURL string, codeLength int) {
		tr := &trial{Saving: saving, wording: newWording(t, baseURL, codeLength, setup.Main)}
		for i, code := range []string{"", "own"} {
			row := Row{Cell: func(int) string { return "" }, Code: code}
			tr.cut[i] = len(current.of(row)) - len(tr.of(row))
		}
		trials = append(trials, tr)
	}
	// A header with a curly quote may not be found once that is plain; then there is no such offer.
	if plain, err := Parse(plainMarks.Replace(t.text), t.scope); err == nil && plain.text != t.text && setup.Rules != China {
		add(Saving{Kind: PlainText, Options: map[string]string{field: plain.text}}, plain, setup.BaseURL, setup.CodeLength)
	}
	bare := *t
	bare.scope.Bare = true
	add(Saving{Kind: BareLinks, Options: map[string]string{"bare_links": "true"}}, &bare, setup.BaseURL, setup.CodeLength)
	for n := min(setup.CodeLength-1, longestTried); n >= shortestCode; n-- {
		alone, both := Saving{Kind: ShortCode, Length: n}, Saving{Kind: BareShortCode, Length: n}
		if !setup.FixedLength {
			alone.Options = map[string]string{"code_length": strconv.Itoa(n)}
			both.Options = map[string]string{"code_length": strconv.Itoa(n), "bare_links": "true"}
		}
		add(alone, t, setup.BaseURL, n)
		add(both, &bare, setup.BaseURL, n)
	}
	others := slices.SortedStableFunc(slices.Values(setup.Others), func(a, b *link.Domain) int { return len(a.BaseURL) - len(b.BaseURL) })
	for _, other := range others[:min(len(others), domainsTried)] {
		add(Saving{Kind: OtherDomain, Options: map[string]string{"domain": other.Host}}, t, other.BaseURL, setup.CodeLength)
	}
	for n := longestDomain; n >= shortestDomain; n-- {
		add(Saving{Kind: NewDomain, Length: n}, t, "https://"+strings.Repeat("x", n), setup.CodeLength)
	}
	return slices.DeleteFunc(trials, func(tr *trial) bool { return tr.Kind != PlainText && tr.cut[0] <= 0 })
}

// try fills a message again only where subtracting could give another answer.
func (s *Survey) try(row Row, m Sample) {
	even, own := m.Length == utf8.RuneCountInString(m.Text), min(len(row.Code), 1)
	for _, tr := range s.trials {
		parts := m.evenParts(m.Length - tr.cut[own])
		if tr.Kind == PlainText || !even && parts < m.Parts {
			parts = s.sum.Rules.Measure(tr.of(row)).Parts
		}
		if parts < m.Parts {
			tr.Rows, tr.Parts = tr.Rows+1, tr.Parts+int64(m.Parts-parts)
		}
	}
}

func (s *Survey) savings(byParts []PartCount) []Saving {
	best := map[SavingKind]Saving{}
	for _, tr := range s.trials {
		if tr.Parts > best[tr.Kind].Parts && !s.guessable(tr.Saving) {
			best[tr.Kind] = tr.Saving
		}
	}
	if best[BareShortCode].Parts <= max(best[BareLinks].Parts, best[ShortCode].Parts) {
		delete(best, BareShortCode)
	}
	if best[NewDomain].Parts <= best[OtherDomain].Parts {
		delete(best, NewDomain)
	}
	if n := len(byParts); n > 0 && byParts[n-1].Parts > 1 {
		most := byParts[n-1]
		best[ShortText] = Saving{Kind: ShortText, Length: s.mostOver[most.Parts], Rows: most.Rows, Parts: most.Rows}
	}
	var savings []Saving
	for _, kind := range []SavingKind{PlainText, BareLinks, OtherDomain, ShortCode, BareShortCode, NewDomain, ShortText} {
		if saving, ok := best[kind]; ok {
			savings = append(savings, saving)
		}
	}
	slices.SortStableFunc(savings, func(a, b Saving) int { return cmp.Compare(b.Parts, a.Parts) })
	return savings
}

// guessable assumes the smaller alphabet, that of a domain which ignores case.
func (s *Survey) guessable(saving Saving) bool {
	links := float64(s.sum.Rows) * float64(len(s.current.links))
	return (saving.Kind == ShortCode || saving.Kind == BareShortCode) && math.Pow(36, float64(saving.Length)) < guessesPerHit*links
}
