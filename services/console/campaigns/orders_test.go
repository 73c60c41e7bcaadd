package campaigns

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/abtest"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
)

func (f *fixture) orders(job campaign.Job, file, fields string) (OrdersReport, error) {
	up := f.upload(file, fields)
	defer up.Close()
	return f.AddOrders(f.ctx, f.actor, job.ID, up)
}

func (f *fixture) sold(job campaign.Job, by string) (lines []string) {
	for _, item := range must(f.Results(f.ctx, f.actor, job.ID, ResultsQuery{By: by})).Items {
		lines = append(lines, fmt.Sprintf("%s %d %d %d %v", item.Value, item.Converted, item.ConvertedUnclicked, item.Conversions, item.Revenue))
	}
	return lines
}

func TestOrdersCountOnceForTheirRecipients(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.threeLinks("name,phone,city\nAnn,13800138000,Leeds\nBob,13800138001,Leeds\nCy,13800138002,York\nDi,13800138003,York\nAnn2,138 0013 8000,York\n", nil)
		f.open(job, "Ann2", mapLink, 1, 0)
		f.open(job, "Di", stopLink, 1, 0)
		today := time.UnixMilli(job.CreatedAt).UTC().Format(time.DateOnly)
		file := strings.ReplaceAll("order;Phone;total;date\n1;+86 138-0013-8000;1,200.00;@\n2;13800138000;€5;@\n3;8613800138001;¥59.9;@\n"+
			"3;13800138001;59.90;@\n4;13800138002;10;2020-01-01\n5;13900000000;10;@\n6;13800138002;10;2999-01-01\n", "@", today)
		const fields = "match=phone&id_column=order&amount_column=total&currency=CNY"

		must(f.orders(job, file, fields+"&dry_run=true"))
		f.want(f.sold(job, ByLink), "map 0 0 0 ", "offer 0 0 0 ", "stop 0 0 0 ")
		for _, repeated := range []int{0, 3} {
			r := must(f.orders(job, file, fields))
			f.want([]string{fmt.Sprint(r.Matched(), r.Unmatched(), r.Repeated), fmt.Sprint(r.Clicked, r.NotClicked, r.Reasons)}, fmt.Sprint(3, 4, repeated),
				"{1 {2 1,200.00 CNY · 5.00 EUR}} {1 {1 59.90 CNY}} map[before_campaign:1 invalid_time:1 not_a_recipient:1 repeated_order:1]")
		}
		f.want(f.sold(job, "column:city"), "York 1 0 2 1,200.00 CNY · 5.00 EUR", "Leeds 1 1 1 59.90 CNY")
		f.want(f.sold(job, ByLink), "map 1 0 2 1,200.00 CNY · 5.00 EUR", "offer 1 1 1 59.90 CNY", "stop 0 0 0 ")
		f.want([]string{fmt.Sprint(must(f.Reach(f.ctx, f.actor, job.ID)).Tally)}, "{5 1 1 2 1 {3 1,259.90 CNY · 5.00 EUR}}")
		_, columns := f.sheet(job, RowQuery{Report: true})
		f.want(columns["conversions"], "0", "1", "0", "0", "2")
		f.want(columns["revenue_CNY"], "0.00", "59.90", "0.00", "0.00", "1200.00")

		// Bob and Ann2 have bought, Di has opted out, and Cy buys after the reminder.
		next := f.finish(f.FollowUp(f.ctx, f.actor, job.ID, FollowUp{Who: campaign.NotConverted, Fields: url.Values{}}, ""))
		_, columns = f.sheet(next, RowQuery{})
		f.want(columns["name"], "Ann", "Cy")
		must(f.orders(next, "order,who\n7,Cy\n", "match=name&match_column=who"))
		if got := must(f.Audiences(f.ctx, f.actor, job.ID)); got != (Audiences{NotClicked: 3, Clicked: 1, NotConverted: 1, OptedOut: 1}) {
			t.Errorf("the audiences are %+v", got)
		}
	})
}

func TestALaterSheetTakesRefundsBack(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.finish(f.create("name,url\nAnn,a.com/\n", ""))
		const header, fields = "order,name,total,status\n", "match=name&amount_column=total&currency=CNY&amount_per=item"
		const paid, later = "1,Ann,1,paid\n2,Ann,20,paid\n2,Ann,300,paid\n3,Ann,4000,paid\n", "1,A**,1,退款成功\n2,Ann,20,refunded\n2,Ann,300,paid\n3,Ann,4000,pending\n4,Ann,9,cancelled\n"
		for _, step := range []struct{ rows, options, want string }{
			{paid, "", "0 {3 4,321.00 CNY}"},
			{later, "&dry_run=true", "2 {3 4,321.00 CNY}"},
			{later, "", "2 {2 4,300.00 CNY}"},
			{later, "", "0 {2 4,300.00 CNY}"},
			{paid, "", "0 {2 4,300.00 CNY}"},
		} {
			report := must(f.orders(job, header+step.rows, fields+step.options))
			f.want([]string{fmt.Sprint(report.Refunded, must(f.Reach(f.ctx, f.actor, job.ID)).Totals)}, step.want)
		}
	})
}

func TestAReportWithSalesCanBeUploadedAgain(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("name,url,short_url,error,clicks,link_state,conversions,revenue_CNY,tier\nAnn,a.com/,https://go.example/x,,1,active,1,5.00,gold\n", ""))
	f.want(job.Spec.Layout.Kept(job.Spec.Layout.Header), "name", "url", "tier")
}

func TestEveryoneGoesToTheWinnerAndBack(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.threeLinks("name\nAnn\nBob\nCy\nDi\n", url.Values{"variants": {`[{"url":"a.com/a"},{"url":"a.com/bb?u={name}"}]`}})
		var losers []Row
		for _, row := range f.allRows(job) {
			if row.Variant == "A" {
				losers = append(losers, row)
			}
		}
		moved, edited := losers[0].Links[offerLink].Code, losers[1].Links[offerLink].Code
		leads := func() []string { return []string{must(f.link(moved)).URL, must(f.link(edited)).URL} }
		must(f.cfg.Links.Update(f.ctx, f.actor, link.Ref{Code: edited}, link.Patch{Fields: []string{"url"}, Settings: link.Settings{URL: "https://a.com/own"}}))
		f.finish(f.fix(scopeOf(job), "/bb", "/b"))
		_, err := f.ChooseWinner(f.ctx, f.actor, job.ID, "C")
		f.wantRefusal(err, "unknown_variant")

		fix := f.finish(f.ChooseWinner(f.ctx, f.actor, job.ID, "B"))
		f.want(append(leads(), fmt.Sprint(fix.Total, fix.Done, fix.Failed)), "https://a.com/b?u="+losers[0].Cells[0], "https://a.com/own", "2 1 1")
		_, err = f.ChooseWinner(f.ctx, f.actor, job.ID, "A")
		f.wantRefusal(err, "has_winner")
		// A click after the choice says nothing about the variant that was drawn.
		f.open(job, losers[0].Cells[0], offerLink, 1, time.Since(time.UnixMilli(sentAt))+time.Hour)
		if test := must(f.ABTest(f.ctx, f.actor, job.ID, "")); test.Winner != "B" || test.Metric != abtest.Clicked || test.Variants[0].Trials != 2 || test.Variants[0].Successes != 0 {
			t.Errorf("the test is %+v", test)
		}

		f.finish(f.UndoWinner(f.ctx, f.actor, job.ID))
		f.want(leads(), "https://a.com/a", "https://a.com/own")
		_, err = f.UndoWinner(f.ctx, f.actor, job.ID)
		f.wantRefusal(err, "no_winner")

		// An erasure finds the cell that the winner's template put in the link.
		f.finish(f.ChooseWinner(f.ctx, f.actor, job.ID, "B"))
		f.finish(f.Erase(f.ctx, f.actor, job.ID, Kept{}))
		f.want(leads(), "https://a.com/b", "https://a.com/own")
	})
}

func TestTheWinnerAndOrdersReachEveryChunk(t *testing.T) {
	f := onSQLite(t)
	job := f.finish(f.create("phone\n"+strings.Repeat("13800138000\n", 2100)+"13800138001\n", `variants=[{"url":"a.com/a"},{"url":"a.com/b"}]`))
	if fix := f.finish(f.ChooseWinner(f.ctx, f.actor, job.ID, "B")); job.Spec.Chunks < 3 || fix.Total < 1000 || fix.Done != fix.Total {
		t.Errorf("in %d chunks, %d of %d links were changed", job.Spec.Chunks, fix.Done, fix.Total)
	}
	must(f.orders(job, "order,phone\n1,13800138001\n", "match=phone"))
	f.want(f.sold(job, "column:phone"), "13800138000 0 0 0 ", "13800138001 1 1 1 ")
}

func TestOtherEventsMakeNoBuyersBesidePurchases(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		job := f.threeLinks("name,phone,city\nAnn,1,Leeds\nBob,2,Leeds\nCy,3,York\n", nil)
		const fields = "match=name&amount_column=total&currency=JPY"
		buyers := func() *Service { return must(f.OfBuyers(f.ctx, f.actor, job.Kind, job.ID)) }
		figures := func(s *Service) []string {
			reach := must(s.Reach(f.ctx, f.actor, job.ID))
			return []string{
				fmt.Sprint(reach.Converted, reach.Totals, reach.Events), must(s.Results(f.ctx, f.actor, job.ID, ResultsQuery{By: "column:city"})).Total().Revenue.String(),
				fmt.Sprint(must(s.Audiences(f.ctx, f.actor, job.ID)).NotConverted),
			}
		}
		must(f.orders(job, "order,name,total\n1,Ann,50\n2,Bob,7\n", fields+"&event=add_to_cart"))
		f.want(figures(buyers()), "2 {2 57 JPY} [{add_to_cart {2 57 JPY}}]", "57 JPY", "1")
		must(f.orders(job, "order,name,total\n1,Ann,50\n", fields))
		const events = " [{purchase {1 50 JPY}} {add_to_cart {2 57 JPY}}]"
		f.want(figures(buyers()), "1 {1 50 JPY}"+events, "50 JPY", "2")
		f.want(figures(f.Service), "2 {3 107 JPY}"+events, "107 JPY", "1")
		_, columns := f.sheet(f.finish(buyers().FollowUp(f.ctx, f.actor, job.ID, FollowUp{Who: campaign.NotConverted, Fields: url.Values{}}, "")), RowQuery{})
		f.want(columns["name"], "Bob", "Cy")
	})
}
