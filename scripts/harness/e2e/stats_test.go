package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

type statsShare struct {
	Value  string
	Clicks int64
}

type statsReport struct {
	Clicks, Visitors int64
	BotClicks        int64 `json:"bot_clicks"`
	Series           []struct{ Clicks int64 }
	Breakdowns       map[string][]statsShare
	Variants         []struct{ Clicks int64 }
}

func statsAt(tb testing.TB, in *rig.Installation, path string) (s statsReport) {
	tb.Helper()
	in.API(tb).Get(path).Want(http.StatusOK).Decode(&s)
	return s
}

func (s statsReport) want(t *testing.T, breakdown, value string, clicks int64) {
	t.Helper()
	if !slices.Contains(s.Breakdowns[breakdown], statsShare{value, clicks}) {
		t.Errorf("the %s breakdown is %v, want %d for %s", breakdown, s.Breakdowns[breakdown], clicks, value)
	}
}

func TestStatisticsOfALinkAndItsGroup(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		group := api.NewGroup()
		links, groupPath := api.CreateLinks(group, 2), "/api/v1/groups/"+group
		weChat := rig.UserAgent(rig.Android + " MicroMessenger/8.0.49")
		for i := range 3 {
			in.Node(i).Open(t, links[0].Code, weChat, rig.Header("Referer", "https://News.example/story")).WantRedirect(links[0].URL)
		}
		in.Open(t, links[0].Code, rig.UserAgent(rig.Preview)).WantRedirect(links[0].URL)
		in.Open(t, links[1].Code).WantRedirect(links[1].URL)
		in.WaitForClicks(t)

		// A second day, and with it a second visit, may begin during the test.
		s := statsAt(t, in, rig.LinkPath(links[0].Code)+"/stats")
		if s.Clicks != 3 || s.BotClicks != 1 || s.Visitors < 1 || s.Visitors > int64(len(s.Series)) {
			t.Errorf("the link has %+v", s)
		}
		for breakdown, value := range map[string]string{"browser": "WeChat", "os": "android", "device": "phone", "referrer": "news.example"} {
			s.want(t, breakdown, value, 3)
		}

		s = statsAt(t, in, groupPath+"/stats?tz=Asia/Shanghai&interval=hour&bots=true&compare=true&from="+time.Now().Add(-5*time.Hour).UTC().Format(time.RFC3339))
		if s.want(t, "bot_reason", "link_preview", 1); s.Clicks != 4 || len(s.Series) < 6 {
			t.Errorf("the group has %+v", s)
		}
		if top := rig.List[rig.Link](api, groupPath+"/top-links"); len(top) != 2 || top[0].ShortURL != links[0].ShortURL || top[0].Clicks != 3 {
			t.Errorf("the top links are %+v", top)
		}
		if people := rig.List[loggedClick](api, groupPath+"/clicks?bot=false&limit=3"); len(people) != 4 {
			t.Errorf("the people's rows are %+v", people)
		}
		if file := api.Get(groupPath + "/stats?format=csv").Want(http.StatusOK).Body; !strings.Contains(string(file), "browser,WeChat,,3") {
			t.Errorf("the CSV file is %s", file)
		}
		if s := statsAt(t, in, "/api/v1/workspace/stats"); s.Clicks < 4 {
			t.Errorf("the workspace has %+v", s)
		}
	})
}

func TestStatisticsKeepDomainsAndVariantsApart(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, code := in.API(t), rig.Unique("jobs")
		host := api.NewDomain()
		api.CreateLink(rig.JSON{"url": countedURL, "code": code})
		api.CreateLink(rig.JSON{"url": countedURL, "code": code, "domain": host, "variants": []rig.JSON{
			{"url": countedURL + "/0", "weight": 1}, {"url": countedURL + "/1", "weight": 1},
		}})
		taken := 0
		if in.Open(t, code, rig.Host(host)).Want(http.StatusFound).Location() == countedURL+"/1" {
			taken = 1
		}
		in.WaitForClicks(t)
		here, there := statsAt(t, in, rig.LinkPath(code)+"/stats"), statsAt(t, in, rig.LinkPath(code)+"/stats?domain="+host)
		if here.Clicks != 0 || there.Clicks != 1 || len(there.Variants) != 2 || there.Variants[taken].Clicks != 1 {
			t.Errorf("the default domain has %+v, and the other %+v", here, there)
		}
	})
}

func TestStatisticsRefuseBadQueries(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		path := rig.LinkPath(api.CreateLink(rig.JSON{"url": countedURL}).Code)
		for query, word := range map[string]string{
			"/stats?tz=Mars/Olympus": "tz", "/stats?from=2025-03-21T00:00:00Z&to=2025-03-20T00:00:00Z": "before",
			"/stats?interval=week": "interval", "/stats?bots=maybe": "bots", "/stats?format=pdf": "format",
			"/clicks?limit=many": "limit", "/clicks?cursor=x": "cursor", "/clicks?format=csv&outcome=lost": "outcome",
		} {
			api.Get(path+query).WantProblem(http.StatusUnprocessableEntity, word)
		}
		for _, absent := range []string{"links/absent/stats", "links/absent/clicks/live", "groups/0/stats", "groups/x/clicks", "groups/987654321/top-links"} {
			api.Get("/api/v1/" + absent).WantProblem(http.StatusNotFound)
		}
		api.As("").Get(path + "/stats").WantProblem(http.StatusUnauthorized)
	})
}

// watchClicks opens a live feed, and returns a function that waits for a click.
func watchClicks(t *testing.T, console *rig.Process, path string) func() (loggedClick, bool) {
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	t.Cleanup(cancel)
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, console.URL()+path, nil)
	request.Header.Set("Authorization", "Bearer "+rig.AdminKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	if kind := response.Header.Get("Content-Type"); !strings.HasPrefix(kind, "text/event-stream") {
		t.Fatalf("the feed answers %s with %s", response.Status, kind)
	}
	lines := bufio.NewScanner(response.Body)
	return func() (c loggedClick, ok bool) {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data:"); ok {
				return c, json.Unmarshal([]byte(data), &c) == nil
			}
		}
		if err := lines.Err(); err != nil {
			t.Errorf("the feed broke: %v", err)
		}
		return c, false
	}
}

func TestLiveFeedShowsClicksOfEveryNode(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		group := in.API(t).NewGroup()
		links := in.API(t).CreateLinks(group, 2)
		next := watchClicks(t, in.Consoles[0], "/api/v1/groups/"+group+"/clicks/live")
		for i, l := range links {
			in.Node(i).Open(t, l.Code).WantRedirect(l.URL)
			if c, ok := next(); !ok || c.Code != l.Code || c.Browser != "Chrome" {
				t.Fatalf("the feed gave %+v, want a click on %s", c, l.Code)
			}
		}
	})
}

func TestStoppingEndsLiveFeeds(t *testing.T) {
	console := rig.Start(t, rig.Single).Consoles[0]
	next := watchClicks(t, console, "/api/v1/workspace/clicks/live")
	console.Stop(t)
	if c, ok := next(); ok {
		t.Errorf("the feed gave %+v", c)
	}
}

// BenchmarkClickDelay times a click from its redirect until the statistics show
// it. Run it with -benchtime 20x.
func BenchmarkClickDelay(b *testing.B) {
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		b.Run(string(mode), func(b *testing.B) {
			in := rig.Shared(b, mode)
			code := in.API(b).CreateLink(rig.JSON{"url": countedURL}).Code
			var delays []float64
			for b.Loop() {
				time.Sleep(rand.N(300 * time.Millisecond)) // out of step with the shipper's timer
				in.Open(b, code).WantRedirect(countedURL)
				start := time.Now()
				for statsAt(b, in, rig.LinkPath(code)+"/stats").Clicks <= int64(len(delays)) && time.Since(start) < rig.Patience {
					time.Sleep(10 * time.Millisecond)
				}
				delays = append(delays, time.Since(start).Seconds()*1000)
			}
			slices.Sort(delays)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(delays[len(delays)/2], "median-ms")
			b.ReportMetric(delays[len(delays)-1], "worst-ms")
		})
	}
}
