package rig

import (
	"bytes"
	"encoding/json"
	"mime/multipart"
	"net/http"
	"testing"
)

// Client calls the REST API, and holds every answer against idl/openapi.yaml.
//
// A request body may be nil, a []byte that is sent as it is, or a value to encode as JSON.
type Client struct {
	t         testing.TB
	url, key  string
	unchecked bool
}

// API returns the administrator's client of the first console.
func (in *Installation) API(t testing.TB) *Client { return in.Consoles[0].API(t) }

// API returns the administrator's client of a process with the console role.
func (p *Process) API(t testing.TB) *Client { return NewClient(t, p.URL(), AdminKey) }

// NewClient returns a client of the API at a URL such as "http://127.0.0.1:8080".
func NewClient(t testing.TB, url, key string) *Client { return &Client{t: t, url: url, key: key} }

// As returns a copy of the client with another key, or with none if key is empty.
func (c Client) As(key string) *Client {
	c.key = key
	return &c
}

// Unchecked returns a copy of the client that does not spend time on the OpenAPI check.
func (c Client) Unchecked() *Client {
	c.unchecked = true
	return &c
}

// Get requests a path such as "/api/v1/links?limit=5".
func (c *Client) Get(path string, tweaks ...Tweak) *Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil, tweaks...)
}

// Post is Do with that method.
func (c *Client) Post(path string, body any, tweaks ...Tweak) *Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body, tweaks...)
}

// Patch is Do with that method.
func (c *Client) Patch(path string, body any, tweaks ...Tweak) *Response {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body, tweaks...)
}

// Delete is Do with that method.
func (c *Client) Delete(path string, tweaks ...Tweak) *Response {
	c.t.Helper()
	return c.Do(http.MethodDelete, path, nil, tweaks...)
}

// Upload posts a multipart form of the fields, and then a file in the part "file".
func (c *Client) Upload(path, filename string, content []byte, fields map[string]string, tweaks ...Tweak) *Response {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range fields {
		check(c.t, form.WriteField(name, value))
	}
	file, err := form.CreateFormFile("file", filename)
	check(c.t, err)
	_, err = file.Write(content)
	check(c.t, err)
	check(c.t, form.Close())
	return c.Post(path, body.Bytes(), append([]Tweak{Header("Content-Type", form.FormDataContentType())}, tweaks...)...)
}

// Do makes a request, and ends the test if there is no answer or one that the OpenAPI
// description does not allow.
func (c *Client) Do(method, path string, body any, tweaks ...Tweak) *Response {
	c.t.Helper()
	response, err := c.Try(method, path, body, tweaks...)
	return response.bind(c.t, err)
}

// Try is Do for any goroutine.
func (c *Client) Try(method, path string, body any, tweaks ...Tweak) (*Response, error) {
	var defaults []Tweak
	if c.key != "" {
		defaults = append(defaults, Header("Authorization", "Bearer "+c.key))
	}
	encoded, raw := body.([]byte)
	if body != nil {
		defaults = append(defaults, Header("Content-Type", "application/json"))
	}
	if body != nil && !raw {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	response, err := TrySend(method, c.url+path, encoded, append(defaults, tweaks...)...)
	if err != nil || c.unchecked {
		return response, err
	}
	return response, conform(response)
}
