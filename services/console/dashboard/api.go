package dashboard

import (
	"context"

	"github.com/hopline/hopline/services/console/reference"
	"github.com/hopline/hopline/services/console/session"
)

type referencePage struct {
	frame
	*reference.Document
	Origin string
}

func (d *Dashboard) referencePage(ctx context.Context, r *request) error {
	document, err := d.reference()
	if err != nil {
		return err
	}
	return d.render(ctx, r, "api", &referencePage{Document: document, Origin: session.Origin(r.c)})
}
