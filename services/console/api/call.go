package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cloudwego/hertz/pkg/app"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/inflight"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	maxBodyBytes  = 1 << 20
	byteOrderMark = "\ufeff"
)

// Call is a request, and who made it.
type Call struct {
	*app.RequestContext
	Actor account.Actor
}

// Decode reads a JSON body of at most a megabyte, or on a public route a small one,
// into the struct that v points to. A field that v lacks is an error, so that a
// typo cannot pass for a default.
func (c *Call) Decode(v any) error {
	limit := int64(maxBodyBytes)
	if c.Actor.AccountID == 0 && c.Actor.KeyID == 0 {
		limit = inflight.Small
	}
	data, err := httpserver.ReadBody(c.RequestContext, limit)
	if err != nil {
		return err
	}
	return decodeJSON(data, v)
}

func decodeJSON(data []byte, v any) error {
	if !utf8.Valid(data) { // the decoder would replace the bad bytes without a word
		return malformed("is not valid UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte(byteOrderMark))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return jsonProblem(err)
	}
	return endOfJSON(decoder)
}

func endOfJSON(decoder *json.Decoder) error {
	_, err := decoder.Token()
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return p
	}
	if !errors.Is(err, io.EOF) {
		return malformed("has more after its JSON value")
	}
	return nil
}

// jsonProblem words a decoder's error.
func jsonProblem(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return problem.New(problem.Invalid, "wrong_type", "expected a JSON object, not a JSON {type}", wrong.Value)
		}
		return problem.Field(fieldPath(wrong.Field), "wrong_type", "must be {type}", describeType(wrong.Type))
	}
	// The decoder has no type for this error.
	if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return problem.New(problem.Invalid, "unknown_field", "{name:.66s} is not a field of this request", name)
	}
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return p
	}
	if errors.Is(err, io.EOF) {
		return malformed("is empty, and must be a JSON object")
	}
	return malformed("is not valid JSON: " + err.Error())
}

// fieldPath drops the names of embedded structs, which all end in JSON.
func fieldPath(path string) string {
	for {
		first, rest, nested := strings.Cut(path, ".")
		if !nested || !strings.HasSuffix(first, "JSON") {
			return path
		}
		path = rest
	}
}

func malformed(why string) error {
	return problem.New(problem.Malformed, "malformed_json", "the body {why}", why)
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a whole number"
}

// Reply answers with v as JSON.
func (c *Call) Reply(status int, v any) error {
	return writeJSON(c.RequestContext, status, "application/json", v)
}

// replyWith answers with what a service method returned: its error, or else its
// value in the form that convert gives it.
func replyWith[In, Out any](c *Call, status int, convert func(In) Out, value In, err error) error {
	if err != nil {
		return err
	}
	return c.Reply(status, convert(value))
}

// done answers 204, unless there is an error.
func (c *Call) done(err error) error {
	c.SetStatusCode(http.StatusNoContent)
	return err
}

func writeJSON(c *app.RequestContext, status int, contentType string, v any) error {
	c.SetStatusCode(status)
	c.SetContentType(contentType)
	encoder := json.NewEncoder(c.Response.BodyWriter())
	encoder.SetEscapeHTML(false) // URLs keep their ampersands
	return encoder.Encode(v)
}

// Ref returns the link that a route with {code} names.
func (c *Call) Ref() link.Ref { return link.Ref{Domain: c.Query("domain"), Code: c.Param("code")} }

// id returns a number in the path, or zero, which nothing has.
func (c *Call) id(name string) int64 {
	id, err := strconv.ParseInt(c.Param(name), 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// choice returns a query parameter that is true or false, or nil if it is absent.
func (c *Call) choice(name string) (*bool, error) {
	if !c.QueryArgs().Has(name) {
		return nil, nil
	}
	on, err := strconv.ParseBool(c.Query(name))
	if err != nil {
		return nil, problem.Field(name, "invalid_option:boolean", "must be true or false")
	}
	return &on, nil
}

// Number returns a query parameter that is a whole number within bounds.
func (c *Call) Number(name string, absent, least, most int) (int, error) {
	text := c.Query(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, problem.Field(name, "invalid_option:whole_number", "must be a whole number between {least} and {most}", least, most)
	}
	return n, nil
}

// Time is a time in Unix milliseconds that JSON writes in RFC 3339, or as null
// if it is zero.
type Time int64

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return time.UnixMilli(int64(t)).UTC().MarshalJSON()
}

// ParseTime returns the Unix milliseconds of an RFC 3339 time, or zero for nil.
func ParseTime(field string, text *string) (int64, error) {
	if text == nil {
		return 0, nil
	}
	t, err := time.Parse(time.RFC3339, strings.ToUpper(*text))
	if err != nil || t.UnixMilli() <= 0 {
		return 0, problem.Field(field, "invalid_time", "must be an RFC 3339 time after 1970, with its offset, such as 2030-01-31T09:00:00+08:00")
	}
	return t.UnixMilli(), nil
}
