package cli

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"
)

// revenue is as the API gives it.
type revenue []struct{ Currency, Amount string }

func (r revenue) String() string {
	var sums []string
	for _, sum := range r {
		sums = append(sums, sum.Amount+" "+sum.Currency)
	}
	return strings.Join(sums, ", ")
}

type buyers struct {
	Recipients, Conversions int64
	Revenue                 revenue
}

func (b buyers) row(who string) []string {
	return []string{who, fmt.Sprint(b.Recipients), fmt.Sprint(b.Conversions), b.Revenue.String()}
}

type ordersReport struct {
	Matched, Unmatched, Repeated, Refunded int64
	Clicked                                buyers
	NotClicked                             buyers `json:"not_clicked"`
	Columns                                sheetColumns
	Errors                                 []struct{ Detail string }
}

func ordersCommand(client *jobClient) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "orders ID FILE",
		Short:   "Record which recipients bought, from an XLSX or CSV file of orders",
		Example: `  hopline campaign orders 12 orders.xlsx --match phone --id-column order --amount-column total --currency CNY`,
		Args:    cobra.ExactArgs(2),
	}
	flags, o := cmd.Flags(), &fileOptions{formFlags: formFlags{}}
	flags.SortFlags = false
	dryRun := flags.Bool("dry-run", false, "only show what would match")
	o.add(flags, "match", "`column` of the campaign's sheet that the orders have too")
	o.add(flags, "match_column", "that `column` of the orders, if its header differs")
	o.add(flags, "id_column", "`column` of the orders' ids")
	o.add(flags, "amount_column", "`column` of the amounts")
	o.add(flags, "refund_column", "`column` of the refunds to take off the amounts, or none")
	o.add(flags, "currency", "ISO 4217 `code` of the amounts that name no currency")
	o.add(flags, "currency_column", "`column` of each order's currency, or none")
	o.add(flags, "decimal_mark", "the `mark` before the decimals in an amount such as 1,200: . or ,")
	o.add(flags, "date_column", "`column` of the orders' dates, or none")
	o.add(flags, "status_column", "`column` that says which orders are unpaid, cancelled or refunded, or none")
	o.add(flags, "paid_statuses", "further `statuses` that mean paid, separated by bars")
	o.add(flags, "amount_per", "`what` an amount is of, where an order has several rows: order, or item to add them up")
	o.add(flags, "event", "`name` of the conversions (default purchase)")
	o.addReadingFlags(flags)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error { return o.settleEncoding(cmd, args[1:]) }
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var report ordersReport
		path := campaignPath(args[0]) + "/conversions?" + url.Values{"dry_run": {fmt.Sprint(*dryRun)}}.Encode()
		if err := client.upload(cmd.Context(), path, args[1], "", o.values(), &report); err != nil {
			return o.explain(err)
		}
		return report.print(*dryRun)
	}
	return cmd
}

func (r *ordersReport) print(dryRun bool) error {
	notice("Columns: %v.", r.Columns)
	if dryRun {
		notice("%s would count, and %d would not. Nothing was recorded.", counted(r.Matched, "order"), r.Unmatched)
	} else {
		notice("%s matched, of which %d had been recorded and stay as they were. Left out: %s.", counted(r.Matched, "order"), r.Repeated, counted(r.Unmatched, "row"))
	}
	if r.Refunded > 0 {
		notice("Refunds take back %s recorded before.", counted(r.Refunded, "order"))
	}
	for _, e := range r.Errors {
		notice("%s", printable(e.Detail))
	}
	return printRows([][]string{{"BUYERS WHO", "RECIPIENTS", "ORDERS", "REVENUE"}, r.Clicked.row("clicked"), r.NotClicked.row("did not click")})
}
