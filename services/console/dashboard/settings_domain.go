package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"mime/multipart"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/problem"
)

// domainPage shows one domain's certificate and files.
type domainPage struct {
	domainsPage
	Domain      link.Domain
	Certificate link.Certificate
	Files       []link.File
}

func (p *domainPage) State() link.CertificateState { return p.Certificate.State(time.Now()) }

func (d *Dashboard) domainPage(ctx context.Context, r *request) (err error) {
	page := &domainPage{}
	if page.Domain, err = d.cfg.Domains.Get(ctx, r.actor, r.text("host")); err != nil {
		return err
	}
	certificates, err := d.cfg.Domains.Certificates(ctx, page.Domain)
	if err != nil {
		return err
	}
	page.Certificate = certificates[page.Domain.Host]
	if page.Files, err = d.cfg.Domains.Files(ctx, page.Domain); err != nil {
		return err
	}
	return d.render(ctx, r, "settings/domain", page)
}

// domainUpload is what the form for a domain's file sends.
type domainUpload struct {
	path, contentType string
	content           []byte
}

// usualPaths are those of the files that are not asked for at the root.
var usualPaths = map[string]string{
	"apple-app-site-association": ".well-known/apple-app-site-association",
	"assetlinks.json":            ".well-known/assetlinks.json",
}

func (r *request) readDomainUpload() (u domainUpload, err error) {
	const limit = link.MaxFileBytes + 16<<10 // with the form around it
	tooLarge := problem.New(problem.TooLarge, "file_too_large:domain", "the file is larger than the limit of {limit} KB", link.MaxFileBytes>>10)
	body, err := httpserver.ReadBody(r.c, limit)
	if problem.Is(err, problem.TooLarge) {
		return u, tooLarge
	} else if err != nil {
		return u, err
	}
	form, err := multipart.NewReader(bytes.NewReader(body), string(r.c.Request.Header.MultipartFormBoundary())).ReadForm(limit)
	if err != nil || len(form.File["file"]) != 1 {
		return u, problem.Field("file", "missing_file:domain", "choose one file")
	}
	sent := form.File["file"][0]
	if sent.Size > link.MaxFileBytes {
		return u, tooLarge
	}
	u.path = cmp.Or(append(form.Value["path"], usualPaths[sent.Filename], sent.Filename)...)
	u.contentType = sent.Header.Get("Content-Type")
	file, err := sent.Open()
	if err != nil {
		return u, err
	}
	defer file.Close()
	u.content, err = io.ReadAll(file)
	return u, err
}

func (d *Dashboard) putDomainFile(ctx context.Context, r *request) error {
	sent, err := r.readDomainUpload()
	if err != nil {
		return err
	}
	domain, err := d.cfg.Domains.Get(ctx, r.actor, r.text("host"))
	if err != nil {
		return err
	}
	_, err = d.cfg.Domains.PutFile(ctx, r.actor, domain, sent.path, sent.contentType, sent.content)
	return r.done(err, r.T("File saved"))
}

func (d *Dashboard) deleteDomainFile(ctx context.Context, r *request) error {
	domain, err := d.cfg.Domains.Get(ctx, r.actor, r.text("host"))
	if err != nil {
		return err
	}
	return r.done(d.cfg.Domains.DeleteFile(ctx, r.actor, domain, r.text("path")), r.T("File deleted"))
}
