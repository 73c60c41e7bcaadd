// Package paging cuts lists into pages, for every service of the console.
package paging

import (
	"cmp"
	"strconv"

	"github.com/hopline/hopline/services/internal/problem"
)

// The sizes of a page, unless a list has its own.
const (
	DefaultSize = 50
	MaxSize     = 1000
)

// Page is part of a list.
type Page[T any] struct {
	Items []T `json:"items"`
	// Next is the cursor of the following page, or empty on the last.
	Next string `json:"next_cursor"`
}

// Empty reports whether the page has no items.
func (p Page[T]) Empty() bool { return len(p.Items) == 0 }

// BadCursor is the refusal of a cursor that the list did not give out.
func BadCursor() error {
	return problem.Field("cursor", "invalid_cursor", "must be the next_cursor of an earlier page")
}

// Size checks the size that was asked for, and gives usual in place of zero.
func Size(asked, usual, most int) (int, error) {
	if asked < 0 || asked > most {
		return 0, problem.Field("limit", "invalid_option:page_size", "must be a whole number between 1 and {most}", most)
	}
	return cmp.Or(asked, usual), nil
}

// Cut returns the first size items. Another page follows if there are more.
func Cut[T any](items []T, size int, cursorAfter func(T) string) Page[T] {
	if len(items) <= size {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:size], Next: cursorAfter(items[size-1])}
}

// Read asks read for one item more than it returns, to learn whether another
// page follows. A size of zero means DefaultSize.
func Read[T any](size int, cursorAfter func(T) string, read func(limit int) ([]T, error)) (Page[T], error) {
	size, err := Size(size, DefaultSize, MaxSize)
	if err != nil {
		return Page[T]{}, err
	}
	items, err := read(size + 1)
	if err != nil {
		return Page[T]{}, err
	}
	return Cut(items, size, cursorAfter), nil
}

// Number returns the number in a cursor, or start if the cursor is empty.
func Number(cursor string, start int64) (int64, error) {
	if cursor == "" {
		return start, nil
	}
	n, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil || n < 0 {
		return 0, BadCursor()
	}
	return n, nil
}

// ByNumber is Read for a list whose cursors are numbers, such as ids. read is
// given start for the first page, and otherwise the number of the last item on
// the page before.
func ByNumber[T any](cursor string, start int64, size int, numberOf func(T) int64, read func(from int64, limit int) ([]T, error)) (Page[T], error) {
	from, err := Number(cursor, start)
	if err != nil {
		return Page[T]{}, err
	}
	cursorAfter := func(last T) string { return strconv.FormatInt(numberOf(last), 10) }
	return Read(size, cursorAfter, func(limit int) ([]T, error) { return read(from, limit) })
}

// Part returns a page of a short list that was read whole.
func Part[T any](items []T, cursor string, size int) (Page[T], error) {
	skip, err := Number(cursor, 0)
	if err != nil {
		return Page[T]{}, err
	}
	rest := items[min(skip, int64(len(items))):]
	return Cut(rest, size, func(T) string { return strconv.FormatInt(skip+int64(size), 10) }), nil
}

// Convert returns the page with each item converted. Its Items are never nil,
// so JSON shows an empty page as an empty list.
func Convert[In, Out any](page Page[In], convert func(In) Out) Page[Out] {
	out := Page[Out]{Items: make([]Out, len(page.Items)), Next: page.Next}
	for i, item := range page.Items {
		out.Items[i] = convert(item)
	}
	return out
}
