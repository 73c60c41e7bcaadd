package campaigns

import (
	"fmt"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/hopline/hopline/services/internal/campaign"
)

func (f *fixture) follow(job campaign.Job, who campaign.Audience, fields url.Values) (campaign.Job, error) {
	return f.FollowUp(f.ctx, f.actor, job.ID, FollowUp{Who: who, Fields: fields}, "")
}

func (f *fixture) wantNames(job campaign.Job, q RowQuery, names ...string) {
	f.t.Helper()
	_, columns := f.sheet(job, q)
	f.want(columns["name"], names...)
}

func TestWhoeverOptedOutInAnyWaveIsLeftOut(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		first := f.threeLinks("name\nAnn\nBob\nCy\n\nDi\nEd\nFlo\nGus\n", url.Values{"message": {"Hi {name}: {link:offer}"}})
		f.open(first, "Ann", mapLink, 1, 0)
		f.open(first, "Bob", offerLink, 1, 0)
		f.open(first, "Bob", stopLink, 1, 0)
		f.open(first, "Cy", stopLink, 1, 0)
		f.open(first, "Gus", stopLink, 0, 0) // a scanner
		if got := must(f.Audiences(f.ctx, f.actor, first.ID)); got != (Audiences{NotClicked: 4, Clicked: 1, NotConverted: 5, OptedOut: 2}) {
			t.Errorf("the audiences are %+v", got)
		}
		thanks := f.finish(f.follow(first, campaign.Clicked, nil))
		f.wantNames(thanks, RowQuery{}, "Ann")
		second := f.finish(f.follow(first, campaign.NotClicked, url.Values{"message": {"Last call, {name}: {link:offer}"}}))
		f.wantNames(second, RowQuery{}, "Di", "Ed", "Flo", "Gus")
		if row := f.allRows(second)[0]; row.Message != "Last call, Di: "+row.ShortURLs[offerLink] || row.ShortURLs[offerLink] == f.allRows(first)[3].ShortURLs[offerLink] {
			t.Errorf("the first row is %+v", row)
		}

		// One opts out from the old message, and one from the new.
		f.open(first, "Di", stopLink, 1, 0)
		f.open(second, "Ed", stopLink, 1, 0)
		third := f.finish(f.follow(second, campaign.NotClicked, nil))
		f.wantNames(third, RowQuery{}, "Flo", "Gus")
		f.wantNames(first, RowQuery{Clicked: new(false)}, "Flo", "Gus")
		if want := (campaign.Origin{ID: second.ID, Name: "list #2", Who: campaign.NotClicked, First: first.ID, Wave: 3}); *third.Spec.Follows != want || third.Name != "list #3" || third.Total != 2 {
			t.Errorf("the third wave is %+v, from %+v", third, third.Spec.Follows)
		}
		f.threeLinks("name\nAnother\n", nil)
		if waves := must(f.Waves(f.ctx, f.actor, thanks.ID)); len(waves) != 4 || waves[0].ID != first.ID || waves[3].ID != third.ID {
			t.Errorf("the waves are %+v", waves)
		}

		f.finish(f.Delete(f.ctx, f.actor, second.ID))
		f.wantNames(f.finish(f.follow(first, campaign.NotClicked, nil)), RowQuery{}, "Flo", "Gus")
	})
}

func TestAnOptOutHoldsForAllOfAPersonsRows(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		first := f.threeLinks(`name,phone,mail,shop's phone,salesperson
Ann,13800138000,,02112345678,li@shop.example
Ann2,+86 138-0013-8000,,02112345678,li@shop.example
Bob,13800138001,bob@example.com,02112345678,li@shop.example
Bob2,,BOB@example.com,02112345678,li@shop.example
Cy,13800138002,cy@example.com,02112345678,li@shop.example
Cy2,13800138002,cy@example.com,02112345678,li@shop.example
Di,13800138003,di@example.com,02112345678,li@shop.example
Ed,13800138004,,02187654321,wu@shop.example
`, nil)
		f.open(first, "Cy", offerLink, 1, 0)
		f.open(first, "Ann", stopLink, 1, 0)
		f.open(first, "Bob", stopLink, 1, 0)
		second := f.finish(f.follow(first, campaign.NotClicked, nil))
		f.wantNames(second, RowQuery{}, "Cy2", "Di", "Ed")

		f.open(second, "Cy2", stopLink, 1, 0)
		must(0, f.cfg.Creator.DeleteGroup(f.ctx, second.GroupID))
		f.wantNames(first, RowQuery{Clicked: new(true)})
		f.wantNames(first, RowQuery{Clicked: new(false)}, "Di", "Ed")
	})
}

func TestAFollowUpOfManyChunksHasEachRowOnce(t *testing.T) {
	f := onSQLite(t)
	file, want := "name\n", []string{}
	for i := range 1100 {
		if file += fmt.Sprintln(i); i != 7 && i != 1050 {
			want = append(want, fmt.Sprint(i))
		}
	}
	first := f.threeLinks(file, nil)
	f.open(first, "7", offerLink, 1, 0)
	f.open(first, "1050", stopLink, 1, 0)
	second := f.finish(f.follow(first, campaign.NotClicked, nil))
	if f.wantNames(second, RowQuery{}, want...); second.Spec.Chunks < 2 || second.Done != 1098 {
		t.Errorf("the follow-up is %+v", second)
	}
}

func TestAFollowUpGetsNewCodes(t *testing.T) {
	f := onSQLite(t)
	for _, fields := range []string{"code_column=code", "code_column=none&code_strategy=hash&code_length=9"} {
		first := f.finish(f.create("name,url,code\nAnn,https://a.com/ann,ann\nBob,,bob\n", fields))
		second := f.finish(f.follow(first, campaign.NotClicked, url.Values{"utm_source": {"again"}}))
		third := f.finish(f.follow(first, campaign.NotClicked, nil))
		before, after, same := f.allRows(first)[0].Links[0].Code, f.allRows(second)[0].Links[0].Code, f.allRows(third)[0].Links[0].Code
		if before == after || before == same || second.Total != 1 || strings.Contains(fields, "hash") && len(after) != 9 {
			t.Errorf("%s: %s became %s and %s in %d rows", fields, before, after, same, second.Total)
		}
		f.wantPaths(before, "/ann", after, "/ann?utm_source=again")
	}

	first := f.finish(f.create("name,url,code\nCy,https://a.com/,cy1\n", "code_column=code&message={code}"))
	_, columns := f.sheet(f.finish(f.follow(first, campaign.NotClicked, nil)), RowQuery{})
	f.want(append(columns["message"], columns["code"]...), path.Base(columns["short_url"][0]))
}

func TestAFollowUpThatCannotWorkMakesNothing(t *testing.T) {
	f := onSQLite(t)
	first := f.threeLinks("name\nAnn\n", nil)
	for _, c := range []struct {
		who        campaign.Audience
		fields, id string
	}{
		{"", "", "invalid_option:audience"},
		{campaign.Clicked, "", "nobody_to_follow_up"},
		{campaign.NotClicked, "mesage=Hi", "unknown_option"},
		{campaign.NotClicked, "message={nome}+{link:offer}", "unknown_column"},
		{campaign.NotClicked, "expires_at=2020-01-31", "invalid_option:past"},
		{campaign.NotClicked, "domain=else.example", "unknown_domain"},
		{campaign.NotClicked, "title=" + strings.Repeat("x", maxFieldBytes+1), "field_too_large:follow_up"},
	} {
		_, err := f.follow(first, c.who, must(url.ParseQuery(c.fields)))
		f.wantRefusal(err, c.id)
	}
	if all := must(f.List(f.ctx, f.actor, campaign.KindCampaign, "", 0)).Items; len(all) != 1 {
		t.Errorf("there are %d campaigns", len(all))
	}
}

func TestARepeatedFollowUpIsMadeOnce(t *testing.T) {
	f := onSQLite(t)
	first := f.threeLinks("name\nAnn\n", nil)
	second := f.finish(f.FollowUp(f.ctx, f.actor, first.ID, FollowUp{Who: campaign.NotClicked}, "key"))
	f.open(first, "Ann", offerLink, 1, 0)
	if again := must(f.FollowUp(f.ctx, f.actor, first.ID, FollowUp{Who: campaign.NotClicked}, "key")); again.ID != second.ID {
		t.Errorf("the repeat made campaign %d besides %d", again.ID, second.ID)
	}
}

func TestAFollowUpBringsBackNobodyWhoWasErased(t *testing.T) {
	f := onSQLite(t)
	first := f.threeLinks("name,email\nAnn,ann@example.com\nBob,bob@example.com\n", nil)
	_, erasures, err := f.ErasePerson(f.ctx, f.actor, "ann@example.com")
	must(0, err)
	_, err = f.follow(first, campaign.NotClicked, nil)
	f.wantRefusal(err, "still_running")
	f.finish(erasures[0], nil)
	f.wantNames(f.finish(f.follow(first, campaign.NotClicked, nil)), RowQuery{}, "Bob")
	if got := must(f.Reach(f.ctx, f.actor, first.ID)).Recipients; got != 2 {
		t.Errorf("the totals have %d recipients", got)
	}
	f.finish(f.Erase(f.ctx, f.actor, first.ID, Kept{}))
	_, err = f.follow(first, campaign.NotClicked, nil)
	f.wantRefusal(err, "erased:follow_up")
}
