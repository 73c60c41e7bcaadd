// Package useragent reads a User-Agent header: whether a person is behind it, and
// on which browser, system and device.
package useragent

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// MaxLength is how many bytes of a header are read. In-app browsers send the
// longest real ones, at about 700.
const MaxLength = 1024

// cacheSlots bounds the cache at about 5 MB of usual headers, 18 MB at worst.
const cacheSlots = 1 << 14

// Agent is what a header says about its sender. Every field comes from a
// fixed vocabulary, never from the header's own text.
type Agent struct {
	// BotReason is empty for a person, and otherwise one of the Reason
	// constants.
	BotReason string
	// Browser is the display name of the browser or app, or empty.
	Browser string
	// OS is one of Systems, or empty.
	OS string
	// Device is one of Devices.
	Device string
	// App is one of Apps, or empty outside an app's built-in browser.
	App string
}

// Parser reads headers and remembers recent answers. It is safe for
// concurrent use.
type Parser struct {
	seed maphash.Seed
	// A header has two neighbouring slots, so that two popular headers with
	// one hash do not evict each other in turn. Readers take no lock.
	slots [cacheSlots]atomic.Pointer[cached]
}

type cached struct {
	header string
	agent  Agent
}

// NewParser returns a Parser with an empty cache.
func NewParser() *Parser { return &Parser{seed: maphash.MakeSeed()} }

// Parse reads a header, which may hold any bytes and is not retained. It does
// not allocate for a header that it has seen lately.
func (p *Parser) Parse(userAgent []byte) Agent {
	userAgent = userAgent[:min(len(userAgent), MaxLength)]
	i := maphash.Bytes(p.seed, userAgent) % cacheSlots
	first := p.slots[i].Load()
	if first != nil && first.header == string(userAgent) {
		return first.agent
	}
	if second := p.slots[i^1].Load(); second != nil && second.header == string(userAgent) {
		return second.agent
	}
	fresh := &cached{header: string(userAgent)}
	fresh.agent = parse(fresh.header)
	if first != nil {
		p.slots[i^1].Store(first)
	}
	p.slots[i].Store(fresh)
	return fresh.agent
}

func parse(header string) Agent {
	ua := strings.ToLower(strings.TrimSpace(header))
	a := Agent{OS: firstMatch(ua, systems).id}
	a.Device = device(ua, a.OS)
	client := firstMatch(ua, apps)
	if a.App = client.id; a.App == "" {
		client = firstMatch(ua, browsers)
	}
	a.Browser = client.name
	a.BotReason = botReason(ua, a)
	return a
}

// A sign gives an id and a name to headers that hold any of its marks.
type sign struct {
	id, name string
	marks    []string // in lower case
}

// marks splits a list that is written with "|" between its items.
func marks(list string) []string { return strings.Split(list, "|") }

func firstMatch(ua string, signs []sign) sign {
	for _, s := range signs {
		if containsAny(ua, s.marks) {
			return s
		}
	}
	return sign{}
}

func containsAny(ua string, marks []string) bool {
	for _, mark := range marks {
		if strings.Contains(ua, mark) {
			return true
		}
	}
	return false
}
