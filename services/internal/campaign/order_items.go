package campaign

import (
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
	m, rows, firsts := all.mapper, all.Items, map[string]int{}
	all.Items = rows[:0]
	for _, o := range rows {
		id, _ := m.orderCell(o.row, OrderID) // fill reports a bad one
		o.ID = id
		at, later := firsts[id]
		if later && m.text(o.row, Amount) == "" && o.row.Hidden(m.layout.Column(Amount)) == "" {
			all.takeOffItemsRefund(&all.Items[at], o.row)
			continue // an item below its order's total
		}
		if later {
			all.inherit(&o.row, all.Items[at].row)
		}
		if field, err := all.fill(&o); err != nil {
			all.Refuse(&o, field, err)
		}
		keep := true
		if later && !all.givesWay(&all.Items[at]) {
			keep = all.join(&all.Items[at], &o)
		} else if id != "" {
			firsts[id] = len(all.Items)
		}
		if p := o.Problem; p != nil && slices.Contains([]string{"ambiguous_amount", "ambiguous_currency", "missing_currency"}, p.Code) {
			p.Detail += " (row " + p.Values["row"] + ")"
			return p
		}
		if keep {
			all.Items = append(all.Items, o)
		}
	}
	return nil
}

// givesWay reports whether a later row of an order may count in the place of this one.
func (all *Orders) givesWay(first *Order) bool {
	return first.Problem != nil && (all.per != perItem || first.Problem.Code == "not_paid")
}

// inherit fills in what a shop writes only on the first row of an order.
func (all *Orders) inherit(row *sheet.Row, first sheet.Row) {
	for _, f := range []Field{Buyer, Currency, Ordered, Status} {
		column := all.mapper.layout.Column(f)
		if column < 0 || row.Value(column) != "" {
			continue
		}
		row.Set(column, first.Text(column), first.Hidden(column))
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
	case all.per == perOrder || o.Amount == first.Amount && (o.rest == first.rest || o.Amount.Minor == 0 || all.namesTotals()):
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

func (all *Orders) namesTotals() bool {
	l := &all.mapper.layout
	return slices.Contains(totalHeaders, fold(l.Name(l.Column(Amount))))
}

func (all *Orders) addItem(first, o *Order) {
	if o.Amount.Currency != first.Amount.Currency {
		all.Refuse(o, Amount, problem.New(problem.Invalid, "invalid_currency:items", "the order has another currency in row {first}", first.row.Number))
		return
	}
	first.Amount.Minor += o.Amount.Minor
	first.Reduced = first.Reduced || o.Reduced
	if first.Amount.Minor > money.MaxMinor {
		all.Refuse(o, Amount, money.OverLimit(o.Amount.Currency))
	}
}
