package message

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/placeholder"
	"github.com/hopline/hopline/services/internal/link"
)

// How many rows and characters a Summary shows, and how many different
// characters are counted to choose those.
const (
	longestShown      = 5
	charactersShown   = 8
	charactersCounted = 1000
)

// Setup says what a campaign's links will look like, and what they could.
type Setup struct {
	Rules Rules
	// BaseURL is that of the short domain, and Others are the domains that could be chosen.
	BaseURL    string
	Others     []*link.Domain
	CodeLength int
	// FixedLength says that the codes' length is a group's, and no option of the campaign.
	FixedLength bool
	// Main is the link that takes a row's own code.
	Main int
}

// Row is a recipient whose links are yet to be made.
type Row struct {
	Number int64
	Cell   func(column int) string
	// Code is the row's own, or empty for a generated one.
	Code string
}

// Sample is a row's message with made-up codes of the right length.
type Sample struct {
	Row  int64
	Text string
	Size
}

// PartCount says how many rows take so many parts.
type PartCount struct {
	Parts int
	Rows  int64
}

// Character is one that is outside GSM's alphabet, and so makes a message UCS-2.
type Character struct {
	Rune rune
	// Column is where it was first seen, or InText.
	Column   int
	FirstRow int64
	Rows     int64
}

type countedCharacter struct {
	Character
	last int64 // the Summary's Rows when it was last counted
}

// InText stands in place of a column for the sender's own text, or a link.
const InText = -1

// Summary is what a campaign's messages will cost.
type Summary struct {
	Rules Rules
	// Rows counts the messages, and Parts all of their parts.
	Rows, Parts int64
	ByParts     []PartCount
	// First is zero if there are no rows.
	First   Sample
	Longest []Sample
	// UnicodeRows and Characters are empty under China, where the script costs nothing.
	UnicodeRows int64
	Characters  []Character
	// Savings are in order of the parts saved. Each stands alone; they do not add up.
	Savings  []Saving
	Warnings []Warning
}

// Survey sums up a file's messages in constant memory.
type Survey struct {
	current    wording
	trials     []*trial
	sum        Summary
	byParts    map[int]int64
	mostOver   map[int]int // by parts
	characters map[rune]*countedCharacter
	faults     map[WarningCode]int64
}

// NewSurvey returns an empty survey of the template's messages.
func NewSurvey(t *Template, setup Setup) *Survey {
	s := &Survey{
		sum:     Summary{Rules: cmp.Or(setup.Rules, GSM)},
		byParts: map[int]int64{}, mostOver: map[int]int{}, characters: map[rune]*countedCharacter{}, faults: map[WarningCode]int64{},
	}
	s.current = newWording(t, setup.BaseURL, setup.CodeLength, setup.Main)
	s.trials = trialsOf(t, setup)
	return s
}

// wording is a template with links that stand in for those to be made.
type wording struct {
	*Template
	baseURL string
	links   []Link
	main    int
}

func newWording(t *Template, baseURL string, codeLength, main int) wording {
	const letters = "x7kq2mw9hb4nzr6dp3v8"
	w := wording{Template: t, baseURL: baseURL, main: main}
	for i := range t.scope.names() {
		code := make([]byte, codeLength)
		for j := range code {
			code[j] = letters[(7*i+j)%len(letters)]
		}
		w.links = append(w.links, Link{baseURL + "/" + string(code), string(code)})
	}
	return w
}

func (w wording) of(row Row) string {
	links := w.links
	if row.Code != "" {
		links = slices.Clone(links)
		links[w.main] = Link{w.baseURL + "/" + link.CodePath(row.Code), row.Code}
	}
	return w.Fill(row.Cell, links)
}

// Sample returns a row's message without counting it.
func (s *Survey) Sample(row Row) Sample {
	text := s.current.of(row)
	return Sample{row.Number, text, s.sum.Rules.Measure(text)}
}

// Add counts a row.
func (s *Survey) Add(row Row) {
	m := s.Sample(row)
	if s.sum.Rows++; s.sum.Rows == 1 {
		s.sum.First = m
	}
	s.sum.Parts += int64(m.Parts)
	s.byParts[m.Parts]++
	s.keepIfLong(m)
	if s.sum.Rules == China {
		chinaFaults(m.Text, s.faults)
	} else if m.Unicode {
		s.sum.UnicodeRows++
		s.blameCharacters(row, m.Text)
	}
	if m.Parts > 1 {
		s.mostOver[m.Parts] = max(s.mostOver[m.Parts], m.Over())
		s.try(row, m)
	}
}

func (s *Survey) keepIfLong(m Sample) {
	longest := s.sum.Longest
	at := slices.IndexFunc(longest, func(kept Sample) bool { return cmp.Or(m.Parts-kept.Parts, m.Length-kept.Length) > 0 })
	if at < 0 {
		at = len(longest)
	}
	if at < longestShown {
		s.sum.Longest = slices.Insert(longest, at, m)[:min(len(longest)+1, longestShown)]
	}
}

// blameCharacters counts a row once for each character that makes it UCS-2.
func (s *Survey) blameCharacters(row Row, text string) {
	for _, c := range text {
		if septets(c) > 0 {
			continue
		}
		known := s.characters[c]
		if known == nil && len(s.characters) < charactersCounted {
			known = &countedCharacter{Character: Character{Rune: c, Column: s.current.source(row, c), FirstRow: row.Number}}
			s.characters[c] = known
		}
		if known != nil && known.last != s.sum.Rows {
			known.Rows, known.last = known.Rows+1, s.sum.Rows
		}
	}
}

// source returns the column that brought a character into a row's message, or InText.
func (w wording) source(row Row, c rune) int {
	if strings.ContainsRune(placeholder.Blank(w.text), c) {
		return InText
	}
	for _, cell := range w.Cells() {
		if strings.ContainsRune(row.Cell(cell.Column), c) {
			return cell.Column
		}
	}
	return InText
}

// Summary returns the result so far.
func (s *Survey) Summary() *Summary {
	sum := s.sum
	for _, parts := range slices.Sorted(maps.Keys(s.byParts)) {
		sum.ByParts = append(sum.ByParts, PartCount{parts, s.byParts[parts]})
	}
	for _, c := range s.characters {
		sum.Characters = append(sum.Characters, c.Character)
	}
	slices.SortFunc(sum.Characters, func(a, b Character) int {
		return cmp.Or(cmp.Compare(b.Rows, a.Rows), cmp.Compare(a.FirstRow, b.FirstRow), cmp.Compare(a.Rune, b.Rune))
	})
	sum.Characters = sum.Characters[:min(len(sum.Characters), charactersShown)]
	sum.Savings, sum.Warnings = s.savings(sum.ByParts), s.warnings()
	return &sum
}
