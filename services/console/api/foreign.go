package api

import (
	"strings"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/problem"
)

// ProblemWriter answers with an error, in the shape that a protocol gives it.
type ProblemWriter func(c *app.RequestContext, p *problem.Error)

// Foreign serves another shortener's protocol with a Router's deadlines, request
// ids, metrics and logging.
type Foreign struct{ router Router }

// Foreign returns a Foreign that admits callers by gate.
func (r *Router) Foreign(gate Gate, write ProblemWriter) *Foreign {
	f := &Foreign{*r}
	f.router.gate, f.router.writeProblem = gate, write
	return f
}

// Serve returns handler in a form that can be mounted. name stands for it in metrics and logs.
func (f *Foreign) Serve(name string, options Option, handler Handler) app.HandlerFunc {
	return f.router.serve(name, options, handler)
}

// Unsupported is the error for an input of another protocol that Hopline cannot act on.
func Unsupported(field, why string) error {
	return problem.Field(field, "not_supported", "is not supported by Hopline; {why}", why)
}

// Excerpt returns as much of a caller's text as an error may repeat.
func Excerpt(text string) string { return strings.ToValidUTF8(text[:min(len(text), 64)], "?") }
