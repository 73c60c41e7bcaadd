package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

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

// save is createOutput and download, for a command with nothing in between.
func (c *jobClient) save(ctx context.Context, path string, query url.Values, name string) error {
	out, err := createOutput(name, "")
	if err != nil {
		return err
	}
	defer out.discard()
	return c.download(ctx, path, query, out)
}
