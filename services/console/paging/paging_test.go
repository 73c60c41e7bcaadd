package paging

import (
	"slices"
	"testing"

	"github.com/hopline/hopline/services/internal/problem"
)

func TestPagesHoldEveryItemOnce(t *testing.T) {
	items := []int64{2, 3, 5, 7, 11, 13}
	for name, list := range map[string]func(cursor string, size int) (Page[int64], error){
		"Part": func(cursor string, size int) (Page[int64], error) { return Part(items, cursor, size) },
		"ByNumber": func(cursor string, size int) (Page[int64], error) {
			return ByNumber(cursor, 0, size, func(n int64) int64 { return n }, func(after int64, limit int) ([]int64, error) {
				rest := slices.DeleteFunc(slices.Clone(items), func(n int64) bool { return n <= after })
				return rest[:min(len(rest), limit)], nil
			})
		},
	} {
		for size := 1; size <= len(items)+1; size++ {
			cursor := ""
			for want := range slices.Chunk(items, size) {
				page, err := list(cursor, size)
				if last := slices.Contains(want, 13); err != nil || !slices.Equal(page.Items, want) || last != (page.Next == "") {
					t.Fatalf("%s(%q, %d) = %+v, %v; want %v", name, cursor, size, page, err, want)
				}
				cursor = page.Next
			}
		}
		if page, err := list("9223372036854775807", 2); err != nil || len(page.Items) > 0 || page.Next != "" {
			t.Errorf("%s past the end = %+v, %v", name, page, err)
		}
		for _, cursor := range []string{"x", "-1", "9223372036854775808"} {
			if _, err := list(cursor, 2); problem.From(err).Code != "invalid_cursor" {
				t.Errorf("%s(%q): %v", name, cursor, err)
			}
		}
	}
}
