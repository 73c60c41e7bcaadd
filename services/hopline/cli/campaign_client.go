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
	"strings"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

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

// notice writes for a person. Standard output is kept for results.
func notice(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (c *jobClient) get(ctx context.Context, path string, out any) error {
	return c.patiently(ctx, func() error { return c.call(ctx, http.MethodGet, path, nil, out) })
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

// progress returns a bar, which shows only on a terminal. A total of -1 makes
// it a spinner.
func progress(label string, total int64, inBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(cmp.Or(total, 1),
		progressbar.OptionSetDescription(label), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionShowBytes(inBytes), progressbar.OptionShowCount(), progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(progressPoll), progressbar.OptionSetRenderBlankState(true),
	)
}

func endProgress(bar *progressbar.ProgressBar) {
	_, _ = bar.Finish(), bar.Clear() // a bar that cannot be drawn is no reason to fail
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

// outputFile is a result that appears whole or not at all.
type outputFile struct {
	name string // "-" for standard output
	file *os.File
	// partial is set if file is a neighbour that takes the name at the end.
	partial bool
}

// createOutput is called before the work, so that a wrong path costs nothing.
func createOutput(name, input string) (*outputFile, error) {
	if name == "-" {
		return &outputFile{name: name, file: os.Stdout}, nil
	}
	if strings.EqualFold(filepath.Ext(name), ".xls") {
		return nil, fmt.Errorf("cannot write %s: name it .xlsx or .csv", name)
	}
	existing, err := os.Stat(name)
	if source, _ := os.Stat(input); err == nil && source != nil && os.SameFile(existing, source) {
		return nil, fmt.Errorf("-o would overwrite %s; choose another name", input)
	}
	out := &outputFile{name: name, partial: err != nil || existing.Mode().IsRegular()}
	if out.partial {
		out.file, err = os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".*")
	} else {
		out.file, err = os.OpenFile(name, os.O_WRONLY, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	return out, nil
}

// discard removes what is left of a result that was not completed.
func (o *outputFile) discard() {
	if o.partial {
		_, _ = o.file.Close(), os.Remove(o.file.Name()) // both fail after a success
	}
}

// download saves a sheet in the format that the output's name calls for.
func (c *jobClient) download(ctx context.Context, path string, query url.Values, out *outputFile) error {
	query.Set("format", out.format())
	var response *http.Response
	err := c.patiently(ctx, func() (err error) {
		response, err = c.do(ctx, http.MethodGet, path+"?"+query.Encode(), nil, nil) //nolint:bodyclose // closed below
		return err
	})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return out.fill(response.Body)
}

func (o *outputFile) format() string {
	if strings.EqualFold(filepath.Ext(o.name), ".xlsx") {
		return "xlsx"
	}
	return "csv"
}

// fill completes the result.
func (o *outputFile) fill(body io.Reader) error {
	var to io.Writer = o.file
	if o.partial {
		bar := progress("Downloading", -1, true)
		defer endProgress(bar)
		to = io.MultiWriter(to, bar)
	}
	if _, err := io.Copy(to, body); err != nil {
		return fmt.Errorf("the download broke off; try it again: %w", err)
	}
	if !o.partial {
		return nil
	}
	if err := o.file.Close(); err != nil {
		return err
	}
	return os.Rename(o.file.Name(), o.name)
}

// save is createOutput and download, for a command with nothing in between.
func (c *jobClient) save(ctx context.Context, path string, query url.Values, name string) error {
	out, err := createOutput(name, "")
	if err != nil {
		return err
	}
	defer out.discard()
	return c.download(ctx, path, query, out)
}
