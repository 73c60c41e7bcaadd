package api

import (
	"context"
	"net/http"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/conversion"
)

type ordersJSON struct {
	DryRun     bool              `json:"dry_run"`
	Matched    int64             `json:"matched"`
	Unmatched  int64             `json:"unmatched"`
	Repeated   int64             `json:"repeated"`
	Refunded   int64             `json:"refunded"`
	Clicked    buyersJSON        `json:"clicked"`
	NotClicked buyersJSON        `json:"not_clicked"`
	Reasons    map[string]int64  `json:"reasons"`
	Errors     []rowErrorJSON    `json:"errors"`
	Columns    []sheetColumnJSON `json:"columns"`
}

type buyersJSON struct {
	Recipients int64 `json:"recipients"`
	conversion.Totals
}

func ordersOf(r campaigns.OrdersReport) ordersJSON {
	return ordersJSON{
		DryRun: r.DryRun, Matched: r.Matched(), Unmatched: r.Unmatched(), Repeated: r.Repeated, Clicked: buyersJSON(r.Clicked), NotClicked: buyersJSON(r.NotClicked),
		Refunded: r.Refunded, Reasons: r.Reasons, Errors: rowErrorsOf(r.Problems), Columns: sheetColumnsOf(&r.Layout),
	}
}

func (h sheetRoutes) addOrders(ctx context.Context, c *Call) error {
	up, err := h.receive(c)
	if err != nil {
		return err
	}
	defer up.Close()
	report, err := h.service.AddOrders(ctx, c.Actor, c.id("id"), up)
	return replyWith(c, http.StatusOK, ordersOf, report, err)
}
