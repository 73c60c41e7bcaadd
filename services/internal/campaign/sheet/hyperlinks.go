package sheet

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"io"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// maxHyperlinks bounds the two indexes below, at 16 bytes an entry each.
const maxHyperlinks = 2 * maxSheetRows

// hyperlinks holds one worksheet's links. A worksheet lists them after its
// rows, by an id that another part resolves, so they are read beforehand.
type hyperlinks struct {
	targets *stringTable
	pending []linkRange // by first row
	active  []linkRange // by column
}

type linkRange struct {
	firstRow, lastRow       int32
	firstColumn, lastColumn int16
	target                  int32
}

// linkID stands for a relationship's id by a keyed hash, to save memory.
type linkID struct {
	hash   uint64
	target int32
}

func compareIDs(a, b linkID) int { return cmp.Compare(a.hash, b.hash) }

func tooManyLinks() error {
	return problem.New(problem.TooLarge, "too_many_hyperlinks", "the worksheet has more than the limit of {limit} hyperlinks", maxHyperlinks)
}

func (h *hyperlinks) load(b *xlsxBook, part string) error {
	seed := maphash.MakeSeed()
	ids, err := h.loadTargets(b, part, seed)
	if err != nil || len(ids) == 0 {
		return err
	}
	slices.SortFunc(ids, compareIDs)
	in, err := b.open(part)
	if err != nil {
		return err
	}
	// Parsing the rows for this too would take nearly as long as reading them.
	if err := skipInto(in, "hyperlinks"); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return damaged(err)
	}
	err = scanRest(in, func(s *xmlTags) error {
		if !s.opens("hyperlink") {
			return nil
		}
		if i, ok := slices.BinarySearchFunc(ids, linkID{hash: maphash.String(seed, s.attr("id"))}, compareIDs); ok {
			return h.add(s, ids[i].target)
		}
		return nil
	})
	slices.SortStableFunc(h.pending, func(a, b linkRange) int { return cmp.Compare(a.firstRow, b.firstRow) })
	return err
}

func (h *hyperlinks) loadTargets(b *xlsxBook, part string, seed maphash.Seed) ([]linkID, error) {
	var ids []linkID
	err := b.scan(relationsPart(part), func(s *xmlTags) error {
		if !s.opens("Relationship") || !strings.HasSuffix(s.attr("Type"), "/hyperlink") {
			return nil
		}
		if len(ids) == maxHyperlinks {
			return tooManyLinks()
		}
		ids = append(ids, linkID{maphash.String(seed, s.attr("Id")), int32(h.targets.count)})
		return h.targets.add([]byte(s.attr("Target")))
	})
	return ids, err
}

func (h *hyperlinks) add(s *xmlTags, target int32) error {
	link, ok := parseRange([]byte(s.attr("ref")))
	if !ok {
		return nil
	}
	if len(h.pending) == maxHyperlinks {
		return tooManyLinks()
	}
	link.target = target
	// Excel stores a URL's fragment apart from the rest.
	if fragment := s.attr("location"); len(fragment) > 0 {
		url, err := h.targets.get(int64(target))
		if err != nil {
			return err
		}
		if !bytes.Contains(url, []byte("#")) && len(url) < 32<<10 {
			link.target = int32(h.targets.count)
			if err := h.targets.add([]byte(string(url) + "#" + fragment)); err != nil {
				return err
			}
		}
	}
	h.pending = append(h.pending, link)
	return nil
}

// parseRange reads "B2" or "B2:C9".
func parseRange(ref []byte) (linkRange, bool) {
	firstColumn, rest := cutColumn(ref)
	firstRow, rest := cutNumber(rest)
	lastColumn, lastRow := firstColumn, firstRow
	if rest, ok := bytes.CutPrefix(rest, []byte(":")); ok {
		lastColumn, rest = cutColumn(rest)
		lastRow, _ = cutNumber(rest)
	}
	r := linkRange{
		firstRow: int32(firstRow), lastRow: int32(lastRow),
		firstColumn: int16(firstColumn), lastColumn: int16(min(lastColumn, MaxColumns-1)),
	}
	return r, firstColumn >= 0 && firstRow > 0 && firstRow <= lastRow && lastRow < 1<<31
}

// apply puts targets of up to room bytes in all behind the row's filled
// cells. Rows must come in order.
func (h *hyperlinks) apply(row *Row, room int) error {
	for ; len(h.pending) > 0 && int64(h.pending[0].firstRow) <= row.Number; h.pending = h.pending[1:] {
		link := h.pending[0]
		for column := int(link.firstColumn); column <= int(link.lastColumn); column++ {
			if column >= len(h.active) {
				h.active = append(h.active, make([]linkRange, column+1-len(h.active))...)
			}
			h.active[column] = link
		}
	}
	for column, link := range h.active[:min(len(h.active), len(row.Cells))] {
		if int64(link.lastRow) < row.Number || row.Cells[column] == "" {
			continue
		}
		url, err := h.targets.get(int64(link.target))
		if err != nil {
			return err
		}
		if room -= len(url); room < 0 {
			return rowTooLarge(row.Number)
		}
		row.setBehind(column, string(url))
	}
	return nil
}

func (h *hyperlinks) close() error {
	if h == nil {
		return nil
	}
	return h.targets.close()
}
