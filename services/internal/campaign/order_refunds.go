package campaign

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// Folded headers of refunds that say what an amount is of, and that it has gone back.
var (
	itemsRefund  = regexp.MustCompile(`item|line|product|商品|子订单`)
	ordersRefund = regexp.MustCompile(`order|total|订单|总`)
	madeRefund   = regexp.MustCompile(`refunded|已退|实退|实际|成功`)
)

// findRefunds takes a column of refunds unasked only from Shopify, whose Total is before
// them. Elsewhere a header does not say whether the amount has been reduced already.
func (d *detector) findRefunds() {
	l := d.layout
	if named := l.headed("refundedamount"); len(named) > 0 && d.opt.Columns[Refund] == "" && l.hasShopifyTotal() {
		l.Columns[Refund] = named[0]
	}
}

// noteRefunds looks for a refund in a sheet whose column of refunds is not chosen. The
// user must say that the amounts are net, and the order is then one that has been reduced.
func (all *Orders) noteRefunds(t *Table, o *Order) error {
	l := &t.Layout
	if l.Column(Amount) < 0 || l.Column(Refund) >= 0 {
		return nil
	}
	for _, c := range all.refundNotes {
		if cell := o.row.Text(c.index); !hasFigure(cell) || !isAmount(cell) {
			continue
		}
		if t.chosen[Refund] != None {
			return problem.Field(Refund.Param(), "ambiguous_column:refund",
				`choose the column "{header}" to take its refunds off the amounts, or "none" if they have been taken off already`, l.Name(c.index))
		}
		o.net = true
	}
	return nil
}

// negativeForm is an amount with a minus sign before or after its figures, or in brackets.
var negativeForm = regexp.MustCompile(`^(?:(\D*?)[-−](\D*\d.*)|(\D*)\((.*\d.*)\)|()(.*\d)-)$`)

// unsigned returns an amount's cell without what makes it negative.
func unsigned(cell string) (text string, negative bool) {
	if m := negativeForm.FindStringSubmatch(width.Fold.String(cell)); m != nil {
		return strings.Join(m[1:], ""), true
	}
	return cell, false
}

// isAmount is true of the dash that an accounting format shows for zero, too.
func isAmount(cell string) bool {
	text, _ := unsigned(cell)
	_, ok := splitAmount(text)
	return ok || strings.ContainsAny(cell, "-–") && fold(cell) == ""
}

// isCredit reports whether a row has a negative amount, as a refund on a row of its own has.
func (all *Orders) isCredit(o Order) bool {
	column := all.mapper.layout.Column(Amount)
	_, negative := unsigned(all.mapper.plainValue(o.row, column))
	return negative || strings.HasPrefix(o.row.Stored(column), "-")
}

// hasRefund reports whether a row's cell of refunds is to be read: it is neither zero nor a
// word for that, nor only the amount that was asked for.
func (all *Orders) hasRefund(o Order) bool {
	l := &all.mapper.layout
	column := l.Column(Refund)
	if column < 0 || l.Column(Amount) < 0 {
		return false
	}
	cell := all.mapper.plainValue(o.row, column)
	if !hasFigure(cell+o.row.Stored(column)) && checkResult(o.row, column) == nil && (isAmount(cell) || stateOfRefund(cell) == paidOrder) {
		return false
	}
	return madeRefund.MatchString(fold(l.Name(column))) || !slices.ContainsFunc(all.states, func(c stateColumn) bool {
		return c.kind == refundStatus && isUnmade(foldStatus(o.row.Text(c.index)))
	})
}

// refundIn returns what a row's cell says went back, whatever its sign.
func (all *Orders) refundIn(row sheet.Row, f Field, currency string) (int64, error) {
	column := all.mapper.layout.Column(f)
	shown, _ := unsigned(all.mapper.plainValue(row, column))
	refund, err := all.amount(shown, strings.TrimPrefix(row.Stored(column), "-"), currency)
	if p := checkResult(row, column); p != nil {
		err = p
	} else if err == nil && refund.Currency != currency {
		err = problem.New(problem.Invalid, "invalid_currency:refund", "the refund is in another currency than the order")
	}
	if err != nil {
		return 0, all.mapper.blameCell(row, column, problem.From(err))
	}
	return refund.Minor, nil
}

// takeOffRefunds reduces an order by the refunds in its rows and by its credits, and
// refuses an order of which nothing is left.
func (all *Orders) takeOffRefunds(order *Order, rows, credits []Order) error {
	refunded, err := all.refundOf(order, rows)
	if err != nil {
		return err
	}
	var credited int64
	for _, o := range credits {
		minor, err := all.refundIn(o.row, Amount, order.Amount.Currency)
		if err != nil {
			return err
		}
		credited += minor
	}
	if credited != refunded { // or it is one refund, shown in both ways
		refunded += credited
	}
	switch {
	case refunded == 0:
	case refunded >= order.Amount.Minor:
		order.Reversed = true
		all.Refuse(order, Amount, refundedOrder.problem())
	default:
		order.Amount.Minor -= refunded
		order.Reduced = true
	}
	return nil
}

// refundOf adds up the refunds of an order's rows, unless each repeats that of the order.
func (all *Orders) refundOf(order *Order, rows []Order) (sum int64, err error) {
	var refunds []int64
	for _, o := range rows {
		if !all.hasRefund(o) {
			continue
		}
		minor, err := all.refundIn(o.row, Refund, order.Amount.Currency)
		if err != nil {
			return 0, err
		}
		refunds, sum = append(refunds, minor), sum+minor
	}
	if len(refunds) < 2 || slices.Min(refunds) != slices.Max(refunds) {
		return sum, nil
	}
	l := &all.mapper.layout
	switch header := fold(l.Name(l.Column(Refund))); {
	case itemsRefund.MatchString(header) || len(refunds) < len(rows):
		return sum, nil
	case ordersRefund.MatchString(header) || sum > order.Amount.Minor:
		return refunds[0], nil
	case all.per == perItem:
		return sum, nil
	case !slices.ContainsFunc(rows, func(o Order) bool { return o.rest != order.rest }):
		return refunds[0], nil
	}
	return 0, all.mapper.blameCell(rows[1].row, l.Column(Refund), problem.Field(Refund.Param(), "ambiguous_amount:refund",
		`the order has the same refund in row {first}; head the column "Item refund" to add them up, or "Order refund" to take it off once`, rows[0].row.Number))
}
