package verdict

import (
	"strconv"
	"strings"
	"time"

	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/click/useragent"
)

const (
	// staleYears is the age from which a Chrome is stale. It updates itself, but people
	// stay for years on the last one that their Windows runs.
	staleYears = 3.5
	// ancientChrome is of 2018. An older one is stale from any network.
	ancientChrome = 70
	// The first versions that send Sec-Fetch headers with every request over HTTPS.
	hintsChrome, hintsFirefox = 80, 90
)

// Browser is what a user agent claims, as far as signs depend on it.
type Browser struct {
	windowsChrome int // its version, or zero
	ancient       bool
	sendsHints    bool
}

// BrowserOf reads a header. It believes the versions of the main browsers alone, since
// those of apps and of Chinese vendors carry an old engine for years.
func BrowserOf(header string, agent useragent.Agent) (b Browser) {
	switch agent.Browser {
	case "Chrome", "Edge":
		version := numberAfter(header, " Chrome/")
		b.sendsHints = version >= hintsChrome
		if agent.OS == "windows" && version > 0 {
			b.windowsChrome, b.ancient = version, version < ancientChrome && agent.Browser == "Chrome"
		}
	case "Firefox":
		b.sendsHints = numberAfter(header, " Firefox/") >= hintsFirefox
	case "Internet Explorer":
		// A later one claims to be 7 inside programs, but names its own engine.
		version := numberAfter(header, "MSIE ")
		b.ancient = version > 0 && version <= 9 && numberAfter(header, "Trident/") <= 5
	}
	return b
}

// numberAfter returns zero if no number follows mark.
func numberAfter(header, mark string) int {
	_, rest, _ := strings.Cut(header, mark)
	digits, _, _ := strings.Cut(rest, ".")
	n, _ := strconv.ParseUint(digits, 10, 16)
	return int(n)
}

// chromeAt estimates the version that was current at a time in Unix milliseconds.
// Version 100 came out on 29 March 2022, and about eleven and a half a year since.
func chromeAt(at int64) int {
	const version100 = 1648512000000
	return 100 + int((at-version100)/(32*24*time.Hour).Milliseconds())
}

// Signs returns those of one request by itself.
func (b Browser) Signs(at int64, traits click.Traits, from Hosting) (s Signals) {
	if traits.Has(click.Local) {
		return 0
	}
	if from != Ordinary {
		s |= Network
	}
	then := at - int64(staleYears*365*24)*time.Hour.Milliseconds()
	if b.ancient || from != Ordinary && b.windowsChrome > 0 && b.windowsChrome < chromeAt(then) {
		s |= StaleBrowser
	}
	if !traits.Has(click.HasLanguage) || b.sendsHints && traits.Has(click.OverHTTPS) && !traits.Has(click.HasFetchHints) {
		s |= MissingHeaders
	}
	return s
}

// IsProgram reports whether a request may be one of the sender's own tests or API callers,
// which open a few links at any speed: it is local, and has no Sec-Fetch header.
func IsProgram(traits click.Traits) bool {
	return traits.Has(click.Local) && !traits.Has(click.HasFetchHints)
}
