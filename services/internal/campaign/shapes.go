package campaign

import (
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
)

// shape is what a cell looks like. A header has words where recipients have
// one of the shapes from codeShape on.
type shape uint8

const (
	emptyShape   shape = iota
	missingShape       // N/A and its like
	wordShape
	codeShape // letters and digits
	numberShape
	dateShape
	// No title or header has one of these over a column of the same.
	longNumberShape
	emailShape
	urlShape
	shapes
)

func shapeOf(row sheet.Row, column int) shape {
	text := width.Fold.String(visible(row.Value(column)))
	switch {
	case text == "":
		return emptyShape
	case isMissing(text), checkResult(row, column) != nil:
		return missingShape
	case looksLikeURL(text), strings.Contains(text, ":/") && !strings.Contains(text, " "):
		return urlShape
	case strings.Contains(text, "@") && !strings.Contains(text, " "):
		return emailShape
	case isRounded(text):
		return longNumberShape
	case isDate(text):
		return dateShape
	}
	digits, letters := 0, 0
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	switch {
	case digits >= 5 && digits >= 3*letters:
		return longNumberShape
	case digits > 0 && letters == 0:
		return numberShape
	case digits > 0 && link.IsASCII(text) && !strings.Contains(text, " "):
		return codeShape
	}
	return wordShape
}

func isDate(text string) bool {
	_, _, ok := dateReader{zone: time.UTC}.parse(tidyDate(text))
	return ok && !bareNumber.MatchString(text)
}

// usualShapes returns, for each column, the shape of most of its cells, or
// wordShape. A header and one more row may differ from the rest.
func usualShapes(rows []sheet.Row, columns int) []shape {
	usual := make([]shape, columns)
	for i := range usual {
		var counts [shapes]int
		for _, row := range rows {
			counts[shapeOf(row, i)]++
		}
		best := codeShape
		for s := codeShape; s < shapes; s++ {
			if counts[s] >= counts[best] {
				best = s
			}
		}
		known := len(rows) - counts[emptyShape] - counts[missingShape]
		if usual[i] = wordShape; counts[best] > 0 && 2*counts[best] >= known-2 {
			usual[i] = best
		}
	}
	return usual
}

func usualWidth(rows []sheet.Row) int {
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		n := filled(row)
		if counts[n]++; counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

func filled(row sheet.Row) int {
	n := 0
	for i := range row.Cells {
		if row.Value(i) != "" {
			n++
		}
	}
	return n
}

func isURLCell(row sheet.Row, i int) bool { return looksLikeURL(visible(row.Value(i))) }
