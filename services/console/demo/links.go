package demo

import (
	"context"
	"time"

	"github.com/hopline/hopline/services/internal/link"
)

const day = 24 * time.Hour

type sample struct {
	code, group string
	daysOld     int
	daily       float64
	link.Settings
}

// samples lead only to the hosts that are reserved for examples.
func samples(now time.Time) []sample {
	const social, product = "Social media (sample)", "Product (sample)"
	page := func(title, url string, tags ...string) link.Settings {
		return link.Settings{Title: title, URL: url, Tags: tags}
	}
	app := page("Get the app", "https://apps.example.com/", "mobile")
	app.Rules = []link.Rule{
		{When: link.Condition{OS: []string{"ios"}}, URL: "https://apps.example.com/ios"},
		{When: link.Condition{OS: []string{"android"}}, URL: "https://apps.example.com/android"},
	}
	pricing := page("Pricing page test", "https://www.example.com/pricing", "experiment")
	pricing.Variants = []link.Variant{{URL: pricing.URL, Weight: 50}, {URL: pricing.URL + "/annual", Weight: 50}}
	sale := page("Members' sale", "https://shop.example.com/sale?utm_source=social&utm_campaign=members", "promo")
	pricing.ClickIDParam, sale.ClickIDParam = clickIDParam, clickIDParam
	webinar := page("Webinar sign-up", "https://live.example.org/webinar", "events")
	webinar.ExpiresAt = now.Add(-9 * day).UnixMilli()
	return []sample{
		{"docs", product, 70, 14, page("Developer guide", "https://docs.example.com/start")},
		{"careers", "", 68, 5, page("We are hiring", "https://jobs.example.org/openings")},
		{"app", product, 66, 34, app},
		{"webinar", "", 40, 12, webinar},
		{"pricing", product, 36, 20, pricing},
		{"newsletter", "", 25, 11, page("Monthly newsletter", "https://news.example.net/latest?utm_source=email", "email")},
		{"wechat", social, 19, 16, page("公众号文章：新品发布", "https://mp.example.net/s/launch", "launch")},
		{"video", social, 12, 15, page("Launch film", "https://video.example.org/watch/launch", "launch", "video")},
		{"sale", social, 6, 42, sale},
	}
}

func (d *Demo) makeLinks(ctx context.Context, now time.Time) error {
	groups := map[string]int64{"": 0}
	for _, s := range samples(now) {
		if _, known := groups[s.group]; !known {
			group, err := d.cfg.Links.CreateGroup(ctx, d.cfg.Actor, link.Group{Name: s.group})
			if err != nil {
				return err
			}
			groups[s.group] = group.ID
		}
		result, err := d.cfg.Links.Create(ctx, d.cfg.Actor, link.Draft{Code: s.code, GroupID: groups[s.group], Settings: s.Settings}, "")
		if err != nil {
			return err
		}
		d.links = append(d.links, popular{result.Link, now.Add(-time.Duration(s.daysOld) * day), s.daily})
	}
	return nil
}
