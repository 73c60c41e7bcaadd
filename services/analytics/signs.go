package analytics

import (
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/useragent"
	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// noteSigns gives an arrival what the request alone says about its being a scanner's.
// The first release noted too little for that. system is its autonomous system.
func noteSigns(a *clickdb.Arrival, c *click.Click, ua *knownAgent, system uint32) {
	if a.Watched = c.Traits.Has(click.Noted); !a.Watched {
		return
	}
	from := verdict.HostingOf(system, c.IP)
	if a.Signals = ua.browser.Signs(a.At, c.Traits, from); a.BotReason != "" {
		a.Signals &= verdict.Network // a bot that says what it is lacks no headers
	}
	if c.Outcome == click.Previewed && from != verdict.Ordinary && !c.Head && !c.Prefetch && ua.BotReason == "" {
		a.BotReason = useragent.ReasonScanner
	}
	if a.Crowd, a.Source = verdict.CrowdOf(a.Signals, c.Traits, from), int64(c.Pseudonym); a.Crowd == verdict.FilterCrowd {
		a.Source = 0 // which no pseudonym is
	}
}
