package campaign

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/twmb/murmur3"

	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/money"
	"github.com/hopline/hopline/services/internal/problem"
)

// The fields of a sheet of orders.
const (
	// Buyer is the column that the campaign's sheet has too.
	Buyer    Field = "match"
	OrderID  Field = "id"
	Amount   Field = "amount"
	Refund   Field = "refund"
	Currency Field = "currency"
	Ordered  Field = "date"
)

// Limits of a sheet of orders, which is held in memory.
const (
	MaxOrders       = 100_000
	maxOrderCell    = 255
	maxOrderBytes   = 64 << 20
	maxPaidStatuses = 1000 // characters
)

// Order is a row of a sheet of orders, with the rows of its other items.
type Order struct {
	Buyer  Value
	ID     string
	Amount money.Amount
	// It was placed between From and To, which differ for a bare day. Both are in
	// Unix milliseconds, and zero if the sheet has no dates.
	From, To int64
	// Problem says why the order does not count, as Blame words it, or is nil.
	Problem *problem.Error
	// Reversed says that its Problem is the refund or cancellation of all its rows.
	Reversed bool
	// Reduced says that a refund has been taken off its Amount.
	Reduced bool
	// Gross is, for either of those, what its rows came to before. It is zero if that is not
	// known, or if the amounts are known to be of whole orders.
	Gross money.Amount

	row sheet.Row
	// net says that the shop has taken a refund off the row's amount.
	net bool
	// nested says that the row looks like an item below merged cells, and not like a footer.
	nested bool
	// rest is a hash of the cells that are not read, in which two items differ.
	rest uint64
}

// Masked reports whether the buyer is written as in 138****8000.
func (o *Order) Masked() bool { return strings.Contains(o.Buyer.text, "**") }

// Orders is a sheet of orders that has been read.
type Orders struct {
	Items []Order

	mapper   *Mapper
	amounts  amountReader
	currency string
	per      string
	alsoPaid []string
	totals   bool // the header says that the amounts are of whole orders
	gross    bool // the amounts are known to be from before refunds

	states []stateColumn // none if the user has turned the status off
}

// OrderOptions say how to read amounts. Any may be empty.
type OrderOptions struct {
	// Currency is that of the amounts that name none.
	Currency    string
	DecimalMark string
	// AmountPer says whether an amount is the total of an "order" or that of an "item".
	AmountPer string
	// PaidStatuses are those that count besides the known ones, separated by bars.
	PaidStatuses string
}

// Refuse gives an order a problem, and blames the cell of a field for it.
func (all *Orders) Refuse(o *Order, f Field, err error) {
	o.Problem = all.mapper.blameCell(o.row, all.mapper.layout.Column(f), problem.From(err))
}

// Orders reads a table that was opened ForOrders. What the user must decide fails
// the whole sheet, and any other fault only its row.
func (t *Table) Orders(ctx context.Context, opt OrderOptions) (all *Orders, err error) {
	if !slices.Contains([]string{"", perOrder, perItem}, opt.AmountPer) {
		return nil, problem.Field("amount_per", "invalid_option:one_of", "must be one of {choices}", perOrder+", "+perItem)
	}
	if !slices.Contains([]string{"", ".", ","}, opt.DecimalMark) {
		return nil, problem.Field("decimal_mark", "invalid_option:one_of", "must be one of {choices}", `"." ","`)
	}
	all = &Orders{amounts: amountReader{chosen: opt.DecimalMark, shown: map[string]bool{}}, per: opt.AmountPer}
	all.totals, all.gross = t.Layout.namesTotals(), t.Layout.hasShopifyTotal()
	if err := link.CheckText("paid_statuses", opt.PaidStatuses, maxPaidStatuses); err != nil {
		return nil, err
	}
	all.alsoPaid = strings.FieldsFunc(opt.PaidStatuses, func(r rune) bool { return r == '|' || r == '｜' })
	if all.currency, err = namedCurrency(opt.Currency, ""); err != nil {
		return nil, err
	}
	if err := all.load(ctx, t); err != nil {
		return nil, err
	}
	if all.mapper, err = t.Layout.Mapper(); err != nil {
		return nil, err
	}
	return all, all.joinRows()
}

// namedCurrency takes a code, a sign or nothing, where the currency is otherwise usual.
func namedCurrency(text, usual string) (string, error) {
	if text == "" {
		return usual, nil
	}
	return writtenAmount{sign: strings.ToUpper(text)}.currency(usual)
}

func (all *Orders) load(ctx context.Context, t *Table) error {
	columns := t.Layout.stateColumns()
	if t.chosen[Status] != None {
		all.states = columns
	}
	for size := 0; ctx.Err() == nil; {
		row, err := t.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !t.Layout.WantsLink(row) {
			continue
		}
		nested := row.Value(0) == "" && t.Layout.footerColumn(row) < 0
		row, rest := t.Layout.orderCells(row, columns)
		if size += RowSize(row); len(all.Items) == MaxOrders || size > maxOrderBytes {
			return problem.New(problem.TooLarge, "too_many_rows:orders", "the file has more than the limit of {limit} orders, or of {megabytes} MB of their cells; split it", MaxOrders, maxOrderBytes>>20)
		}
		o := Order{row: row, rest: rest, nested: nested && rest != 0}
		if err := all.noteRefunds(t, columns, &o); err != nil {
			return err
		}
		all.Items = append(all.Items, o)
		if column := t.Layout.Column(Amount); row.Stored(column) == "" {
			all.amounts.observe(row.Text(column))
		}
	}
	return ctx.Err()
}

// orderCells blanks the cells of a row that say nothing of its order. Those beyond
// the header stay, since they show that the others have shifted. It also returns a
// hash of what it blanked.
func (l *Layout) orderCells(row sheet.Row, states []stateColumn) (_ sheet.Row, rest uint64) {
	for i, cell := range row.Cells {
		if row.Cells[i] = ""; l.taken(i) || i >= len(l.Header) || slices.ContainsFunc(states, func(c stateColumn) bool { return c.index == i }) {
			row.Cells[i] = strings.Clone(cell)
		} else if cell = strings.TrimSpace(cell); cell != "" {
			rest = murmur3.SeedStringSum64(rest, cell)
		}
	}
	var numbers []string
	for _, column := range []int{l.Column(Amount), l.Column(Refund)} {
		if stored := row.Stored(column); stored != "" {
			numbers = append(numbers, make([]string, max(0, column+1-len(numbers)))...)
			numbers[column] = stored
		}
	}
	row.Numbers = numbers
	return row, rest
}

// read fills in an order from one row, whose state the given column says.
func (all *Orders) read(o *Order, state orderState, column int) {
	if err := state.problem(); err != nil {
		o.Problem = all.mapper.blameCell(o.row, column, problem.From(err))
	} else if field, err := all.fill(o); err != nil {
		all.Refuse(o, field, err)
	}
}

// fill returns with an error the field that is at fault.
func (all *Orders) fill(o *Order) (at Field, err error) {
	m, cells := all.mapper, map[Field]string{}
	if err := m.checkWidth(o.row); err != nil {
		return "", err
	}
	for _, f := range []Field{Buyer, OrderID, Ordered} {
		if cells[f], err = m.orderCell(o.row, f); err != nil {
			return f, err
		}
	}
	o.Buyer = Comparable(cells[Buyer])
	if cells[Ordered] != "" {
		from, err := m.dates.start(Ordered, m.date(o.row, Ordered))
		if err != nil || from.IsZero() {
			return Ordered, cmp.Or(err, emptyOrderCell())
		}
		to, _ := m.dates.end(Ordered, m.date(o.row, Ordered))
		o.From, o.To = from.UnixMilli(), to.UnixMilli()
	}
	o.Amount, at, err = all.amountOf(o.row)
	return at, err
}

// amountOf returns with an error the field that is at fault.
func (all *Orders) amountOf(row sheet.Row) (amount money.Amount, at Field, err error) {
	shown, err := all.mapper.orderCell(row, Amount)
	if err != nil || shown == "" {
		return amount, Amount, err
	}
	currency, err := all.mapper.orderCell(row, Currency)
	if err == nil {
		currency, err = namedCurrency(currency, all.currency)
	}
	if err != nil {
		return amount, Currency, err
	}
	amount, err = all.amount(shown, row.Stored(all.mapper.layout.Column(Amount)), currency)
	return amount, Amount, err
}

// amount prefers the number that a workbook stores to the text that it shows.
func (all *Orders) amount(shown, stored, currency string) (money.Amount, error) {
	if stored != "" {
		return storedAmount(stored, shown, currency)
	}
	return all.amounts.read(shown, currency)
}

// orderCell returns "" for a field that the sheet has no column for.
func (m *Mapper) orderCell(row sheet.Row, f Field) (string, error) {
	column := m.layout.Column(f)
	if column < 0 {
		return "", nil
	}
	text := m.plainValue(row, column)
	p := checkResult(row, column)
	if f == OrderID || f == Buyer && !decimalID.MatchString(text) {
		p = cmp.Or(p, m.layout.checkNumber(row, column, text))
	}
	switch {
	case p != nil:
		return "", p
	case len(text) > maxOrderCell:
		return "", problem.Field(string(f), "too_long:bytes", "is longer than the limit of {limit} bytes", maxOrderCell)
	case f != Currency && row.Stored(column) == "" && (text == "" || isMissing(text)):
		return "", emptyOrderCell()
	}
	return text, nil
}

func emptyOrderCell() error {
	return problem.New(problem.Invalid, "missing_value:order", "the cell is empty")
}

// findOrderColumns completes the columns of a sheet of orders.
func (d *detector) findOrderColumns() error {
	l := d.layout
	if err := cmp.Or(d.findByName(OrderID), d.findByName(Currency), d.findByName(Ordered), d.findByName(Status)); err != nil {
		return err
	}
	if names := l.headed("name"); l.Column(OrderID) < 0 && len(names) == 1 && l.fromShopify() {
		l.Columns[OrderID] = names[0]
	}
	if l.Column(OrderID) < 0 {
		return problem.Field(OrderID.Param(), "missing_field:order_id", "choose the column of the orders' ids, by which each counts once; the columns are {columns}", l.describeAll())
	}
	d.findRefunds()
	return d.findOrderDates()
}

// headed returns the free columns that have one of these folded headers.
func (l *Layout) headed(names ...string) []int {
	return l.where(func(i int) bool { return !l.taken(i) && slices.Contains(names, fold(l.Name(i))) })
}

// fromShopify knows its export of orders, in which Name is the order's number.
func (l *Layout) fromShopify() bool { return len(l.headed("lineitemname")) > 0 }

func (l *Layout) hasShopifyTotal() bool {
	return l.fromShopify() && fold(l.Name(l.Column(Amount))) == "total"
}

// HasContact reports whether text holds a phone number or an e-mail address.
func HasContact(text string) bool {
	for range contactsIn(text) {
		return true
	}
	return false
}

// Buyers finds the orders of a campaign's recipient.
type Buyers map[string][]Value

// Add makes v one of the buyers. It must not be one yet.
func (b Buyers) Add(v Value) { b[v.Key()] = append(b[v.Key()], v) }

// Matching returns the buyers who are the person that a cell names.
func (b Buyers) Matching(cell string) (found []Value) {
	v := Comparable(cell)
	for _, buyer := range b[v.Key()] {
		if v.Matches(buyer) {
			found = append(found, buyer)
		}
	}
	return found
}
