package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// JSON is a JSON object.
type JSON = map[string]any

// transport is used without an http.Client, which would parse each Location and could follow it.
var transport = &http.Transport{MaxIdleConnsPerHost: 256, IdleConnTimeout: 5 * time.Second}

// A Tweak changes a request before it is sent.
type Tweak func(*http.Request)

// Header sets a header. An empty value removes it.
func Header(name, value string) Tweak {
	return func(r *http.Request) {
		r.Header.Set(name, value)
		if value == "" {
			r.Header[http.CanonicalHeaderKey(name)] = nil
		}
	}
}

// Host sets the Host header, which picks the short domain.
func Host(host string) Tweak { return func(r *http.Request) { r.Host = host } }

// Method sets the method.
func Method(method string) Tweak { return func(r *http.Request) { r.Method = method } }

// UserAgent sets the User-Agent header.
func UserAgent(agent string) Tweak { return Header("User-Agent", agent) }

// From sets X-Forwarded-For, which the [Shared] installations believe.
func From(ip string) Tweak { return Header("X-Forwarded-For", ip) }

// Response is an answer that has been read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	request *http.Request
	t       testing.TB // nil if it came from a Try function
}

// TrySend makes any HTTP request.
func TrySend(method, url string, body []byte, tweaks ...Tweak) (*Response, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, tweak := range tweaks {
		tweak(request)
	}
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", request.Method, url, err)
	}
	defer answer.Body.Close()
	r := &Response{Status: answer.StatusCode, Header: answer.Header, request: request}
	if r.Body, err = io.ReadAll(answer.Body); err != nil {
		return nil, fmt.Errorf("%s %s: %w", request.Method, url, err)
	}
	return r, nil
}

func (r *Response) bind(t testing.TB, err error) *Response {
	t.Helper()
	check(t, err)
	r.t = t
	return r
}

// String describes the request and the answer for a failure message.
func (r *Response) String() string {
	answer := r.Location()
	if answer == "" {
		answer = strings.Join(strings.Fields(string(r.Body)), " ")
	}
	return fmt.Sprintf("%s %.200s answered %d %.600s", r.request.Method, r.request.URL, r.Status, answer)
}

// Location returns the header of that name.
func (r *Response) Location() string { return r.Header.Get("Location") }

// Check returns an error unless the answer has this status.
func (r *Response) Check(status int) error {
	if r.Status != status {
		return fmt.Errorf("%v; want %d", r, status)
	}
	return nil
}

// CheckRedirect returns an error unless the answer is a 302 to exactly this destination.
func (r *Response) CheckRedirect(destination string) error {
	if r.Status != http.StatusFound || r.Location() != destination {
		return fmt.Errorf("%v; want 302 %.600s", r, destination)
	}
	return nil
}

// Want ends the test unless the answer has this status.
func (r *Response) Want(status int) *Response {
	r.t.Helper()
	check(r.t, r.Check(status))
	return r
}

// WantRedirect ends the test unless the answer is a 302 to exactly this destination.
func (r *Response) WantRedirect(destination string) *Response {
	r.t.Helper()
	check(r.t, r.CheckRedirect(destination))
	return r
}

// Problem is the body of an API error.
type Problem struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// WantProblem ends the test unless the answer is an API error with this status, whose detail
// holds each of the words, in any case.
func (r *Response) WantProblem(status int, words ...string) Problem {
	r.t.Helper()
	var problem Problem
	r.Want(status).Decode(&problem)
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/problem+json") || problem.Code == "" {
		r.t.Fatalf("%v as %q; want application/problem+json with a code", r, r.Header.Get("Content-Type"))
	}
	for _, word := range words {
		if !strings.Contains(strings.ToLower(problem.Detail), strings.ToLower(word)) {
			r.t.Fatalf("%v; want a detail that mentions %q", r, word)
		}
	}
	return problem
}

// Decode reads the JSON body into the value that into points to.
func (r *Response) Decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, into); err != nil {
		r.t.Fatalf("%v: %v", r, err)
	}
}

// JSON returns the body as an object.
func (r *Response) JSON() JSON {
	r.t.Helper()
	var object JSON
	r.Decode(&object)
	return object
}

// Text returns a string field of the body, such as "id", and ends the test if there is none.
func (r *Response) Text(field string) string {
	r.t.Helper()
	text, ok := r.JSON()[field].(string)
	if !ok {
		r.t.Fatalf("%v; want a string %q", r, field)
	}
	return text
}
