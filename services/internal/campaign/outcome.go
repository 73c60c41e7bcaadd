package campaign

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/golang/snappy"

	"github.com/hopline/hopline/services/internal/problem"
)

// Outcome is what became of one row.
type Outcome struct {
	// Links holds all of a campaign's links in the order of Send.Links, or none. For
	// an import it holds the main link and its aliases.
	Links []Made
	// Variant is the name of the one that a row with links has drawn, if any.
	Variant string
	// Errors come from Mapper.Blame. An imported row may have one for each of its
	// short links, and then a note on its main link. One that format 1 stored has
	// only its Detail.
	Errors []*problem.Error
	// Existing says that all of an imported row's links were there already.
	Existing bool
}

// Made identifies a link. ID is zero if a dry run would make it.
type Made struct {
	ID, DomainID int64
	Code         string
	// Found says that the link was there before the import came to this row.
	Found bool
}

// ErrorText returns the row's errors as one line of English.
func (o *Outcome) ErrorText() string {
	texts := make([]string, len(o.Errors))
	for i, p := range o.Errors {
		texts[i] = RowErrorText(p)
	}
	return strings.Join(texts, "; ")
}

// EncodeOutcomes returns the stored form of a chunk's outcomes, one a row.
//
// Format 1 had a sentence and the links for each row, and ended there. Format 2
// leaves the sentence empty, and goes on with the rows that have more to say.
func EncodeOutcomes(outcomes []Outcome) []byte {
	b := binary.AppendUvarint(nil, uint64(len(outcomes)))
	for _, o := range outcomes {
		b = binary.AppendUvarint(appendText(b, ""), uint64(len(o.Links)))
		for _, made := range o.Links {
			b = appendText(binary.AppendUvarint(binary.AppendUvarint(b, uint64(made.ID)), uint64(made.DomainID)), made.Code)
		}
	}
	for i, o := range outcomes {
		if len(o.Errors) == 0 && !o.Existing && o.Variant == "" && !slices.ContainsFunc(o.Links, func(m Made) bool { return m.Found }) {
			continue
		}
		b = appendText(appendFlag(binary.AppendUvarint(b, uint64(i)), o.Existing), o.Variant)
		for _, made := range o.Links {
			b = appendFlag(b, made.Found)
		}
		b = binary.AppendUvarint(b, uint64(len(o.Errors)))
		for _, p := range o.Errors {
			b = appendProblem(b, p)
		}
	}
	return snappy.Encode(nil, b)
}

// DecodeOutcomes is the inverse of EncodeOutcomes.
func DecodeOutcomes(stored []byte) ([]Outcome, error) {
	d := newDecoder(stored)
	outcomes := make([]Outcome, d.count())
	for i := range outcomes {
		if sentence := d.text(); sentence != "" {
			outcomes[i].Errors = []*problem.Error{{Kind: problem.Invalid, Detail: sentence}}
		}
		for range d.count() {
			outcomes[i].Links = append(outcomes[i].Links, Made{ID: d.number(), DomainID: d.number(), Code: d.text()})
		}
	}
	for d.err == nil && d.at < len(d.bytes) {
		i := d.number()
		if i < 0 || i >= int64(len(outcomes)) {
			return nil, ErrDamaged
		}
		o := &outcomes[i]
		o.Existing, o.Variant = d.number() == 1, d.text()
		for n := range o.Links {
			o.Links[n].Found = d.number() == 1
		}
		for range d.count() {
			o.Errors = append(o.Errors, d.problem())
		}
	}
	return outcomes, d.err
}

func appendFlag(b []byte, on bool) []byte {
	if on {
		return append(b, 1)
	}
	return append(b, 0)
}

func appendProblem(b []byte, p *problem.Error) []byte {
	b = binary.AppendUvarint(b, uint64(p.Kind.Status()))
	b = appendText(appendText(appendText(b, p.ID()), p.Field), p.Detail)
	b = binary.AppendUvarint(b, uint64(len(p.Values)))
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		b = appendText(appendText(b, name), p.Values[name])
	}
	return b
}

func (d *decoder) problem() *problem.Error {
	p := &problem.Error{Kind: problem.KindOf(int(d.number()))}
	p.Code, p.Variant, _ = strings.Cut(d.text(), ":")
	p.Field, p.Detail = d.text(), d.text()
	for range d.count() {
		if p.Values == nil {
			p.Values = map[string]string{}
		}
		name := d.text()
		p.Values[name] = d.text()
	}
	return p
}
