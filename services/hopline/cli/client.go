package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopline/hopline/services/console/session"
	"github.com/hopline/hopline/services/hopline/server"
)

// apiClient calls the REST API for the client commands.
type apiClient struct {
	URL string
	Key string

	data, workspace string
	// localKey is set if Key is the one that the server keeps in its data folder.
	localKey bool
}

func (c *apiClient) bind(flags *pflag.FlagSet) {
	flags.StringVar(&c.URL, "url", "", "address of the server (default that of a server on this machine)")
	flags.StringVar(&c.Key, "key", "", "API key; prefer HOPLINE_KEY, which other users cannot see")
	flags.StringVar(&c.workspace, "workspace", "", "`id` of the workspace, for a key that has several")
	flags.StringVar(&c.data, "data", server.DefaultDataDir, "data `folder` of a server on this machine, used without --url and --key")
}

// locate fills in what is not set from the client file. The local key is never
// sent to another server.
func (c *apiClient) locate() error {
	if c.URL = strings.TrimRight(c.URL, "/"); c.URL != "" && c.Key != "" {
		return nil
	}
	local, err := server.FindClientFile(c.data)
	c.URL = cmp.Or(c.URL, local.URL, "http://127.0.0.1:8080")
	if c.Key == "" && err == nil && c.URL == local.URL {
		c.Key, c.localKey = local.Key, true
	}
	if c.Key == "" {
		return fmt.Errorf("no API key for %s: set HOPLINE_URL and HOPLINE_KEY, or give --data the folder of a server on this machine", c.URL)
	}
	return nil
}

// apiError is a refusal by the server.
type apiError struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (e *apiError) Error() string { return e.Detail }

// do sends a request and returns a successful response, whose body the caller
// closes. A refusal is an *apiError.
func (c *apiClient) do(ctx context.Context, method, path string, header http.Header, body io.Reader) (*http.Response, error) {
	if err := c.locate(); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, body)
	if err != nil {
		return nil, err
	}
	// With its length known, a file over the limit is refused before it is sent.
	if sized, ok := body.(interface{ Size() int64 }); ok {
		request.ContentLength = sized.Size()
	}
	if header != nil {
		request.Header = header.Clone()
	}
	request.Header.Set("Authorization", "Bearer "+c.Key)
	if c.workspace != "" {
		request.Header.Set(session.WorkspaceHeader, c.workspace)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the server; is 'hopline serve' running? %w", err)
	}
	if err := keepAnswer(ctx, response); err != nil {
		return nil, err
	}
	if response.StatusCode < 300 {
		return response, nil
	}
	defer response.Body.Close()
	refusal := &apiError{Status: response.StatusCode}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(refusal) != nil || refusal.Detail == "" {
		refusal.Detail = fmt.Sprintf("%s answered %s; is that the address of a Hopline console?", c.URL, response.Status)
	}
	if c.localKey && refusal.Status == http.StatusUnauthorized {
		refusal.Detail = "the key that the server made for its command line has been revoked; restart the server to get a new one, or set HOPLINE_KEY"
	}
	return nil, refusal
}

// call sends in as JSON, unless it is nil, and decodes the answer into out, unless
// that is nil too.
func (c *apiClient) call(ctx context.Context, method, path string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := encodeJSON(&body, in); err != nil {
			return err
		}
	}
	response, err := c.do(ctx, method, path, http.Header{"Content-Type": {"application/json"}}, &body)
	if err != nil {
		return err
	}
	if out == nil {
		return response.Body.Close()
	}
	return errors.Join(json.NewDecoder(response.Body).Decode(out), response.Body.Close())
}

// encodeJSON leaves < and & as they are, since metadata is stored as it is sent.
func encodeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// post sends in as JSON. The caller closes the response's body.
func (c *apiClient) post(ctx context.Context, path string, in any) (*http.Response, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	return c.do(ctx, http.MethodPost, path, http.Header{"Content-Type": {"application/json"}}, bytes.NewReader(body))
}

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*apiError](err)
	return ok && refusal.Status == status
}

// family is a commandFamily whose members call the API through c.
func (c *apiClient) family(name, summary string, members ...*cobra.Command) *cobra.Command {
	cmd := commandFamily(name, summary, members...)
	c.bind(cmd.PersistentFlags())
	return cmd
}
