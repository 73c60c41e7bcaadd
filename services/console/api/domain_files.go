package api

import (
	"context"
	"net/http"
	"time"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/httpserver"
)

type domainFileJSON struct {
	Path        string `json:"path"`
	URL         string `json:"url"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size"`
	UpdatedAt   Time   `json:"updated_at"`
}

func fileOn(domain link.Domain) func(link.File) domainFileJSON {
	return func(f link.File) domainFileJSON {
		return domainFileJSON{f.Path, domain.BaseURL + "/" + f.Path, f.ContentType, f.Size, Time(f.UpdatedAt)}
	}
}

func (h domainRoutes) files(ctx context.Context, c *Call) error {
	domain, err := h.service.Get(ctx, c.Actor, c.Param("host"))
	if err != nil {
		return err
	}
	files, err := h.service.Files(ctx, domain)
	return replyPart(c, fileOn(domain), files, err)
}

func (h domainRoutes) putFile(ctx context.Context, c *Call) error {
	domain, err := h.service.Get(ctx, c.Actor, c.Param("host"))
	if err != nil {
		return err
	}
	content, err := httpserver.ReadBody(c.RequestContext, link.MaxFileBytes)
	if err != nil {
		return err
	}
	file, err := h.service.PutFile(ctx, c.Actor, domain, c.Param("path"), string(c.ContentType()), content)
	return replyWith(c, http.StatusOK, fileOn(domain), file, err)
}

func (h domainRoutes) deleteFile(ctx context.Context, c *Call) error {
	domain, err := h.service.Get(ctx, c.Actor, c.Param("host"))
	if err != nil {
		return err
	}
	return c.done(h.service.DeleteFile(ctx, c.Actor, domain, c.Param("path")))
}

type certificateJSON struct {
	State     link.CertificateState `json:"state"`
	Issuer    *string               `json:"issuer"`
	ExpiresAt Time                  `json:"expires_at"`
	Problem   *string               `json:"problem"`
	RetryAt   Time                  `json:"retry_at"`
}

func certificateOf(c link.Certificate) certificateJSON {
	state := c.State(time.Now())
	if state == link.CertificateUnmanaged {
		return certificateJSON{State: state}
	}
	return certificateJSON{state, orNull(c.Issuer), Time(c.ExpiresAt), orNull(c.Problem), Time(c.RetryAt)}
}

func (h domainRoutes) certificate(ctx context.Context, c *Call) error {
	domain, err := h.service.Get(ctx, c.Actor, c.Param("host"))
	if err != nil {
		return err
	}
	certificates, err := h.service.Certificates(ctx, domain)
	return replyWith(c, http.StatusOK, certificateOf, certificates[domain.Host], err)
}
