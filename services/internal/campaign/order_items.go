package campaign

import (
	"cmp"
	"slices"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
)

// The values of OrderOptions.AmountPer.
const (
	perOrder = "order"
	perItem  = "item"
)

// joinRows reads every row, and leaves one Order for the rows that have one id, besides
// those that are to be listed with a problem. It fails for what the user must decide.
func (all *Orders) joinRows() error {
	var joined []Order
	for _, rows := range all.byOrder() {
		for _, o := range all.joinOrder(rows) {
			if p := o.Problem; p != nil && slices.Contains([]string{"ambiguous_amount", "ambiguous_currency", "missing_currency"}, p.Code) {
				p.Detail += " (row " + p.Values["row"] + ")"
				return p
			}
			joined = append(joined, o)
		}
	}
	slices.SortFunc(joined, func(a, b Order) int { return cmp.Compare(a.row.Number, b.row.Number) })
	all.Items = joined
	return nil
}

// byOrder groups the rows by their ids. One that has no id, buyer or amount is an item of
// the order right above it, whose cells may be merged.
func (all *Orders) byOrder() (orders [][]Order) {
	m, places := all.mapper, map[string]int{}
	var above Order
	for _, o := range all.Items {
		o.ID, _ = m.orderCell(o.row, OrderID) // fill reports a bad one
		if o.nested && o.row.Number == above.row.Number+1 && m.text(o.row, OrderID)+m.text(o.row, Buyer) == "" && !all.hasAmount(o) {
			o.ID = above.ID
		}
		at, known := places[o.ID]
		if !known || o.ID == "" {
			at, orders = len(orders), append(orders, nil)
		}
		places[o.ID], orders[at], above = at, append(orders[at], o), o
	}
	return orders
}

func (all *Orders) hasAmount(o Order) bool {
	return o.row.Value(all.mapper.layout.Column(Amount)) != ""
}

// joinOrder returns the order that some rows make, and those of them that are to be listed.
func (all *Orders) joinOrder(rows []Order) (joined []Order) {
	rows, credits := all.withoutCredits(rows)
	for i := 1; i < len(rows); i++ {
		all.inherit(&rows[i].row, rows[0].row)
	}
	priced := all.mapper.layout.Column(Amount) >= 0
	counted := len(credits) > 0 || all.per != perItem && slices.ContainsFunc(rows, all.hasCountedRefund)
	var standing []Order // the rows whose refunds are yet to be taken off
	at, reversed, read, paid := 0, 0, 0, false
	for i, o := range rows {
		state, column := all.stateOf(o.row, counted || all.hasCountedRefund(o))
		paid = paid || state == paidOrder && o.row.Value(all.mapper.layout.Column(Status)) != ""
		if all.per != perItem || state == paidOrder {
			standing = append(standing, o)
		}
		if i > 0 && !all.hasAmount(o) && (priced || state != paidOrder || joined[at].Problem == nil) {
			continue // an item below its order's total
		}
		if read++; state.reversed() {
			reversed++
		}
		all.read(&o, state, column)
		if i == 0 || all.givesWay(&joined[at]) {
			at, joined = len(joined), append(joined, o)
		} else if all.join(&joined[at], &o) {
			joined = append(joined, o)
		}
	}
	order := &joined[at]
	order.Reversed, order.Reduced = reversed == read && !paid, reversed > 0 || slices.ContainsFunc(rows, func(o Order) bool { return o.net })
	if priced && !counted {
		if p := all.checkMixed(rows); p != nil {
			order.Problem, order.Reversed, order.Reduced = p, false, false
			return []Order{*order}
		}
	}
	if priced && order.Problem == nil {
		if err := all.takeOffRefunds(order, standing, credits); err != nil {
			order.Problem = problem.From(err)
		} else if order.Problem == nil && len(credits) > 0 {
			order.Problem = all.checkCredited(rows, credits[0])
		}
	}
	if order.Reversed || order.Reduced {
		order.Gross = all.grossOf(rows)
	}
	return joined
}

// withoutCredits sets apart the rows that refund a part of an order, and drops those whose
// refund has not been made. With no other row they stay, to be listed.
func (all *Orders) withoutCredits(rows []Order) (others, credits []Order) {
	for _, o := range rows {
		if len(rows) == 1 || !all.isCredit(o) {
			others = append(others, o)
		} else if state, _ := all.stateOf(o.row, true); state < openOrder {
			credits = append(credits, o)
		}
	}
	if len(others) == 0 {
		return rows, nil
	}
	return others, credits
}

// grossOf returns Order.Gross.
func (all *Orders) grossOf(rows []Order) (gross money.Amount) {
	if all.per == perOrder || all.totals {
		return gross
	}
	for _, o := range rows {
		if !all.hasAmount(o) {
			continue
		}
		amount, _, err := all.amountOf(o.row)
		if err != nil || o.net || cmp.Or(gross.Currency, amount.Currency) != amount.Currency {
			return money.Amount{}
		}
		gross = money.Amount{Currency: amount.Currency, Minor: gross.Minor + amount.Minor}
	}
	return gross
}

// givesWay reports whether a later row of an order may count in the place of this one.
func (all *Orders) givesWay(first *Order) bool {
	return first.Problem != nil && (all.per != perItem || first.Problem.Code == "not_paid")
}

// inherit fills in what a shop writes only on the first row of an order.
func (all *Orders) inherit(row *sheet.Row, first sheet.Row) {
	l := &all.mapper.layout
	columns := []int{l.Column(Buyer), l.Column(Currency), l.Column(Ordered)}
	for _, c := range all.states {
		// Beside a status of its own, an item's empty cell means that it has no refund.
		if !c.kind.ofRefund() || l.Column(Status) >= 0 && row.Value(l.Column(Status)) == "" {
			columns = append(columns, c.index)
		}
	}
	for _, column := range columns {
		if column >= 0 && row.Value(column) == "" {
			row.Set(column, first.Text(column), first.Hidden(column))
		}
	}
}

// join takes a later row into its order, and reports whether the row is to be listed.
func (all *Orders) join(first, o *Order) (listed bool) {
	switch {
	case o.Problem != nil && (all.per != perItem || o.Problem.Code == "not_paid" || first.Problem != nil):
	case all.per == perItem:
		if o.Problem == nil && first.Problem == nil {
			all.addItem(first, o)
		}
		if o.Problem != nil { // a part of an order would stay its amount for good
			first.Problem = o.Problem
		}
		return false
	case all.per == perOrder || o.Amount == first.Amount && (o.rest == first.rest || o.Amount.Minor == 0 || all.totals):
		all.Refuse(o, OrderID, problem.New(problem.Invalid, "repeated_order",
			"the order is also in row {first}, and only that row's amount counts; if the amounts are those of items, choose to add them up", first.row.Number))
	case o.Amount == first.Amount:
		all.Refuse(o, Amount, problem.Field("amount_per", "ambiguous_amount:equal",
			`the order has the same amount in row {first}, which differs in other cells; choose "item" to add up an order's rows, or "order" to take the first`, first.row.Number))
	default:
		all.Refuse(o, Amount, problem.Field("amount_per", "ambiguous_amount:items",
			`the order has another amount in row {first}; choose "item" to add up an order's rows, or "order" to take the first`, first.row.Number))
	}
	return true
}

// totalHeaders are the folded headers that cannot be of an item's amount.
var totalHeaders = []string{"ordertotal", "ordertotalamount", "orderamount", "grandtotal", "订单金额", "订单总额", "订单总金额", "訂單金額"}

func (l *Layout) namesTotals() bool {
	return slices.Contains(totalHeaders, fold(l.Name(l.Column(Amount)))) || l.hasShopifyTotal()
}

func (all *Orders) addItem(first, o *Order) {
	if o.Amount.Currency != first.Amount.Currency {
		all.Refuse(o, Amount, problem.New(problem.Invalid, "invalid_currency:items", "the order has another currency in row {first}", first.row.Number))
		return
	}
	first.Amount.Minor += o.Amount.Minor
	if first.Amount.Minor > money.MaxMinor {
		all.Refuse(o, Amount, money.OverLimit(o.Amount.Currency))
	}
}
