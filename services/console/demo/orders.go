package demo

import (
	"fmt"
	"slices"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/money"
)

const clickIDParam = "hl"

// mayOrder has about a share of people's clicks lead to an order within the hour.
func (d *Demo) mayOrder(c click.Click, share float64) {
	if d.random.Float64() >= share || slices.Contains(bots, string(c.UserAgent)) {
		return
	}
	amount := money.Amount{Currency: "GBP", Minor: 999 + 500*d.random.Int64N(16)}
	if string(c.Country) == "CN" {
		amount = money.Amount{Currency: "CNY", Minor: 9 * (amount.Minor + 1)}
	}
	d.orders = append(d.orders, conversion.Conversion{
		Source:     conversion.Source{GroupID: c.GroupID, LinkID: c.LinkID, Variant: c.Variant, Nonce: c.Nonce, ClickedAt: c.At},
		ExternalID: fmt.Sprint("SAMPLE-", 1001+len(d.orders)), Amount: amount, At: c.At + d.random.Int64N(time.Hour.Milliseconds()),
	})
}
