package dashboard

import (
	"context"
	"errors"

	"github.com/hopline/hopline/services/internal/platform/httpserver"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/problem"
)

var errNoWorkspace = problem.New(problem.Forbidden, "no_workspace", "you are not a member of any workspace")

// refusal is a problem as static/forms.js takes it.
type refusal struct {
	Message string `json:"message"`
	Code    string `json:"code"`
	Field   string `json:"field,omitempty"`
}

type errorPage struct {
	frame
	Message string
	Status  int
	// RequestID finds a fault of ours in the log.
	RequestID string
}

func (d *Dashboard) refuse(ctx context.Context, r *request, err error, options option) {
	p := problem.From(err)
	ours := p.Kind == problem.Internal || p.Kind == problem.Unavailable
	if ours {
		d.cfg.Log.ErrorContext(ctx, "request failed", "route", r.c.FullPath(), "error", err)
	}
	d.gate.Refused(ctx, r.c, err)
	httpserver.SetRetryAfter(r.c, p)
	r.c.Response.ResetBody()
	r.c.Response.Header.Del("Content-Disposition")
	switch {
	case r.scripted():
		err = r.sendJSON(p.Kind.Status(), refusal{r.Explain(p), p.Code, p.Field})
	case p.Kind == problem.Unauthenticated && options&public == 0:
		err = r.goTo(signInAddress(r), "")
	case errors.Is(err, errNoWorkspace):
		err = r.goTo("/-/account", "")
	default:
		page := &errorPage{Message: r.Explain(p), Status: p.Kind.Status()}
		if ours {
			// The navigation needs the database, which may be what failed.
			page.RequestID, r.actor.AccountID = requestid.From(ctx), 0
		}
		r.c.SetStatusCode(page.Status)
		err = d.render(ctx, r, "error", page)
	}
	if err != nil {
		d.cfg.Log.ErrorContext(ctx, "could not show an error", "error", err)
		r.c.AbortWithMsg(p.Detail, p.Kind.Status())
	}
}

func signInAddress(r *request) string {
	next := string(r.c.URI().RequestURI())
	if r.c.IsPost() || next == home {
		next = ""
	}
	return address("/-/sign-in", "next", next)
}
