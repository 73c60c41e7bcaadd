package dashboard

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/hopline/hopline/services/console/campaigns"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/problem"
)

// shownProblems is how many of the orders that do not count a page lists.
const shownProblems = 100

type ordersPage struct {
	jobPage
	campaigns.OrdersReport
	Encodings []string
	// Fields is what the form held, and Undecided what is yet to be put right in it.
	Fields    url.Values
	Undecided *problem.Error
}

// columnChoice is a column as an option's value and label.
type columnChoice struct {
	Value, Label string
	Index        int
}

// ownColumns leaves out those that Hopline added to a sheet.
func ownColumns(layout campaign.Layout) (all []columnChoice) {
	for i := range layout.Width {
		if value := layout.Label(i); !slices.Contains(layout.Stale, i) {
			if found, err := layout.Find("", value); err != nil || found != i {
				value = layout.Reference(i)
			}
			all = append(all, columnChoice{value, sheet.ColumnName(i) + " · " + layout.Label(i), i})
		}
	}
	return all
}

func (*ordersPage) Columns(layout campaign.Layout) []columnChoice { return ownColumns(layout) }

// NeedsMore reports whether the choice to be made is among those that are folded away.
func (p *ordersPage) NeedsMore() bool {
	return p.Undecided != nil && !strings.HasSuffix(p.Undecided.Field, "_column") && !slices.Contains([]string{"match", "currency", "amount_per", "paid_statuses"}, p.Undecided.Field)
}

// Why counts the rows that are left out, by the terms of order_reason.
func (p *ordersPage) Why() map[string]int64 {
	counts := map[string]int64{}
	for code, count := range p.Reasons {
		if !slices.Contains([]string{"not_a_recipient", "before_campaign", "repeated_order", "not_paid", "unknown_status", "partial_order"}, code) {
			code = "other"
		}
		counts[code] += count
	}
	return counts
}

func (*ordersPage) OrderFields() []campaign.Field { return campaign.ForOrders.Fields() }

// Listed returns the first problems.
func (p *ordersPage) Listed() []*problem.Error {
	return p.Problems[:min(len(p.Problems), shownProblems)]
}

func (s jobSection) newOrdersPage(ctx context.Context, r *request) (page *ordersPage, err error) {
	page = &ordersPage{jobPage: jobPage{jobFrame: s.frame()}, Encodings: append(r.encodings(), "utf-16le", "utf-16be")}
	if page.Job, err = s.cfg.Campaigns.Get(ctx, r.actor, s.kind, r.id()); err != nil {
		return nil, err
	}
	return page, r.actor.Require(account.Editor)
}

func (s jobSection) ordersPage(ctx context.Context, r *request) error {
	page, err := s.newOrdersPage(ctx, r)
	if err != nil {
		return err
	}
	return s.render(ctx, r, "campaigns/orders", page)
}

// addOrders answers a choice that is yet to be made with the controls that make it.
func (s jobSection) addOrders(ctx context.Context, r *request) error {
	page, err := s.newOrdersPage(ctx, r)
	if err != nil {
		return err
	}
	up, err := s.receive(r)
	if err != nil {
		return err
	}
	defer up.Close()
	if up.Fields.Get("record") == "" {
		up.Fields.Set("dry_run", "true")
	}
	up.Fields.Del("record")
	page.Fields = up.Fields
	if page.OrdersReport, err = s.cfg.Campaigns.AddOrders(ctx, r.actor, r.id(), up); problem.Is(err, problem.Invalid) {
		page.Undecided = problem.From(err)
	} else if err != nil {
		return err
	}
	return s.fragment(r, "campaigns/orders", "orders", page)
}
