package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// partlyRefundedStatuses are folded. Such an order counts if its row says how much went back.
var partlyRefundedStatuses = strings.Fields(`partiallyrefunded partlyrefunded partialrefund 部分退款 部分退款成功`)

// findRefunds takes a column of refunds unasked only from Shopify, whose Total is before
// them. Elsewhere a header does not say whether the amount has been reduced already.
func (d *detector) findRefunds() error {
	l := d.layout
	named := l.headed(headerNames[Refund]...)
	if len(named) == 0 || l.Column(Amount) < 0 || d.opt.Columns[Refund] != "" {
		return nil
	}
	if l.fromShopify() && fold(l.Name(l.Column(Amount))) == "total" {
		l.Columns[Refund] = named[0]
		return nil
	}
	return problem.Field(Refund.Param(), "ambiguous_column:refund",
		`choose the column "{header}" to take its refunds off the amounts, or "none" if they have been taken off already`, l.Name(named[0]))
}

// refundCell returns what a row says was refunded, without a minus sign, or "".
func (all *Orders) refundCell(o *Order) (shown, stored string) {
	column := all.mapper.layout.Column(Refund)
	if column < 0 {
		return "", ""
	}
	if shown = all.mapper.plainValue(o.row, column); isMissing(shown) || shown == "无退款申请" {
		shown = ""
	}
	return strings.TrimPrefix(shown, "-"), strings.TrimPrefix(o.row.Stored(column), "-")
}

func (all *Orders) isPartlyRefunded(o *Order, status string) bool {
	shown, _ := all.refundCell(o)
	return shown != "" && slices.Contains(partlyRefundedStatuses, status)
}

// takeOffRefund reduces an order's amount, and refuses an order of which nothing is left.
func (all *Orders) takeOffRefund(o *Order) error {
	if p := checkResult(o.row, all.mapper.layout.Column(Refund)); p != nil {
		return p
	}
	shown, stored := all.refundCell(o)
	if shown == "" && stored == "" {
		return nil
	}
	refund, err := all.amount(shown, stored, o.Amount.Currency)
	switch {
	case err != nil || refund.Minor == 0:
		return err
	case refund.Currency != o.Amount.Currency:
		return problem.New(problem.Invalid, "invalid_currency:refund", "the refund is in another currency than the order")
	case refund.Minor >= o.Amount.Minor:
		o.Reversed = true
		return notPaid()
	}
	o.Amount.Minor -= refund.Minor
	o.Reduced = true
	return nil
}

// takeOffItemsRefund is takeOffRefund for a later row of an order, which has no amount.
func (all *Orders) takeOffItemsRefund(order *Order, item sheet.Row) {
	if order.Problem != nil || order.Amount.Currency == "" {
		return
	}
	first := order.row
	order.row = item
	if err := all.takeOffRefund(order); err != nil {
		all.Refuse(order, Refund, err)
	}
	order.row = first
}
