package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/hopline/hopline/services/console/paging"
	"github.com/hopline/hopline/services/internal/platform/wait"
)

const (
	// outagePatience is how long a command waits for a server that has gone away.
	outagePatience = 2 * time.Minute
	progressPoll   = 100 * time.Millisecond
)

// jobClient is the client of commands that take a while. It outlasts a restart
// of the server, as their jobs do.
type jobClient struct {
	apiClient
	reached bool
}

// patiently repeats a request that is safe to repeat, while it fails in a way
// that time may cure. A server that was never there is not waited for.
func (c *jobClient) patiently(ctx context.Context, request func() error) error {
	if err := c.locate(); err != nil {
		return err
	}
	for deadline, warned := time.Now().Add(outagePatience), false; ; warned = true {
		err := request()
		refusal, refused := errors.AsType[*apiError](err)
		_, broken := errors.AsType[*url.Error](err)
		c.reached = c.reached || err == nil || refused
		passing := refused && (refusal.Status == http.StatusTooManyRequests || refusal.Status >= http.StatusBadGateway) ||
			broken && (c.reached || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET))
		if !passing || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
		if c.reached = true; !warned {
			notice("Waiting for the server: %v", err)
		}
		wait.For(ctx, time.Second)
	}
}

// callPatiently is call for a request that is safe to repeat.
func (c *jobClient) callPatiently(ctx context.Context, method, path string, in, out any) error {
	return c.patiently(ctx, func() error { return c.call(ctx, method, path, in, out) })
}

func (c *jobClient) get(ctx context.Context, path string, out any) error {
	return c.callPatiently(ctx, http.MethodGet, path, nil, out)
}

// postOnce sends what body returns under one idempotency key, however often.
func (c *jobClient) postOnce(ctx context.Context, path, contentType, key string, body func() io.Reader, out any) error {
	header := http.Header{"Content-Type": {contentType}, "Idempotency-Key": {cmp.Or(key, rand.Text())}}
	return c.patiently(ctx, func() error {
		response, err := c.do(ctx, http.MethodPost, path, header, body())
		if err != nil {
			return err
		}
		return errors.Join(json.NewDecoder(response.Body).Decode(out), response.Body.Close())
	})
}

// sizedBody lets the server refuse a file that is too large before it is sent.
type sizedBody struct {
	io.Reader
	size int64
}

func (b sizedBody) Size() int64 { return b.size }

// upload streams a file and its options as a multipart form.
func (c *jobClient) upload(ctx context.Context, path, name, key string, fields url.Values, out any) error {
	file, size, err := openUpload(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var frame bytes.Buffer // takes every write
	form := multipart.NewWriter(&frame)
	for field, values := range fields {
		for _, value := range values {
			_ = form.WriteField(field, value)
		}
	}
	_, _ = form.CreateFormFile("file", filepath.Base(name))
	head := frame.Len()
	_ = form.Close()

	bar := progress("Uploading and checking", size, true)
	defer endProgress(bar)
	return c.postOnce(ctx, path, form.FormDataContentType(), key, func() io.Reader {
		bar.Reset()
		content := io.TeeReader(io.NewSectionReader(file, 0, size), bar)
		return sizedBody{io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), content, bytes.NewReader(frame.Bytes()[head:])), int64(frame.Len()) + size}
	}, out)
}

func openUpload(name string) (*os.File, int64, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a file; save the sheet to one first", name)
	}
	file, err := os.Open(name)
	return file, info.Size(), err
}

// follow polls a job into out, until status says that it has ended.
func (c *jobClient) follow(ctx context.Context, path, label string, out any, status func() (done, total int64, busy bool)) error {
	_, total, _ := status()
	bar := progress(label, total, false)
	defer endProgress(bar)
	for {
		done, _, busy := status()
		if !busy {
			return nil
		}
		_ = bar.Set64(min(done, total))
		wait.For(ctx, progressPoll)
		if err := c.get(ctx, path, out); err != nil {
			return fmt.Errorf("stopped waiting, but the job goes on at the server: %w", err)
		}
	}
}

// postJSON is postOnce for a JSON body.
func (c *jobClient) postJSON(ctx context.Context, path, key string, in, out any) error {
	var body bytes.Buffer
	if err := encodeJSON(&body, in); err != nil {
		return err
	}
	return c.postOnce(ctx, path, "application/json", key, func() io.Reader { return bytes.NewReader(body.Bytes()) }, out)
}

// listed returns at most limit items of a list, or all if limit is zero, and reports
// whether there are more.
func listed[T any](ctx context.Context, c *jobClient, path string, query url.Values, limit int) (items []T, more bool, err error) {
	for {
		size := paging.MaxSize
		if limit > 0 {
			size = min(size, limit-len(items))
		}
		query.Set("limit", strconv.Itoa(size))
		var page struct {
			Items []T
			Next  string `json:"next_cursor"`
		}
		if err := c.get(ctx, path+"?"+query.Encode(), &page); err != nil {
			return nil, false, err
		}
		if items = append(items, page.Items...); page.Next == "" || len(items) == limit {
			return items, page.Next != "", nil
		}
		query.Set("cursor", page.Next)
	}
}
