package upgrade

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// differences lists what was in an old JSON value and is not the same in a new one. Objects may
// have gained fields, and the fields named in ignored may differ.
func differences(at string, was, is any, ignored ...string) (found []string) {
	switch was := was.(type) {
	case rig.JSON:
		if is, ok := is.(rig.JSON); ok {
			for _, field := range slices.Sorted(maps.Keys(was)) {
				if !slices.Contains(ignored, field) {
					found = append(found, differences(at+"."+field, was[field], is[field], ignored...)...)
				}
			}
			return found
		}
	case []any:
		if is, ok := is.([]any); ok && len(is) == len(was) {
			for i := range was {
				found = append(found, differences(fmt.Sprintf("%s[%d]", at, i), was[i], is[i], ignored...)...)
			}
			return found
		}
	default:
		if was == is {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %.400s\n  and is %.400s", at, fmt.Sprint(was), fmt.Sprint(is))}
}

func wantSame(t *testing.T, what string, was, is any, ignored ...string) {
	t.Helper()
	if found := differences("", was, is, ignored...); len(found) > 0 {
		t.Errorf("%s has %d differences:\n%s", what, len(found), strings.Join(found[:min(len(found), 10)], "\n"))
	}
}

func parseJSON(t *testing.T, data []byte) (value any) {
	t.Helper()
	must(t, json.Unmarshal(data, &value))
	return value
}

// parseCSV makes an object of each row, keyed by the column's place and header. So a file may gain
// columns at its end, and nowhere else.
func parseCSV(t *testing.T, data []byte) any {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).ReadAll()
	must(t, err)
	inOrder, byName := []any{}, rig.JSON{}
	for _, record := range records {
		row := rig.JSON{}
		for i, cell := range record {
			column := fmt.Sprint(i+1, ":", records[0][i])
			if row[column] = cell; strings.HasPrefix(cell, "[{") {
				row[column] = parseJSON(t, []byte(cell))
			}
		}
		inOrder, byName[record[0]+" "+record[1]] = append(inOrder, row), row
	}
	// An export promises no order, and statistics gain sections.
	if first := records[0][0]; first == "short_url" || first == "section" {
		return byName
	}
	return inOrder
}
