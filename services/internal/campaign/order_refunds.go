package campaign

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// Folded headers of refunds that say what an amount is of, and that it has gone back.
var (
	ordersRefund = regexp.MustCompile(`order|订单`)
	summedRefund = regexp.MustCompile(`total|总`)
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
func (all *Orders) noteRefunds(t *Table, columns []stateColumn, o *Order) error {
	l := &t.Layout
	if l.Column(Amount) < 0 || l.Column(Refund) >= 0 {
		return nil
	}
	for _, c := range columns {
		if cell := o.row.Text(c.index); c.kind != refundNote || !hasFigure(cell) || !isAmount(cell) {
			continue
		}
		if t.chosen[Refund] != None {
			return problem.Field(Refund.Param(), "ambiguous_column:refund",
				`choose the column "{header}" to take its refunds off the amounts, or "none" if they have been taken off already`, l.Name(c.index))
		}
		// An amount that equals its refund has more likely not been reduced.
		o.net = o.net || !all.gross && figureOf(o.row.Text(c.index)) != figureOf(o.row.Text(l.Column(Amount)))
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

// figureOf returns an amount's number as a plain decimal, with no sign or currency.
func figureOf(cell string) string {
	text, _ := unsigned(cell)
	w, _ := splitAmount(text)
	plain, _ := w.decimal(cmp.Or(w.shownMark(), "."))
	return plain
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
	zero := cell == "" || isAmount(cell) || isMissing(cell) || noRefund.MatchString(foldStatus(cell))
	if zero && !hasFigure(cell+o.row.Stored(column)) && checkResult(o.row, column) == nil {
		return false
	}
	return madeRefund.MatchString(fold(l.Name(column))) || !slices.ContainsFunc(all.states, func(c stateColumn) bool {
		return c.kind == refundStatus && isUnmade(foldStatus(o.row.Text(c.index)))
	})
}

// hasCountedRefund reports whether what a row says went back comes off its amount, or has come off it.
func (all *Orders) hasCountedRefund(o Order) bool { return o.net || all.hasRefund(o) }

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
	case refunded == 0 && !order.Reduced:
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
	case itemHeader.MatchString(header) || len(refunds) < len(rows):
		return sum, nil
	case ordersRefund.MatchString(header) || sum > order.Amount.Minor || all.per != perItem && summedRefund.MatchString(header):
		return refunds[0], nil
	case all.per == perItem && !summedRefund.MatchString(header):
		return sum, nil
	case all.per != perItem && !slices.ContainsFunc(rows, func(o Order) bool { return o.rest != order.rest }):
		return refunds[0], nil
	}
	return 0, all.mapper.blameCell(rows[1].row, l.Column(Refund), problem.Field(Refund.Param(), "ambiguous_amount:refund",
		`the order has the same refund in row {first}; head the column "Item refund" to add them up, or "Order refund" to take it off once`, rows[0].row.Number))
}

// checkMixed refuses an order with one total, of whose rows some are paid and some refunded.
func (all *Orders) checkMixed(rows []Order) *problem.Error {
	if all.per == perItem || len(rows) == 1 {
		return nil
	}
	paid := slices.IndexFunc(rows, func(o Order) bool {
		state, _ := all.stateOf(o.row, false)
		return state == paidOrder
	})
	if paid < 0 {
		return nil
	}
	for _, o := range rows {
		if state, column := all.stateOf(o.row, false); state.refunded() {
			return all.mapper.blameCell(o.row, column, problem.New(problem.Invalid, "unknown_status:mixed",
				"the order is paid in row {first} and refunded in this one; if the amounts are those of items, choose to add them up, or else give the refund in a column of its own",
				rows[paid].row.Number))
		}
	}
	return nil
}

// checkCredited refuses an order that is called refunded and whose credits leave something,
// since they may be discounts.
func (all *Orders) checkCredited(rows []Order, credit Order) *problem.Error {
	for _, o := range rows {
		if state, column := all.stateOf(o.row, all.hasCountedRefund(o)); state == refundedOrder {
			return all.mapper.blameCell(o.row, column, problem.New(problem.Invalid, "unknown_status:credit",
				"the order is refunded, and the negative amount in row {other} may be that refund or a discount; give the refund in a column of its own", credit.row.Number))
		}
	}
	return nil
}
