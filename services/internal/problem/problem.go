// Package problem holds the one error type that may be shown to a caller.
//
// Any other error is a fault of ours: the HTTP and RPC layers log it and
// answer with a message that gives nothing away.
package problem

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// Kind says what a caller can do about an error.
type Kind uint8

// The kinds.
const (
	Internal Kind = iota
	Malformed
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	TooLarge
	Invalid
	RateLimited
	Unavailable
	PreconditionFailed // last, because kinds are stored as numbers
)

// Error is a refusal whose text is safe to show.
type Error struct {
	Kind Kind
	// Code is a stable snake_case name that programs may match on.
	Code string
	// Variant tells apart the messages of one Code, for translations. It may be empty.
	Variant string
	// Values are the particulars in Detail, by name, for translations.
	Values map[string]string
	// Detail names the cause and, where there is one, the remedy.
	Detail string
	// Field is the path of the input at fault, such as "rules[0].url".
	Field string
	// RetryAfter is how long to wait after RateLimited or Unavailable.
	RetryAfter time.Duration

	cause error // for the log only
}

// New returns an error of the given kind. id is its Code, or "code:variant". args
// fill the placeholders of text in order, as in "has over {limit} rows" or, with
// a verb of package fmt, "{code:.64q} is taken".
func New(kind Kind, id, text string, args ...any) *Error {
	e := &Error{Kind: kind}
	e.Code, e.Variant, _ = strings.Cut(id, ":")
	e.Detail, e.Values = format(text, args)
	return e
}

// Field is New for an Invalid error, whose detail starts with the field's name.
func Field(field, id, text string, args ...any) *Error {
	e := New(Invalid, id, text, args...)
	e.Field, e.Detail = field, field+": "+e.Detail
	return e
}

// ID returns the id that New was given, which is the key of a translation.
func (e *Error) ID() string {
	if e.Variant == "" {
		return e.Code
	}
	return e.Code + ":" + e.Variant
}

// Outage reports that something we depend on did not answer. The outcome of a
// write that fails this way is unknown. The cause is logged and never shown.
// A cause that is an outage with a message of its own, such as DiskFull, keeps it.
func Outage(what string, cause error) *Error {
	if named, ok := errors.AsType[*Error](cause); ok && named.Kind == Unavailable && named.Variant != "" {
		return named
	}
	return &Error{
		Kind: Unavailable, Code: "unavailable", Detail: what + " is not answering; try again shortly",
		RetryAfter: time.Second, cause: cause,
	}
}

// Error returns the text for the log, which includes the hidden cause. Show
// callers Detail instead.
func (e *Error) Error() string {
	if e.cause != nil {
		return e.Detail + ": " + e.cause.Error()
	}
	return e.Detail
}

// Unwrap returns the hidden cause, if any.
func (e *Error) Unwrap() error { return e.cause }

// From returns the Error in err's chain. Any other error is hidden in an Internal
// one, unless it is that of a full disk.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if isDiskFull(err) {
		return DiskFull(err)
	}
	return &Error{Kind: Internal, Code: "internal", Detail: "something went wrong on the server", cause: err}
}

// Is reports whether err is an Error of the given kind.
func Is(err error, kind Kind) bool {
	return err != nil && From(err).Kind == kind
}

var statuses = [...]int{
	Internal: 500, Malformed: 400, Unauthenticated: 401, Forbidden: 403, NotFound: 404,
	Conflict: 409, TooLarge: 413, Invalid: 422, RateLimited: 429, Unavailable: 503, PreconditionFailed: 412,
}

// Status returns the kind's HTTP status, which RPC errors carry too.
func (k Kind) Status() int { return statuses[k] }

// KindOf is the inverse of Status. An unknown status is Internal.
func KindOf(status int) Kind {
	return Kind(max(slices.Index(statuses[:], status), 0))
}
