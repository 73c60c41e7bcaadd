package fault

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// The breaches of a conversion.
const (
	LostConversion     Breach = "lost conversion"
	DoubledConversion  Breach = "doubled conversion"
	InventedConversion Breach = "invented conversion"
	UndoneRefund       Breach = "undone refund"
	WrongRevenue       Breach = "wrong revenue"
)

// Sales is what a shop reported, and what is stored once the faults are over.
type Sales struct {
	Orders []Order
	// Listed has the list of conversions, and the rest is the workspace's report.
	Listed         []Sale
	Count, Revenue int
}

// Sale is an order's id and its amount, in the smallest unit.
type Sale struct {
	Order  string
	Amount int
}

// cents reads an amount with two decimals. Any other gives zero, which no order has.
func cents(amount string) int {
	whole, part, _ := strings.Cut(amount, ".")
	n, _ := strconv.Atoi(whole + part)
	if len(part) != 2 {
		return 0
	}
	return n
}

// Order has the statuses of all requests for one sale. Zero is no answer.
type Order struct {
	Sale
	// Refunds began once a post was acknowledged. More posts followed them.
	Posts, Refunds []int
}

func (o Order) acknowledged() bool {
	return slices.Contains(o.Posts, http.StatusCreated) || slices.Contains(o.Posts, http.StatusOK)
}

// refunded counts a 404, which is the answer to a repeat of a refund that worked.
func (o Order) refunded() bool {
	return slices.Contains(o.Refunds, http.StatusNoContent) || slices.Contains(o.Refunds, http.StatusNotFound)
}

func (s Sales) refunds() (n int) {
	for _, o := range s.Orders {
		if o.refunded() {
			n++
		}
	}
	return n
}

// CheckSales returns the violations of this: an acknowledged order counts once, with its
// amount, until it is refunded, and never again after that.
func CheckSales(s Sales) []Violation {
	var c checker
	listed, revenue := map[string][]Sale{}, 0
	for _, sale := range s.Listed {
		listed[sale.Order], revenue = append(listed[sale.Order], sale), revenue+sale.Amount
	}
	for _, o := range s.Orders {
		c.checkOrder(o, listed[o.Order])
		delete(listed, o.Order)
	}
	for _, order := range slices.Sorted(maps.Keys(listed)) {
		c.report(InventedConversion, "nobody reported %v", listed[order])
	}
	if s.Count != len(s.Listed) || s.Revenue != revenue {
		c.report(WrongRevenue, "the report has %d conversions of %d, and the list %d of %d", s.Count, s.Revenue, len(s.Listed), revenue)
	}
	return c.found
}

func (c *checker) checkOrder(o Order, listed []Sale) {
	answers := map[int]int{}
	for _, status := range slices.Concat(o.Posts, o.Refunds) {
		known := []int{http.StatusOK, http.StatusCreated, http.StatusNoContent}
		if answers[status]++; !undecided(status) && !slices.Contains(known, status) && (status != http.StatusNotFound || slices.Contains(o.Posts, status)) {
			c.report(UnexpectedAnswer, "%+v", o)
		}
	}
	switch {
	case len(listed) > 1 || answers[http.StatusCreated] > 1 && !o.refunded():
		c.report(DoubledConversion, "%+v is listed %d times", o, len(listed))
	case len(listed) == 1 && o.refunded():
		c.report(UndoneRefund, "%+v is listed", o)
	case len(listed) == 1 && listed[0] != o.Sale:
		c.report(WrongRevenue, "%+v is listed with %d", o, listed[0].Amount)
	case len(listed) == 0 && o.acknowledged() && len(o.Refunds) == 0:
		c.report(LostConversion, "%+v is not listed", o)
	case len(o.Refunds) > 0 && o.Refunds[0] == http.StatusNotFound:
		c.report(LostConversion, "%+v was not found by its first refund", o)
	}
}
