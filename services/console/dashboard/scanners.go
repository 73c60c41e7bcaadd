package dashboard

import (
	"context"
	"slices"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/click/verdict"
)

func (d *Dashboard) scannerRoutes() []entry {
	return []entry{
		{get, "settings/scanners", d.scannersPage, 0},
		{post, "settings/scanners", d.detectScanners, 0},
		{post, "overrules", d.overrule, long},
	}
}

type scannersPage struct {
	frame
	verdict.Policy
}

func (d *Dashboard) scannersPage(ctx context.Context, r *request) error {
	policy, err := d.cfg.Campaigns.ScannerPolicy(ctx, r.actor)
	if err != nil {
		return err
	}
	return d.render(ctx, r, "settings/scanners", &scannersPage{Policy: policy})
}

func (d *Dashboard) detectScanners(ctx context.Context, r *request) error {
	return r.done(d.cfg.Campaigns.DetectScanners(ctx, r.actor, r.checked("detect")), r.T("Workspace saved"))
}

func (d *Dashboard) overrule(ctx context.Context, r *request) error {
	o := campaigns.Overrule{Link: r.ref(), Network: r.text("network"), People: r.checked("people")}
	if o.People && o.Network != "" && !r.confirmed() {
		return r.ask(r.T("Count every click from %s as a person's, past and future, however it behaves?", o.Network), r.T("Trust this network"))
	}
	return r.done(d.cfg.Campaigns.Overrule(ctx, r.actor, o), r.T("The clicks have been counted again"))
}

// Overrulable reports whether the click was taken for a scanner's by its behaviour, and
// the reader may say otherwise.
func (c shownClick) Overrulable() bool {
	return c.CanEdit && c.Convicted && c.Bot && !slices.Contains(c.BotSignals, "trap")
}

// Overruled reports whether the reader can take back an editor's word for the click's recipient.
func (c shownClick) Overruled() bool {
	return c.CanEdit && !c.Bot && slices.Contains(c.BotSignals, "overruled")
}
