package campaigns

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// listedOrders is how many of the rows that do not count a report describes.
const listedOrders = 1000

// OrdersReport says what came of a sheet of orders.
type OrdersReport struct {
	DryRun bool
	// Layout is the sheet's, as far as it was worked out, even after an error.
	Layout campaign.Layout
	// Clicked and NotClicked divide the orders that matched by what their buyers did.
	Clicked, NotClicked Buyers
	// Repeated counts the matched orders that had been recorded before, which
	// stay as they were. A dry run does not know.
	Repeated int64
	// Refunded counts the recorded orders that are taken back, wholly or in part.
	Refunded int64
	// Reasons counts the other rows by the code of their problem, and Problems has
	// the first of those.
	Reasons  map[string]int64
	Problems []*problem.Error
}

// Buyers are some recipients and their orders.
type Buyers struct {
	Recipients int64
	conversion.Totals
}

// Matched counts the orders of recipients.
func (r *OrdersReport) Matched() int64 { return r.Clicked.Conversions + r.NotClicked.Conversions }

// Unmatched counts the rows that are left out.
func (r *OrdersReport) Unmatched() (n int64) {
	for _, count := range r.Reasons {
		n += count
	}
	return n
}

// credit is the link that gets a buyer's orders.
type credit struct {
	linkID, position int64
	// lastClick is zero if the buyer did not click.
	lastClick int64
}

// AddOrders records a conversion for each order of a campaign's recipient. An
// order counts once, however often it is uploaded, until it comes as refunded.
func (s *Service) AddOrders(ctx context.Context, actor account.Actor, id int64, up *Upload) (report OrdersReport, err error) {
	if _, err := s.getToChange(ctx, actor, campaign.KindCampaign, id); err != nil {
		return report, err
	}
	rows, err := s.readTotals(ctx, actor, id)
	if err != nil {
		return report, err
	}
	if err := up.flag("dry_run", &report.DryRun); err != nil {
		return report, err
	}
	if err := link.CheckText("event", up.field("event"), conversion.MaxEvent); err != nil {
		return report, err
	}
	orders, column, err := s.readOrders(ctx, actor, &rows.job.Spec.Layout, up, &report)
	if err != nil {
		return report, err
	}
	credits, err := rows.findBuyers(ctx, column, orders.Items)
	if err != nil {
		return report, err
	}
	refunds, err := s.findRefunds(ctx, actor, orders, up.field("event"))
	if err != nil {
		return report, err
	}
	matched := report.match(&rows.job, orders, credits, up.field("event"))
	if report.Refunded = int64(len(refunds.whole) + len(refunds.lowered)); report.DryRun {
		return report, nil
	}
	var results []conversion.Result
	if err = s.takeBack(ctx, actor, refunds); err == nil {
		results, err = s.cfg.Ledger.RecordAll(ctx, actor, matched)
	}
	for _, result := range results {
		if result.Repeat && !refunds.lowers(result.ID) {
			report.Repeated++
		}
	}
	// After a failure too, since some may have been stored.
	s.record(ctx, actor, rows.job, "add_orders", fmt.Sprint(len(matched), " rows"))
	return report, err
}

// readOrders also returns the campaign's column that the orders are matched by.
func (s *Service) readOrders(ctx context.Context, actor account.Actor, sent *campaign.Layout, up *Upload, report *OrdersReport) (orders *campaign.Orders, column int, err error) {
	match := up.field("match")
	column, unmatchable := sent.Find("match", match)
	if match == "" {
		unmatchable = problem.Field("match", "missing_field:match", "choose the column that both sheets have, such as the phone number")
	}
	file := *up
	if file.Fields = maps.Clone(up.Fields); unmatchable == nil && up.field(campaign.Buyer.Param()) == "" {
		file.Fields.Set(campaign.Buyer.Param(), sent.Label(column))
	}
	err = s.read(ctx, actor, &file, campaign.ForOrders, func(table *campaign.Table) (err error) {
		if report.Layout = table.Layout; unmatchable != nil {
			return unmatchable
		}
		orders, err = table.Orders(ctx, campaign.OrderOptions{
			Currency: up.field("currency"), DecimalMark: up.field("decimal_mark"), AmountPer: up.field("amount_per"), PaidStatuses: up.field("paid_statuses"),
		})
		return err
	})
	return orders, column, err
}

// findBuyers returns a credit for each buyer who is a recipient. Of a person's
// several rows and links it takes the one clicked last, or else the first row's
// main link.
func (r *rowReader) findBuyers(ctx context.Context, column int, orders []campaign.Order) (map[campaign.Value]credit, error) {
	buyers, known := campaign.Buyers{}, map[campaign.Value]bool{}
	for i := range orders {
		if buyer := orders[i].Buyer; !known[buyer] {
			known[buyer] = true
			buyers.Add(buyer)
		}
	}
	credits, place := map[campaign.Value]credit{}, r.job.Spec.Layout.KeptPlace(column)
	return credits, r.eachRecipient(ctx, func(row *Row) error {
		for _, buyer := range buyers.Matching(sheet.Row{Cells: row.Cells}.Text(place)) {
			if best, found := credits[buyer]; !found || row.LastClick > best.lastClick {
				credits[buyer] = creditOf(row)
			}
		}
		return nil
	})
}

func creditOf(row *Row) credit {
	best := credit{linkID: row.Links[row.Send.Main()].ID, position: row.position}
	for i, counts := range row.LinkCounts {
		if counts.Clicks > 0 && counts.LastClick > best.lastClick && !row.Send.IsOptOut(i) {
			best.linkID, best.lastClick = row.Links[i].ID, counts.LastClick
		}
	}
	return best
}

// match fills in the report, and returns the conversions of the orders that count.
func (r *OrdersReport) match(job *campaign.Job, orders *campaign.Orders, credits map[campaign.Value]credit, event string) (matched []conversion.Conversion) {
	r.Reasons = map[string]int64{}
	counted, now := map[int64]bool{}, time.Now().UnixMilli()
	// Sheets seldom give seconds.
	began := time.UnixMilli(job.CreatedAt).Truncate(time.Minute).UnixMilli()
	for i := range orders.Items {
		o := &orders.Items[i]
		to, isRecipient := credits[o.Buyer]
		c := conversion.Conversion{Source: conversion.Source{GroupID: job.GroupID, LinkID: to.linkID}, Event: event, ExternalID: o.ID, Amount: o.Amount, Uploaded: true}
		if o.Reduced || r.Layout.Column(campaign.Refund) >= 0 {
			c.Refund = conversion.NoRefund
		}
		if o.From != 0 {
			c.At = max(o.From, job.CreatedAt)
		}
		switch invalid := c.Clean(now); {
		case o.Problem != nil:
		case !isRecipient && o.Masked():
			orders.Refuse(o, campaign.Buyer, problem.New(problem.NotFound, "not_a_recipient:masked", "the shop has hidden part of this value; export it in full, or match by another column"))
		case !isRecipient:
			orders.Refuse(o, campaign.Buyer, problem.New(problem.NotFound, "not_a_recipient", "no recipient of the campaign has this value"))
		case o.From != 0 && o.From < began && o.To <= began:
			orders.Refuse(o, campaign.Ordered, problem.New(problem.Invalid, "before_campaign", "the order is dated before the campaign"))
		case invalid != nil && problem.From(invalid).Field == "at":
			orders.Refuse(o, campaign.Ordered, invalid)
		case invalid != nil:
			orders.Refuse(o, campaign.OrderID, invalid)
		default:
			matched = append(matched, c)
			r.count(c, to, counted)
			continue
		}
		if r.Reasons[o.Problem.Code]++; len(r.Problems) < listedOrders {
			r.Problems = append(r.Problems, o.Problem)
		}
	}
	return matched
}

// count takes the positions of the recipients who have been counted.
func (r *OrdersReport) count(c conversion.Conversion, to credit, counted map[int64]bool) {
	buyers := &r.Clicked
	if to.lastClick == 0 {
		buyers = &r.NotClicked
	}
	if buyers.Count(c.Amount); !counted[to.position] {
		counted[to.position] = true
		buyers.Recipients++
	}
}
