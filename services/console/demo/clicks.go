package demo

import (
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/link"
)

const (
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_2 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	android = "Mozilla/5.0 (Linux; Android 15; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/132.0.0.0 Mobile Safari/537.36"
	windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/132.0.0.0 Safari/537.36"
)

// In each of these lists, the earlier values are drawn more often.
var (
	people = []string{
		iPhone + "Version/18.2 Mobile/15E148 Safari/604.1", android, windows, iPhone + "Mobile/15E148 MicroMessenger/8.0.54",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.2 Safari/605.1.15",
		windows + " Edg/132.0.0.0",
		"Mozilla/5.0 (iPad; CPU OS 18_2 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.2 Mobile/15E148 Safari/604.1",
		"Mozilla/5.0 (X11; Linux x86_64; rv:134.0) Gecko/20100101 Firefox/134.0",
	}
	bots      = []string{"Slackbot-LinkExpanding 1.0", "facebookexternalhit/1.1", "Mozilla/5.0 (compatible; Googlebot/2.1)", "curl/8.11.1"}
	countries = strings.Fields("US CN DE GB JP SG FR BR IN CA AU NL")
	referrers = []string{
		"", "https://www.google.com/", "https://www.linkedin.com/", "https://t.co/", "https://www.youtube.com/",
		"https://www.zhihu.com/", "https://www.reddit.com/", "https://weibo.com/", "https://github.com/",
	}
)

// clickPast gives each link a burst when it was new, slow growth, and quiet weekends.
func (d *Demo) clickPast(now time.Time) {
	for i := range d.links {
		l := &d.links[i]
		for at, age := l.since, 0.0; at.Before(now); at, age = at.Add(day), age+1 {
			n := l.daily * (1 + age/90 + 1.5*math.Exp(-age/2)) * (0.8 + 0.4*d.random.Float64())
			if weekday := at.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
				n *= 0.65
			}
			for range int(n) {
				if when := at.Add(time.Duration(d.random.Int64N(int64(day)))); when.Before(now) && l.State(when.UnixMilli()) == link.StateActive {
					if c := d.click(&l.Link, when, referrers); l.ClickIDParam != "" {
						d.mayOrder(c, 0.03*float64(max(c.Variant, 1)))
					}
				}
			}
		}
	}
}

func (d *Demo) click(l *link.Link, at time.Time, from []string) click.Click {
	const botShare = 0.08
	browser := d.draw(people)
	if d.random.Float64() < botShare {
		browser = d.draw(bots)
	}
	c := click.Click{
		At: at.UnixMilli(), GroupID: l.GroupID, LinkID: l.ID, DomainID: l.DomainID, Code: l.Code, Outcome: click.Redirected,
		IP:        netip.AddrFrom4([4]byte{203, 0, 113, byte(d.random.IntN(64))}), // reserved for documentation
		UserAgent: []byte(browser), Referrer: []byte(d.draw(from)), Country: []byte(d.draw(countries)),
	}
	switch {
	case len(l.Variants) > 0:
		c.Variant = 1 + link.PickVariant(l.Variants, d.random.Uint64())
	case len(l.Rules) > 0 && strings.Contains(browser, "like Mac OS X"):
		c.Rule = 1
	case len(l.Rules) > 0 && browser == android:
		c.Rule = 2
	}
	if l.ClickIDParam != "" {
		c.Nonce = conversion.NewNonce()
	}
	d.cfg.Spool.Record(&c)
	return c
}

func (d *Demo) draw(values []string) string {
	return values[int(d.random.ExpFloat64()*float64(len(values))/3)%len(values)]
}
