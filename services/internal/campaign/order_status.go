package campaign

import (
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// orderStatusHeaders ranks folded headers, as Purpose.rank does.
var orderStatusHeaders = map[string]int{
	"financialstatus": 2, "orderstatus": 2, "bestellstatus": 2, "订单状态": 2, "交易状态": 2, "訂單狀態": 2,
	"status": 1, "paymentstatus": 1, "zahlungsstatus": 1, "statut": 1, "状态": 1, "支付状态": 1, "付款状态": 1,
}

// The statuses of orders, folded.
var (
	paidStatuses = strings.Fields(`paid completed complete processing success successful succeeded captured settled
		shipped unshipped partiallyshipped awaitingshipment awaitingfulfillment dispatched despatched delivered fulfilled wccompleted wcprocessing
		bezahlt abgeschlossen versandt payé payée terminée expédiée livrée
		已付款 已支付 付款成功 支付成功 支付完成 交易成功 交易完成 成功 已完成 完成 已成交 买家已付款 待发货 等待发货 等待卖家发货 已发货 卖家已发货 部分发货
		等待商家发货 商家已发货 卖家部分发货 等待出库 等待确认收货 等待买家确认收货
		待收货 已收货 已签收 待评价 已评价 买家已付款等待卖家发货 卖家已发货等待买家确认 已发货待收货 已发货待签收 已出貨 待出貨`)
	// An order with one of these may yet be paid, so a sheet that shows it may be out of date.
	openStatuses = strings.Fields(`unpaid pending pendingpayment paymentpending awaitingpayment onhold failed expired unbezahlt
		等待买家付款 等待付款 待付款 未付款 待支付 未支付`)
	refundedStatuses = strings.Fields(`refunded wcrefunded chargeback erstattet remboursé remboursée 已退款 退款成功 退款完成 全额退款`)
	reversedStatuses = append(strings.Fields(`cancelled canceled voided wccancelled storniert annulé annulée
		交易关闭 订单关闭 已关闭 已取消 取消 交易取消 交易關閉`), refundedStatuses...)
)

// overruler returns the status that a cell puts in the place of its row's, or "".
// refund is the row's cell in the column of refunds.
type overruler func(cell, refund string) string

func oneOf(statuses []string) overruler {
	return func(cell, _ string) string {
		if slices.Contains(statuses, foldStatus(cell)) {
			return cell
		}
		return ""
	}
}

func cancelledIfDated(cell, _ string) string {
	if !hasFigure(cell) {
		return ""
	}
	return "cancelled"
}

// refundedUnlessCounted lets a refund's amount decide, since shops also call the
// refund of a part successful.
func refundedUnlessCounted(cell, refund string) string {
	if hasFigure(refund) {
		return ""
	}
	return oneOf(refundedStatuses)(cell, refund)
}

func hasFigure(cell string) bool { return strings.ContainsAny(cell, "123456789") }

// overruling returns the columns in which a shop keeps the state of the payment, of
// a refund or of a cancellation apart from the order's.
func (l *Layout) overruling() map[int]overruler {
	columns := map[int]overruler{}
	for _, i := range l.where(func(i int) bool { return l.Column(Status) >= 0 && !l.taken(i) }) {
		switch fold(l.Name(i)) {
		case "paymentstatus", "financialstatus", "zahlungsstatus", "支付状态", "付款状态":
			columns[i] = oneOf(slices.Concat(openStatuses, reversedStatuses))
		case "refundstatus", "退款状态", "售后状态": // where "cancelled" is said of the refund
			columns[i] = refundedUnlessCounted
		case "cancelledat", "canceledat":
			columns[i] = cancelledIfDated
		}
	}
	return columns
}

// overrule puts in a row's status what one of those columns says against it.
func (l *Layout) overrule(row *sheet.Row, columns map[int]overruler) {
	refund := ""
	if l.Column(Amount) >= 0 { // or there is nothing to take it off
		refund = row.Text(l.Column(Refund))
	}
	for i, overrules := range columns {
		settled := slices.Contains(reversedStatuses, foldStatus(row.Text(l.Column(Status))))
		if status := overrules(row.Text(i), refund); !settled && status != "" {
			row.Set(l.Column(Status), status, "")
		}
	}
}

// foldStatus keeps what is in brackets, as in "Paid (refunded)".
func foldStatus(status string) string { return fold(unbracketed.Replace(status)) }

var unbracketed = strings.NewReplacer("(", "", "（", "", "[", "", "［", "")

// checkStatus refuses an order that is not known to be paid. An empty cell says
// nothing against it, as in a list where only refunds are noted.
func (all *Orders) checkStatus(o *Order, cell string) error {
	status := foldStatus(cell)
	if cell == "" || slices.Contains(paidStatuses, status) || all.isPartlyRefunded(o, status) ||
		slices.ContainsFunc(all.alsoPaid, func(paid string) bool { return strings.EqualFold(strings.TrimSpace(paid), cell) }) {
		return nil
	}
	if o.Reversed = slices.Contains(reversedStatuses, status); o.Reversed || slices.Contains(openStatuses, status) {
		return notPaid()
	}
	return problem.New(problem.Invalid, "unknown_status", "the status may or may not mean that the order is paid; if it does, add it to paid_statuses")
}

func notPaid() error {
	return problem.New(problem.Invalid, "not_paid", "the order is unpaid, cancelled or refunded")
}
