package campaigns

import (
	"context"
	"io"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// Download is a file that is produced as it is read. The caller closes it.
type Download struct {
	io.ReadCloser
	FileName    string
	ContentType string
}

func checkFormat(format sheet.Format) error {
	if format != sheet.CSV && format != sheet.XLSX {
		return problem.Field("format", "invalid_option", "must be csv or xlsx")
	}
	return nil
}

// stream returns a download that write produces while it is read. A failure
// ends the reading with an error, so a file is never silently short.
func (s *Service) stream(ctx context.Context, actor account.Actor, name string, format sheet.Format, write func(context.Context, sheet.Writer) error) (*Download, error) {
	leave, err := s.downloads.Take(actor.WorkspaceID)
	if err != nil {
		return nil, err
	}
	// The body may be read after the handler has returned; Close ends the work.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	in, out := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(io.ErrClosedPipe) })
	go func() {
		defer leave()
		err := writeSheet(ctx, sheet.NewWriter(out, format), write)
		if err != nil && ctx.Err() == nil {
			s.cfg.Log.ErrorContext(ctx, "a download broke off", "error", err)
		}
		out.CloseWithError(err)
	}()
	return &Download{ReadCloser: cancelling{in, cancel}, FileName: name + "." + string(format), ContentType: format.ContentType()}, nil
}

// writeSheet leaves the file unfinished after an error.
func writeSheet(ctx context.Context, w sheet.Writer, write func(context.Context, sheet.Writer) error) error {
	if err := write(ctx, w); err != nil {
		return err
	}
	return w.Close()
}

type cancelling struct {
	io.Reader
	cancel func()
}

func (c cancelling) Close() error {
	c.cancel()
	return nil
}
