package sheet

import (
	"bytes"
	"strings"

	"github.com/hopline/hopline/services/internal/problem"
)

// noDelimiter makes each line one cell. The byte cannot occur in UTF-8.
const noDelimiter = 0xff

func parseDelimiter(name string) (byte, error) {
	named := map[string]byte{"tab": '\t', `\t`: '\t', "comma": ',', "semicolon": ';', "none": noDelimiter}
	if d, ok := named[name]; ok {
		return d, nil
	}
	if len(name) != 1 || name[0] >= 0x80 || strings.Contains("\"\r\n", name) {
		return 0, problem.Field("delimiter", "invalid_delimiter", `{value:.20q} is not one character, "tab" or "none"`, name)
	}
	return name[0], nil
}

// declaredDelimiter reads the "sep=;" line that Excel understands, and
// returns its length, or 0 if the text starts otherwise.
func declaredDelimiter(text []byte) (delimiter byte, length int) {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return 0, 0
	}
	line := bytes.Trim(text[:end], `"`)
	if len(line) != len("sep=;") || !bytes.EqualFold(line[:4], []byte("sep=")) {
		return 0, 0
	}
	if bytes.HasPrefix(text[end:], []byte("\r\n")) {
		end++
	}
	return line[4], end + 1
}

// guessDelimiter picks the character that splits the most rows of the sample
// evenly.
func guessDelimiter(sample []byte) byte {
	best, bestScore := byte(noDelimiter), 0
	for _, d := range []byte("\t,;|") {
		if score := scoreDelimiter(sample, d); score > bestScore {
			best, bestScore = d, score
		}
	}
	return best
}

func scoreDelimiter(sample []byte, delimiter byte) int {
	rows := newCSVRows(bytes.NewReader(sample), delimiter)
	rows.columns = len(sample) + 1 // a file that is too wide is refused for that, not read as one column
	widths := map[int]int{}
	var even, whole, split, cutURLs, freedURLs, padded int
	for range 500 {
		row, err := rows.Next()
		if err != nil {
			if problem.Is(err, problem.Invalid) && len(rows.ends) > 0 {
				even, split = even+1, split+1 // likewise one with an open quote
			}
			break
		}
		switch {
		case row.Empty():
			padded = max(padded, min(len(row.Cells)-1, 1))
		case len(row.Cells) == 1, delimiter == '\t' && !tabsDivide(row):
			whole++
		default:
			split++
			widths[len(row.Cells)]++
			even = max(even, widths[len(row.Cells)])
			if hasLaterURL(row) {
				freedURLs++
			} else if delimiter != '\t' && couldBeOneURL(row) {
				cutURLs++
			}
		}
	}
	if whole > 0 && cutURLs == split {
		return 0 // a plain list of URLs, some of which contain the character
	}
	if delimiter == '\t' && split == 0 {
		return 0
	}
	return 2*even + freedURLs + padded
}

// tabsDivide is false for a row whose tabs only pad its cells, as exports do to
// keep Excel from reading long numbers.
func tabsDivide(row Row) bool {
	before := ""
	for i := range row.Cells {
		cell := row.Text(i)
		if cell == "" {
			continue
		}
		if before != "" && !strings.ContainsAny(before[len(before)-1:]+cell[:1], ",;|") {
			return true
		}
		before = cell
	}
	return false
}

func hasLaterURL(row Row) bool {
	for i := 1; i < len(row.Cells); i++ {
		if strings.HasPrefix(row.Text(i), "http") {
			return true
		}
	}
	return false
}

func couldBeOneURL(row Row) bool {
	first := row.Text(0)
	return strings.Contains(first, ".") && strings.Contains(first, "/") &&
		!strings.Contains(strings.TrimSpace(strings.Join(row.Cells, "")), " ")
}
