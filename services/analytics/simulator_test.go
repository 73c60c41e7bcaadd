package analytics

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/click"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/testkit/clicktest"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

// The simulator's traffic is made up from published descriptions of scanners, and of
// people who look like them. So its results are model-labelled.

const (
	browserTraits = click.Noted | click.HasAccept | click.HasLanguage | click.HasFetchHints | click.OverHTTPS
	bareTraits    = click.Noted | click.OverHTTPS
	oldExplorer   = "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0)"

	// Networks, by the start of their addresses.
	microsoftNet, amazonNet, tencentNet, oceanNet = "40.94.0.0/16", "54.160.0.0/13", "129.211.0.0/16", "159.65.0.0/16"
	proofpointNet, mimecastNet, barracudaNet      = "148.163.144.0/21", "205.139.110.0/24", "64.235.152.0/22"
	homeNet, carrierNet, relayNet, privateNet     = "73.0.0.0/9", "117.136.0.0/16", "104.28.0.0/17", "10.0.0.0/8"
)

// sentAt is when Chrome 140 was a few months old.
var sentAt = time.Date(2026, 1, 15, 9, 0, 0, 0, time.UTC)

func windowsChrome(version int) string {
	return fmt.Sprintf("Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36", version)
}

func iPhone(version int) string {
	return fmt.Sprintf("Mozilla/5.0 (iPhone; CPU iPhone OS 18_%[1]d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.%[1]d Mobile/15E148 Safari/604.1", version)
}

// A client is whoever sends a request.
type client struct {
	addr   netip.Addr
	agent  string
	traits click.Traits
}

// A mailing is a send, and the requests for its links.
type mailing struct {
	*rand.Rand
	group  link.Group
	send   campaign.Send
	first  int64
	clicks []click.Click
	// row is the recipient whose requests are being made up, and at is the time of the next.
	row int
	at  time.Time
}

func sendOf(optOut, trap string, names ...string) campaign.Send {
	send := campaign.Send{OptOut: optOut, Trap: trap}
	for _, name := range names {
		send.Links = append(send.Links, campaign.NamedLink{Name: name})
	}
	return send
}

func newMailing(site *clicktest.Site, seed uint64, send campaign.Send, rows int) *mailing {
	group := site.Group(site.Workspace())
	return &mailing{Rand: rand.New(rand.NewPCG(seed, 18)), group: group, send: send, first: site.Send(group, send, rows), at: sentAt}
}

func (m *mailing) linkID(row, i int) int64 { return m.first + int64(row*m.send.PerRow()+i) }

func (m *mailing) addressIn(network string) netip.Addr {
	prefix := netip.MustParsePrefix(network)
	bytes, host := prefix.Addr().As4(), m.Uint32()>>prefix.Bits()
	for i := range bytes {
		bytes[3-i] |= byte(host >> (8 * i))
	}
	return netip.AddrFrom4(bytes)
}

// site returns one of a few addresses of a network, as an office or a gateway has.
func (m *mailing) site(network string) netip.Addr {
	addr := netip.MustParsePrefix(network).Addr().Next()
	if m.IntN(2) == 0 {
		return addr.Next()
	}
	return addr
}

func (m *mailing) any(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m *mailing) current() string { return windowsChrome(140 + m.IntN(4)) }

func (m *mailing) person(network string) client {
	return client{m.addressIn(network), m.any(m.current(), iPhone(m.IntN(4))), browserTraits}
}

// pause lets between from and to milliseconds pass.
func (m *mailing) pause(from, to int) {
	m.at = m.at.Add(time.Duration(from+m.IntN(to-from+1)) * time.Millisecond)
}

func (m *mailing) get(c client, i int) *click.Click {
	m.clicks = append(m.clicks, click.Click{
		At: m.at.UnixMilli(), GroupID: m.group.ID, LinkID: m.linkID(m.row, i), Outcome: click.Redirected,
		IP: c.addr, UserAgent: []byte(c.agent), Traits: c.traits | click.TraitsOf(c.addr),
	})
	return &m.clicks[len(m.clicks)-1]
}

// sweep opens every link within two seconds.
func (m *mailing) sweep(next func() client) {
	for _, i := range m.Perm(m.send.PerRow()) {
		m.get(next(), i)
		m.pause(5, 2000/m.send.PerRow())
	}
}

func (m *mailing) sweepAs(c client) { m.sweep(func() client { return c }) }

// A behaviour makes up the requests of one recipient, or of their gateway.
type behaviour struct {
	name string
	// fits says whether a send is one on which it can be told apart; nil means any.
	fits func(campaign.Send) bool
	act  func(*mailing)
}

func hasSeveral(s campaign.Send) bool { return s.PerRow() > 1 }

var scanners = []behaviour{
	{"burst from a cloud", hasSeveral, func(m *mailing) {
		m.sweepAs(client{m.addressIn(m.any(amazonNet, tencentNet, proofpointNet)), m.current(), browserTraits})
	}},
	{"burst from an office appliance", hasSeveral, func(m *mailing) { m.sweepAs(client{m.site("73.9.9.0/24"), windowsChrome(141), browserTraits}) }},
	{"burst, each link from another address", hasSeveral, func(m *mailing) {
		m.sweep(func() client { return m.person(m.any(homeNet, amazonNet)) })
	}},
	{"trap, then a link", func(s campaign.Send) bool { return s.Trap != "" }, func(m *mailing) {
		c, order := m.person(homeNet), []int{0, m.send.PerRow() - 1}
		m.Shuffle(2, func(i, j int) { order[i], order[j] = order[j], order[i] })
		m.get(c, order[0])
		m.pause(100, 9000)
		m.get(c, order[1])
	}},
	{"HEAD, then GET", nil, func(m *mailing) {
		m.get(client{m.addressIn(microsoftNet), "", bareTraits}, 0).Head = true
		m.pause(1000, 9000)
		m.get(client{m.addressIn(m.any(amazonNet, oceanNet, homeNet)), m.current(), browserTraits}, 0)
	}},
	{"stale browser in a cloud", nil, func(m *mailing) {
		m.get(client{m.addressIn(m.any(microsoftNet, amazonNet, barracudaNet)), m.any(oldExplorer, windowsChrome(75+m.IntN(25))), browserTraits}, 0)
	}},
	{"missing headers in a cloud", nil, func(m *mailing) {
		m.get(client{m.addressIn(m.any(tencentNet, mimecastNet)), m.current(), bareTraits | click.HasLanguage*click.Traits(m.IntN(2))}, 0)
	}},
	{"appliance with missing headers", nil, func(m *mailing) { m.get(client{m.site("73.8.8.0/24"), windowsChrome(141), bareTraits}, 0) }},
	{"one cloud address with a perfect browser", nil, func(m *mailing) {
		m.get(client{netip.MustParseAddr("54.160.0.1"), windowsChrome(142), browserTraits}, 0)
	}},
	{"mail filter with a perfect browser", nil, func(m *mailing) { m.get(client{m.addressIn(microsoftNet), windowsChrome(142), browserTraits}, 0) }},
	{"mail filters that change their browser", nil, func(m *mailing) {
		m.get(client{m.addressIn(m.any(microsoftNet, barracudaNet)), windowsChrome(110 + m.IntN(34)), browserTraits}, 0)
	}},
	{"burst from the sender's own network", func(s campaign.Send) bool { return s.PerRow() > 3 }, func(m *mailing) {
		for i := range m.send.PerRow() {
			if m.pause(5, 400); !m.send.IsTrap(i) {
				m.get(client{m.site(privateNet), windowsChrome(141), bareTraits}, i)
			}
		}
	}},
	{"HEAD, then GET, from the sender's own network", nil, func(m *mailing) {
		m.get(client{m.site(privateNet), "", bareTraits}, 0).Head = true
		m.pause(1000, 9000)
		m.get(client{m.site(privateNet), windowsChrome(141), bareTraits}, 0)
	}},
}

var people = []behaviour{
	{"at home", nil, func(m *mailing) { m.get(m.person(homeNet), 0) }},
	{"identical iPhones on one carrier address", nil, func(m *mailing) { m.get(client{m.site(carrierNet), iPhone(1), browserTraits}, 0) }},
	{"colleagues beside an appliance", nil, func(m *mailing) { m.get(client{m.site("73.9.9.0/24"), windowsChrome(141), browserTraits}, 0) }},
	{"colleagues with an old managed browser", nil, func(m *mailing) { m.get(client{m.site("73.7.7.0/24"), windowsChrome(95), browserTraits}, 0) }},
	{"Private Relay", nil, func(m *mailing) { m.get(client{m.site(relayNet), iPhone(2), browserTraits}, 0) }},
	{"VPN", nil, func(m *mailing) {
		c := m.person(amazonNet)
		if m.IntN(2) == 0 {
			c.addr = m.site(oceanNet)
		}
		m.get(c, 0)
	}},
	{"remote browser", nil, func(m *mailing) {
		m.get(client{m.site(m.any(proofpointNet, mimecastNet)), windowsChrome(140), browserTraits}, 0)
	}},
	{"double tap", nil, func(m *mailing) {
		c := m.person(m.any(carrierNet, oceanNet))
		m.get(c, 0)
		m.pause(50, 600)
		m.get(c, 0)
	}},
	{"reader of every visible link", hasSeveral, func(m *mailing) {
		c := m.person(homeNet)
		for i := range m.send.PerRow() {
			if m.pause(3000, 20_000); !m.send.IsTrap(i) {
				m.get(c, i)
			}
		}
	}},
	{"two tabs at once", func(s campaign.Send) bool { return s.PerRow() > 3 }, func(m *mailing) {
		c := m.person(homeNet)
		m.get(c, 0)
		m.pause(400, 1500)
		m.get(c, 1)
	}},
	{"just after a chat app's previews", nil, func(m *mailing) {
		m.sweepAs(client{m.addressIn(amazonNet), "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)", bareTraits})
		m.pause(500, 5000)
		m.get(m.person(homeNet), 0)
	}},
	{"behind a proxy that strips headers", nil, func(m *mailing) {
		c := client{m.addressIn(homeNet), m.current(), bareTraits}
		if m.row%2 == 0 {
			c.addr, c.agent = netip.MustParseAddr("117.136.0.9"), iPhone(1)
		}
		m.get(c, 0)
	}},
	{"colleagues whose proxy drops their language", nil, func(m *mailing) {
		m.get(client{m.site("73.6.6.0/24"), windowsChrome(141), browserTraits &^ click.HasLanguage}, 0)
	}},
	{"API caller on a private network", nil, func(m *mailing) {
		c := client{m.site(privateNet), windowsChrome(141), bareTraits}
		if m.get(c, 0); hasSeveral(m.send) {
			m.get(c, 1)
		}
	}},
}

func (m *mailing) draw(all []behaviour) behaviour {
	for {
		if b := all[m.IntN(len(all))]; b.fits == nil || b.fits(m.send) {
			return b
		}
	}
}

// A truth is who opened a recipient's links. Either name may be empty.
type truth struct{ scanner, person string }

// simulate delivers a message every 300 ms. Two in three are scanned, between a second
// and five minutes later, and half are then opened by their recipient.
func (m *mailing) simulate(rows int) []truth {
	truths := make([]truth, rows)
	for m.row = range rows {
		m.at = sentAt.Add(time.Duration(m.row) * 300 * time.Millisecond)
		if m.IntN(3) > 0 {
			b := m.draw(scanners)
			m.pause(1000, 300_000)
			b.act(m)
			truths[m.row].scanner = b.name
		}
		if m.IntN(2) == 0 {
			b := m.draw(people)
			m.pause(45_000, 120_000)
			b.act(m)
			truths[m.row].person = b.name
		}
	}
	return truths
}

// deliver has two nodes ship the clicks, a minute of them at a time, with verdicts in
// between. So evidence often comes after what it bears on, and some of it twice.
func (m *mailing) deliver(site *clicktest.Site, tb testing.TB, w *Writer) {
	slices.SortStableFunc(m.clicks, func(x, y click.Click) int { return cmp.Compare(x.At, y.At) })
	nodes := [2]click.Batch{{Segment: [16]byte{byte(m.Uint32()), 1}}, {Segment: [16]byte{byte(m.Uint32()), 2}}}
	for len(m.clicks) > 0 {
		for end := m.clicks[0].At + 60_000; len(m.clicks) > 0 && m.clicks[0].At < end; m.clicks = m.clicks[1:] {
			node := &nodes[m.IntN(2)]
			node.Clicks = append(node.Clicks, m.clicks[0])
		}
		for i := range nodes {
			for range 1 + m.IntN(2) {
				site.Must(w.Write(tb.Context(), nodes[i:i+1]))
				site.Must(w.Judge(tb.Context(), time.Now().Add(time.Minute)))
			}
			nodes[i].First, nodes[i].Clicks = nodes[i].First+uint64(len(nodes[i].Clicks)), nil
		}
	}
}

func TestAMailFilterIsFoundOnLinksThatNoCampaignMade(t *testing.T) {
	t.Parallel()
	site := clicktest.New(t, storetest.Open(t, storetest.SQLite(t)))
	m, w := newMailing(site, 1, campaign.Send{}, 12), newWriter(site, Config{})
	_, err := site.Store.Shard(m.group.Shard).Exec(t.Context(), "UPDATE $.link_counts SET job_id = 0, job_row = 0")
	site.Must(err)
	for m.row = range 12 {
		m.get(client{m.addressIn(microsoftNet), m.current(), browserTraits}, 0)
		m.pause(100, 900)
		m.get(client{netip.MustParseAddr("54.160.0.1"), windowsChrome(141), browserTraits}, 0) // the sender tries them all
	}
	m.deliver(site, t, w)
	log := site.Log(m.group)
	if len(log) != 24 {
		t.Errorf("the log has %d requests", len(log))
	}
	for _, r := range log {
		if r.IsClick() == netip.MustParsePrefix(microsoftNet).Contains(r.IP) {
			t.Errorf("wrong verdict on %+v", r)
		}
	}
	checkAgreement(t, site, m.group)
}

// TestSimulatedSendsCountPeopleAndNotScanners takes HOPLINE_SIMULATED_ROWS recipients for
// each kind of send, and HOPLINE_SIMULATED_SEED.
func TestSimulatedSendsCountPeopleAndNotScanners(t *testing.T) {
	rows, seed := clicktest.Size(t, "HOPLINE_SIMULATED_ROWS", 600), uint64(clicktest.Size(t, "HOPLINE_SIMULATED_SEED", 1))
	for name, send := range map[string]campaign.Send{
		"one link":   {},
		"two links":  sendOf("stop", "", "offer", "stop"),
		"newsletter": sendOf("stop", "hidden", "offer", "news", "shop", "stop", "hidden"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			engine := storetest.SQLite
			if send.OptOut != "" && send.Trap == "" {
				engine = storetest.MySQL
			}
			site := clicktest.New(t, storetest.Open(t, engine(t)))
			m := newMailing(site, seed, send, rows)
			truths := m.simulate(rows)
			requests := len(m.clicks)
			m.deliver(site, t, newWriter(site, Config{}))
			log := site.Log(m.group)
			if len(log) != requests {
				t.Errorf("the log has %d of %d requests", len(log), requests)
			}
			checkAgreement(t, site, m.group)

			clicked := map[int]bool{}
			for _, r := range log {
				row := int(r.LinkID-m.first) / send.PerRow()
				clicked[row] = clicked[row] || r.IsClick()
			}
			var scanned, missed, came, lost int
			mistakes := map[truth]int{}
			for row, truth := range truths {
				wrong := 0
				if clicked[row] != (truth.person != "") {
					mistakes[truth], wrong = mistakes[truth]+1, 1
				}
				if truth.person != "" {
					came, lost = came+1, lost+wrong
				} else if truth.scanner != "" {
					scanned, missed = scanned+1, missed+wrong
				}
			}
			t.Logf("model-labelled: %d of %d whom only a scanner opened count as clicked; %d of %d who clicked are lost; %v", missed, scanned, lost, came, mistakes)
			if 100*missed > 2*scanned || 1000*lost > 2*came {
				t.Error("that is more than 2% or 0.2%")
			}
		})
	}
}
