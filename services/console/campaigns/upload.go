package campaigns

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	// The dashboard sends each input of 20 links, 20 variants and 50 rules as a part.
	maxFields     = 1000
	maxFieldBytes = link.MaxURLBytes
	// FormOverhead is the most that a request may hold besides its file.
	FormOverhead = 1 << 20
)

// Receive stores the part "file" of a multipart form in a temporary file.
func (s *Service) Receive(actor account.Actor, contentType string, body io.Reader) (*Upload, error) {
	if err := actor.Require(account.Editor); err != nil {
		return nil, err
	}
	mediaType, params, _ := mime.ParseMediaType(contentType)
	if mediaType != "multipart/form-data" || params["boundary"] == "" {
		return nil, problem.New(problem.Malformed, "not_multipart", `send the file as multipart/form-data, in a part named "file"`)
	}
	leave, err := s.uploads.Take(actor.WorkspaceID)
	if err != nil {
		return nil, err
	}
	up := &Upload{Fields: url.Values{}, done: leave}
	form := multipart.NewReader(io.LimitReader(body, s.cfg.Limits.Bytes+FormOverhead), params["boundary"])
	if err := s.readForm(form, up); err != nil {
		return nil, errors.Join(err, up.Close())
	}
	return up, nil
}

// Close removes the file.
func (up *Upload) Close() error {
	defer up.done()
	if up.file == nil {
		return nil
	}
	return up.file.Close()
}

func (s *Service) readForm(form *multipart.Reader, up *Upload) error {
	for range maxFields {
		part, err := form.NextPart()
		switch {
		case errors.Is(err, io.EOF) && up.file == nil:
			return problem.Field("file", "missing_file", "the form has no such part")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return brokenForm(err)
		case part.FormName() == "file":
			err = s.readFile(part, up)
		default:
			err = up.readField(part)
		}
		if err != nil {
			return err
		}
	}
	return problem.New(problem.TooLarge, "too_many_fields", "the form has more than the limit of {limit} parts", maxFields)
}

func brokenForm(cause error) error {
	if _, ours := errors.AsType[*problem.Error](cause); ours {
		return cause
	}
	return problem.New(problem.Malformed, "broken_upload", "the upload is incomplete or is not a valid multipart form")
}

func (up *Upload) readField(part *multipart.Part) error {
	value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes+1))
	if err != nil {
		return brokenForm(err)
	}
	if len(value) > maxFieldBytes {
		return problem.New(problem.TooLarge, "field_too_large", `the part {name:.60q} is longer than the limit of {limit} bytes; the file's part is named "file"`, part.FormName(), maxFieldBytes)
	}
	up.AddField(part.FormName(), string(value))
	return nil
}

// AddField adds an option. One that has been given two values and takes only one
// is refused when the file is read.
func (up *Upload) AddField(name, value string) {
	switch value = strings.ToValidUTF8(value, "\ufffd"); {
	case up.Fields.Get(name) == "":
		up.Fields.Set(name, value)
	case value != "" && value != up.Fields.Get(name):
		up.Fields.Add(name, value)
	}
}

func (s *Service) readFile(part *multipart.Part, up *Upload) (err error) {
	if up.file != nil {
		return problem.Field("file", "too_many_files", "send one file at a time")
	}
	if up.file, err = sheet.NewTempFile(s.cfg.TempDir); err != nil {
		return err
	}
	digest := sha256.New()
	up.size, err = io.Copy(io.MultiWriter(up.file, digest), io.LimitReader(part, s.cfg.Limits.Bytes+1))
	if _, onDisk := errors.AsType[*os.PathError](err); onDisk {
		return fmt.Errorf("store an upload: %w", err)
	} else if err != nil {
		return brokenForm(err)
	}
	up.Name, up.digest = tidyName(path.Base(strings.ReplaceAll(part.FileName(), `\`, "/"))), digest.Sum(nil)
	return s.cfg.Limits.CheckSize(up.size)
}

// tidyName makes any text fit to name a group.
func tidyName(name string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(name, unicode.IsControl), " "))
	return strings.TrimSpace(string(runes[:min(len(runes), link.MaxGroupName)]))
}

func stem(fileName string) string {
	return strings.TrimSpace(strings.TrimSuffix(fileName, path.Ext(fileName)))
}

// ownFields are the fields of a form that are not about reading the file.
func ownFields(purpose campaign.Purpose) []string {
	switch purpose {
	case campaign.ForImport:
		return []string{"name", "group", "domain", "dry_run", "allow_unprotected"}
	case campaign.ForOrders:
		return []string{"match", "currency", "decimal_mark", "amount_per", "paid_statuses", "event", "dry_run"}
	}
	return []string{"name", "group", "domain", "code_strategy", "code_length"}
}

// read opens an upload for use, once it is its turn.
func (s *Service) read(ctx context.Context, actor account.Actor, up *Upload, purpose campaign.Purpose, use func(*campaign.Table) error) error {
	opt, err := campaign.ParseOptions(purpose, up.Fields, ownFields(purpose)...)
	if err != nil {
		return err
	}
	zone, err := s.cfg.Directory.Zone(ctx, actor.WorkspaceID)
	if err != nil {
		return err
	}
	opt.Zone, opt.Now = cmp.Or(opt.Zone, zone.String()), time.Now()
	view := s.cfg.Directory.Current()
	src := campaign.Source{
		File: up.file, Size: up.size, Limits: s.cfg.Limits, TempDir: s.cfg.TempDir,
		IsShortLink: s.isShortLink,
	}
	release, err := s.parsing.Take(ctx, actor.WorkspaceID)
	if err != nil {
		return problem.Outage("the reader of files", err)
	}
	defer release()
	table, err := campaign.Open(src, purpose, opt)
	if err != nil {
		return err
	}
	defer table.Close()
	if table.Undecided == nil {
		table.Undecided = table.Layout.Check(s.policy(view))
	}
	return use(table)
}
