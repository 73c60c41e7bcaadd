package campaign

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

var (
	// paymentDates are the folded headers of dates that unpaid orders lack, and so perhaps most rows.
	paymentDates = strings.Fields(`paidat paidon paiddate datepaid paymentdate paymenttime 付款时间 支付时间 订单付款时间 买家付款时间 付款日期 支付日期 成交时间 付款時間`)
	// otherDates matches those that say nothing of when an order was placed.
	otherDates = regexp.MustCompile(`birth|cancel|refund|return|生日|出生|取消|关闭|退款|退货`)
)

// findOrderDates passes over no column of dates, which would credit the campaign with earlier orders.
func (d *detector) findOrderDates() error {
	l := d.layout
	if l.Column(Ordered) >= 0 || d.opt.Columns[Ordered] != "" {
		return nil
	}
	var likely, sparse []int
	for _, i := range l.where(func(i int) bool { return !l.taken(i) && !otherDates.MatchString(fold(l.Name(i))) }) {
		ofPayment := slices.Contains(paymentDates, fold(l.Name(i)))
		switch dates, cells := d.countDates(i); {
		case 2*dates > len(d.rows) || ofPayment && dates > 0:
			likely = append(likely, i)
		case 2*dates > cells || ofPayment && len(d.top) == sampleRows: // its dates may come further down
			sparse = append(sparse, i)
		}
	}
	switch {
	case len(likely) == 1:
		l.Columns[Ordered] = likely[0]
	case len(likely) > 1:
		return l.ambiguous(Ordered.Param(), likely)
	case len(sparse) > 0:
		return problem.Field(Ordered.Param(), "ambiguous_column:some_dates",
			`only some rows have a date, in {columns}; choose the column that says when an order was placed, or "none" to count orders of any date`, l.describe(sparse))
	}
	return nil
}

func (d *detector) countDates(column int) (dates, cells int) {
	for _, row := range d.rows {
		text := tidyDate(row.Value(column))
		if isBlank(text) {
			continue
		}
		if _, err := (dateReader{zone: time.UTC}).start(Ordered, text); err == nil && !bareNumber.MatchString(text) {
			dates++
		}
		cells++
	}
	return dates, cells
}
