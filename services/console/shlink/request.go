package shlink

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/console/api"
	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// defaultDomain stands for that domain in paths and filters.
const defaultDomain = "DEFAULT"

// object is a JSON object in an answer.
type object = map[string]any

// eachParameter visits the query, and reads tags[] and tags[0] as tags.
func eachParameter(c *api.Call, visit func(name, value string)) {
	c.QueryArgs().VisitAll(func(key, value []byte) {
		name, _, _ := strings.Cut(string(key), "[")
		if name != "tags" && name != "excludeTags" {
			name = string(key)
		}
		visit(name, string(value))
	})
}

// withKnownQuery refuses a parameter that would otherwise be dropped. Names that
// start with _ pass, as those that defeat a cache do.
func withKnownQuery(known []string, handler api.Handler) api.Handler {
	return func(ctx context.Context, c *api.Call) error {
		var err error
		eachParameter(c, func(name, value string) {
			if value != "" && !strings.HasPrefix(name, "_") && !slices.Contains(known, name) {
				err = api.Unsupported(api.Excerpt(name), "this route has no such parameter")
			}
		})
		if err != nil {
			return err
		}
		return handler(ctx, c)
	}
}

// query reads a call's parameters, and keeps the first error.
type query struct {
	*api.Call
	err error
}

func (q *query) fail(err error) { q.err = cmp.Or(q.err, err) }

func (q *query) list(name string) (values []string) {
	eachParameter(q.Call, func(key, value string) {
		if value = strings.TrimSpace(value); key == name && value != "" {
			values = append(values, value)
		}
	})
	return values
}

// flag is true for a parameter with no value, as in Shlink.
func (q *query) flag(name string) bool {
	text, given := q.GetQuery(name)
	on, err := strconv.ParseBool(cmp.Or(text, strconv.FormatBool(given)))
	if err != nil {
		q.fail(problem.Field(name, "invalid_option:boolean", "must be true or false"))
	}
	return on
}

// oneOf returns the first of the choices if the parameter is absent.
func (q *query) oneOf(name string, choices ...string) string {
	text := cmp.Or(q.Query(name), choices[0])
	if !slices.Contains(choices, text) {
		q.fail(problem.Field(name, "invalid_option:one_of", "must be one of {choices}", strings.Join(choices, ", ")))
	}
	return text
}

// order reads orderBy, which is one of the fields with -ASC or -DESC. It returns "" if there is none.
func (q *query) order(fields ...string) (field string, descending bool) {
	field, direction, _ := strings.Cut(q.Query("orderBy"), "-")
	if field != "" && (!slices.Contains(fields, field) || !slices.Contains([]string{"", "ASC", "DESC"}, direction)) {
		q.fail(problem.Field("orderBy", "invalid_option:one_of", "must be one of {choices}", strings.Join(fields, ", ")+", with -ASC or -DESC"))
	}
	return field, direction == "DESC"
}

// period returns a range that holds from but not to. Shlink's holds its last second.
func (q *query) period() (from, to int64) {
	if to = q.time("endDate"); to != 0 {
		to += 1000 - to%1000
	}
	return q.time("startDate"), to
}

// inRFC3339 rewrites a bare date, which is taken as UTC, and an offset with no colon,
// as strftime's %z gives it. It leaves any other text as it is.
func inRFC3339(text string) string {
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05-0700"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.Format(time.RFC3339Nano)
		}
	}
	return text
}

func (q *query) time(name string) int64 {
	// The "+" of an offset arrives as a blank if the caller did not escape it.
	text := inRFC3339(strings.ReplaceAll(q.Query(name), " ", "+"))
	if text == "" {
		return 0
	}
	if early, err := time.Parse(time.RFC3339, text); err == nil && early.UnixMilli() <= 0 {
		return 1 // callers ask for all time so
	}
	at, err := api.ParseTime(name, &text)
	q.fail(err)
	return at
}

// window reads page and itemsPerPage, which is usual if it is absent.
func (q *query) window(usual int) paging.Window {
	page, err := q.Number("page", 1, 1, paging.MaxDepth)
	q.fail(err)
	if size := q.Query("itemsPerPage"); size == "-1" || (size == "" && usual == paging.All) {
		if page > 1 {
			q.fail(problem.Field("page", "invalid_option:whole_number", "must be a whole number between {least} and {most}", 1, 1))
		}
		return paging.Window{Size: paging.All}
	}
	size, err := q.Number("itemsPerPage", usual, 1, paging.MaxWindow)
	q.fail(err)
	return paging.Window{Skip: (page - 1) * size, Size: size}
}

// pageOf lays out the items in a window.
func pageOf[In, Out any](w paging.Window, page paging.Counted[In], convert func(In) Out) object {
	data := make([]Out, len(page.Items))
	for i, item := range page.Items {
		data[i] = convert(item)
	}
	size := int64(w.Size)
	if w.Size == paging.All {
		size = max(page.Total, 1)
	}
	return object{"data": data, "pagination": object{
		"currentPage": int64(w.Skip)/size + 1, "pagesCount": max((page.Total+size-1)/size, 1), "itemsPerPage": size,
		"itemsInCurrentPage": len(data), "totalItems": page.Total,
	}}
}

// hostOf returns a domain as the services name it.
func hostOf(domain string) string {
	if domain == defaultDomain {
		return ""
	}
	return domain
}

func refOf(c *api.Call) link.Ref {
	return link.Ref{Domain: hostOf(c.Query("domain")), Code: c.Param("code")}
}

// field is a member of a body, in which null means the zero value.
type field[T any] struct {
	Given bool
	Value T
}

func (f *field[T]) UnmarshalJSON(data []byte) error {
	f.Given = true
	return json.Unmarshal(data, &f.Value)
}

// number is a whole number, which Shlink's own forms send as a string. It is nil for "".
type number struct{ value *int64 }

func (n *number) UnmarshalJSON(data []byte) error {
	if text := strings.Trim(string(data), `"`); text != "" && json.Unmarshal([]byte(text), &n.value) != nil {
		return &json.UnmarshalTypeError{Type: reflect.TypeFor[int64]()} // to which the decoder adds the field
	}
	return nil
}

// dateOf returns null for zero.
func dateOf(millis int64) *string {
	if millis == 0 {
		return nil
	}
	return new(time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05-07:00"))
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
