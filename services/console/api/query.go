package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/hopline/hopline/idl"
	"github.com/hopline/hopline/services/console/reference"
	"github.com/hopline/hopline/services/internal/problem"
)

// queryNames has the query parameters of each route, from the API's description.
// That is read on first use, which keeps it out of the time to start.
var queryNames = sync.OnceValues(func() (map[Route][]string, error) {
	document, err := reference.Parse([]byte(idl.OpenAPI))
	if err != nil {
		return nil, err
	}
	names := map[Route][]string{}
	for _, section := range document.Sections {
		for _, o := range section.Operations {
			names[Route{o.Method, o.Path}] = o.QueryNames()
		}
	}
	return names, nil
})

// withKnownQuery refuses a parameter that route does not have, so that a mistyped
// filter cannot return everything. Names that start with _ pass, as those that
// defeat a cache do.
func withKnownQuery(route Route, handler Handler) Handler {
	return func(ctx context.Context, c *Call) error {
		var given []string
		c.QueryArgs().VisitAll(func(name, _ []byte) {
			if len(name) > 0 && name[0] != '_' {
				given = append(given, string(name))
			}
		})
		if err := checkQuery(route, given); err != nil {
			return err
		}
		for _, name := range given {
			if slices.Contains(listedFilters, name) && c.Query(name) == "" {
				return problem.Field(name, "invalid_option:empty_filter", "is empty; give it a value, or leave it out to get everything")
			}
		}
		return handler(ctx, c)
	}
}

// listedFilters take one of a few words, or an id. An empty one is more likely a
// variable that was never set than a request for everything.
var listedFilters = []string{"state", "outcome", "external_id"}

func checkQuery(route Route, given []string) error {
	if len(given) == 0 {
		return nil
	}
	known, err := queryNames()
	if err != nil {
		return err
	}
	for i, name := range given {
		if !slices.Contains(known[route], name) {
			return unknownParameter(name, known[route])
		}
		// An upload's options may be lists. Elsewhere only the first value would count.
		if route.Method != http.MethodPost && slices.Contains(given[:i], name) {
			return problem.Field(name, "repeated_parameter", "is given more than once, and takes one value")
		}
	}
	return nil
}

func unknownParameter(name string, known []string) error {
	name = Excerpt(name)
	if len(known) == 0 {
		return problem.Field(name, "unknown_parameter:none", "is unknown; this route has no query parameters")
	}
	return problem.Field(name, "unknown_parameter", "is not a query parameter of this route; the nearest is {nearest}, out of {known}",
		nearest(name, known), strings.Join(known, ", "))
}

// nearest goes by the share of letters that differ, or a short name such as q
// would be near to everything.
func nearest(name string, known []string) string {
	name = strings.ToLower(name)
	distance := func(other string) float64 {
		return float64(levenshtein.ComputeDistance(name, other)) / float64(max(len(name), len(other)))
	}
	return slices.MinFunc(known, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}

// inCSV serves, at an address of its own, what handler gives for format=csv.
func inCSV(handler Handler) Handler {
	return func(ctx context.Context, c *Call) error {
		c.QueryArgs().Set("format", "csv")
		return handler(ctx, c)
	}
}
