package paging

import "github.com/hopline/hopline/services/internal/problem"

// Limits of a Window. Each costs a shard the sort keys of all that comes before its end.
const (
	MaxWindow = 10_000
	MaxDepth  = 100_000
)

// All is the Size of a Window that asks for a whole list.
const All = -1

// Window is a part of a list, chosen by position, for protocols that number their pages.
type Window struct{ Skip, Size int }

// Bounds returns the positions from which and up to which w must be read, if
// that is no deeper than depth.
func (w Window) Bounds(depth int) (start, end int, err error) {
	switch {
	case w.Size == All:
		return 0, MaxWindow, nil
	case w.Skip+w.Size > depth:
		return 0, 0, problem.Field("page", "list_too_long:depth", "pages reach only the first {limit} items in this order; narrow the list, for example by dates", depth)
	}
	return w.Skip, w.Skip + w.Size, nil
}

// Holds returns an error if w asks for the whole of a list that is too long.
func (w Window) Holds(total int64) error {
	if w.Size == All && total > MaxWindow {
		return problem.Field("page", "list_too_long:whole", "the list has more than the {limit} items that one answer holds; ask for it in pages", MaxWindow)
	}
	return nil
}

// Counted is the items in a Window, and the length of the whole list.
type Counted[T any] struct {
	Items []T
	Total int64
}
