package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
)

// The values of OrderOptions.AmountPer.
const (
	perOrder = "order"
	perItem  = "item"
)

// orderStatusHeaders ranks folded headers, as Purpose.rank does.
var orderStatusHeaders = map[string]int{
	"financialstatus": 2, "orderstatus": 2, "bestellstatus": 2, "订单状态": 2, "交易状态": 2, "訂單狀態": 2,
	"status": 1, "paymentstatus": 1, "zahlungsstatus": 1, "statut": 1, "状态": 1, "支付状态": 1, "付款状态": 1,
}

// unpaidStatuses holds the folded statuses of an order that earned nothing.
var unpaidStatuses = strings.Fields(`unpaid pending pendingpayment paymentpending awaitingpayment failed expired
	cancelled canceled voided refunded storniert erstattet unbezahlt annulé annulée remboursé remboursée
	等待买家付款 等待付款 待付款 未付款 待支付 未支付 交易关闭 订单关闭 已关闭 已取消 取消 交易取消 已退款 退款成功 全额退款 交易關閉`)

func isUnpaid(status string) bool { return slices.Contains(unpaidStatuses, fold(status)) }

// joinRows reads every row, and leaves one Order for the rows that have one id, besides
// those that are to be listed with a problem. It fails for what the user must decide.
func (all *Orders) joinRows() error {
	m, rows, firsts := all.mapper, all.Items, map[string]int{}
	all.Items = rows[:0]
	for _, o := range rows {
		id, _ := m.orderCell(o.row, OrderID) // fill reports a bad one
		at, later := firsts[id]
		if later && m.text(o.row, Amount) == "" && o.row.Hidden(m.layout.Column(Amount)) == "" {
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
	case all.per == perOrder || o.Amount == first.Amount:
		all.Refuse(o, OrderID, problem.New(problem.Invalid, "repeated_order",
			"the order is also in row {first}, and only that row's amount counts; if the amounts are those of items, choose to add them up", first.row.Number))
	default:
		all.Refuse(o, Amount, problem.Field("amount_per", "ambiguous_amount:items",
			`the order has another amount in row {first}; choose "item" to add up an order's rows, or "order" to take the first`, first.row.Number))
	}
	return true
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
