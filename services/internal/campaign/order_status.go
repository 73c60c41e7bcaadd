package campaign

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// orderState is what a cell says of an order. A later one overrules an earlier.
type orderState uint8

const (
	paidOrder orderState = iota // also for a cell that says nothing against it
	unknownOrder
	partlyRefundedOrder
	openOrder // may yet be paid, so a sheet that shows it may be out of date
	refundedOrder
	cancelledOrder
)

func (s orderState) reversed() bool { return s >= refundedOrder }

func (s orderState) refunded() bool { return s == refundedOrder || s == partlyRefundedOrder }

// problem returns why an order in this state does not count, or nil.
func (s orderState) problem() error {
	switch {
	case s == paidOrder:
		return nil
	case s >= openOrder:
		return problem.New(problem.Invalid, "not_paid", "the order is unpaid, cancelled or refunded")
	}
	return problem.New(problem.Invalid, "unknown_status", "the status may or may not mean that the order is paid; if it does, add it to paid_statuses")
}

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
	openStatuses = strings.Fields(`unpaid pending pendingpayment paymentpending awaitingpayment onhold failed expired wcpending wconhold wcfailed unbezahlt
		等待买家付款 等待付款 待付款 未付款 待支付 未支付`)
	cancelledStatuses = strings.Fields(`cancelled canceled voided wccancelled storniert annulé annulée
		交易关闭 订单关闭 已关闭 已取消 取消 交易取消 交易關閉`)
	refundedStatus = regexp.MustCompile(`^(?:(?:wc|full|fully)?refund(?:ed|edinfull|completed?|success|successful|issued)?|chargeback|erstattet|remboursée?|` +
		`已?(?:全额|全部)?(?:退货)?退款(?:成功|完成)?)$`)
	// Returned goods may have been exchanged. Magento closes an order that it refunds.
	partlyRefundedStatus = regexp.MustCompile(`^(?:(?:partially|partial|partly)(?:refund(?:ed)?|returned)|returned|closed|已?(?:部分退款|(?:部分)?退货)(?:成功|完成)?)$`)
	// These are said only of refunds.
	noRefund       = regexp.MustCompile(`^(?:no|false|否|暂无|[未没不]|无[^理])`)
	possibleRefund = regexp.MustCompile(`refund|return|approv|processed|partial|退|^(?:y|yes|true|full|completed?|success.*|[1-9]\d*|是|(?:售后|已)?(?:成功|完成))$`)
	unmadeRefund   = regexp.MustCompile(`reject|declin|denied|cancel|fail|withdrawn|request|pending|progress|processing|关闭|拒绝|取消|撤销|失败|驳回|申请|待|中$`)
	finishedRefund = regexp.MustCompile(`success|complete|refunded|approved|成功|完成|已退`)
)

// foldStatus keeps what is in brackets, as in "Paid (refunded)".
func foldStatus(status string) string { return fold(unbracketed.Replace(status)) }

var unbracketed = strings.NewReplacer("(", "", "（", "", "[", "", "［", "")

// stateOfStatus reads the order's own status. An empty cell says nothing against it,
// as in a list where only refunds are noted.
func stateOfStatus(cell string) orderState {
	switch status := foldStatus(cell); {
	case cell == "" || slices.Contains(paidStatuses, status):
		return paidOrder
	case slices.Contains(openStatuses, status):
		return openOrder
	case slices.Contains(cancelledStatuses, status):
		return cancelledOrder
	case refundedStatus.MatchString(status):
		return refundedOrder
	case partlyRefundedStatus.MatchString(status):
		return partlyRefundedOrder
	}
	return unknownOrder
}

// stateOfRefund reads a refund's status, where "cancelled" is said of the refund. A "yes"
// is unknown, since it does not say how much went back.
func stateOfRefund(cell string) orderState {
	status := foldStatus(cell)
	switch state := stateOfStatus(cell); {
	case state.refunded():
		return state
	case possibleRefund.MatchString(status) && !noRefund.MatchString(status) && !isUnmade(status):
		return unknownOrder
	}
	return paidOrder
}

// isUnmade reports whether a folded status is that of a refund that was refused or is still open.
func isUnmade(status string) bool {
	return unmadeRefund.MatchString(status) && !finishedRefund.MatchString(status) && !noRefund.MatchString(status)
}

// stateKind is what a column says of an order's state.
type stateKind uint8

const (
	orderStatus stateKind = iota
	paymentStatus
	refundStatus
	refundNote // an amount or a word, as under "Refunded"
	cancelDate
	itemStatus
)

func (k stateKind) ofRefund() bool { return k == refundStatus || k == refundNote }

// stateColumn is a column that may say why an order does not count.
type stateColumn struct {
	index int
	kind  stateKind
}

// Folded headers.
var (
	paymentHeader = regexp.MustCompile(`^(?:(?:payment|financial|transaction|post|order)(?:status|state)|state|zahlungsstatus|(?:支付|付款|订单当前|当前)状态)$`)
	itemHeader    = regexp.MustCompile(`item|^line|product|商品|子订单`)
	statusHeader  = regexp.MustCompile(`status|state|状态|狀態|是否`)
	refundHeader  = regexp.MustCompile(`refund|returned|returns|return(?:status|amount|total|value|$)|erstatt|rembours|退款|退货|退貨|已退|实退|售后状态`)
	// aboutRefund says neither whether a refund was made nor how large it was.
	aboutRefund = regexp.MustCompile(`refundable|insur|shipping|fee|label|eligib|free|customer|request|policy|reason|note|method|type|number|qty|quantity|tax|date|time|(?:id|no|count|at|on|by|url|link)$|` +
		`可退|险|运费|押金|支持|申请|原因|理由|说明|备注|方式|类型|编号|单号|数量|件数|次数|时间|日期|期限|地址|物流`)
)

// stateColumns lists the status column, and those in which a shop keeps the state of
// the payment, of a refund or of a cancellation apart from it.
func (l *Layout) stateColumns() (columns []stateColumn) {
	for i := range l.Width {
		name := fold(l.Name(i))
		refund := refundHeader.MatchString(name) && !aboutRefund.MatchString(name)
		c := stateColumn{index: i}
		switch {
		case i == l.Column(Status) && !refund:
		case i == l.Column(Status):
			c.kind = refundStatus
		case l.taken(i):
			continue
		case refund && statusHeader.MatchString(name):
			c.kind = refundStatus
		case refund:
			c.kind = refundNote
		case paymentHeader.MatchString(name):
			c.kind = paymentStatus
		case name == "cancelledat" || name == "canceledat":
			c.kind = cancelDate
		case statusHeader.MatchString(name) && itemHeader.MatchString(name):
			c.kind = itemStatus
		default:
			continue
		}
		columns = append(columns, c)
	}
	return columns
}

func (k stateKind) read(cell string) orderState {
	switch {
	case k == cancelDate && hasFigure(cell):
		return cancelledOrder
	case k == cancelDate, k == refundNote && isAmount(cell):
		return paidOrder
	case k.ofRefund():
		return stateOfRefund(cell)
	}
	state := stateOfStatus(cell)
	if k == paymentStatus && state == unknownOrder || k == itemStatus && !state.refunded() {
		return paidOrder
	}
	return state
}

func hasFigure(cell string) bool { return strings.ContainsAny(cell, "123456789") }

// stateOf returns a row's state and the column that says so. If its refund is counted,
// the amount decides, since shops also call the refund of a part "refunded".
func (all *Orders) stateOf(row sheet.Row, counted bool) (state orderState, column int) {
	if all.mapper.checkWidth(row) != nil { // its cells have shifted, which fill reports
		return paidOrder, -1
	}
	for _, c := range all.states {
		cell := all.mapper.plainValue(row, c.index)
		said := c.kind.read(cell)
		if said <= state || counted && (said.refunded() || c.kind.ofRefund()) ||
			slices.ContainsFunc(all.alsoPaid, func(paid string) bool { return strings.EqualFold(strings.TrimSpace(paid), cell) }) {
			continue
		}
		state, column = said, c.index
	}
	return state, column
}
