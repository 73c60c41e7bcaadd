package e2e

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestVisitorsUnderRateLimits(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		t.Run("a crowd with the right password", func(t *testing.T) { crowdWithPassword(t, in) })
		t.Run("a double tap", func(t *testing.T) { doubleTap(t, in) })
		t.Run("the referrer of a password link", func(t *testing.T) { referrerThroughPassword(t, in) })
		t.Run("a truncated link behind a carrier", func(t *testing.T) { truncatedBehindCarrier(t, in) })
		t.Run("a guesser", func(t *testing.T) { guesser(t, in) })
	}, rig.Flags("--rate-limits", "on", "--trusted-proxies", "127.0.0.0/8", "--redis-timeout", "2s"))
}

// hiddenFields returns what a browser would send of a page's form, with the password if there is one.
func hiddenFields(page *rig.Response, password string) url.Values {
	form := url.Values{}
	for _, input := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(string(page.Body), -1) {
		form.Set(input[1], input[2])
	}
	if password != "" {
		form.Set("password", password)
	}
	return form
}

func checkSubmit(node *rig.Process, link rig.Link, form url.Values, from string) error {
	answer, err := rig.TrySend(http.MethodPost, node.URL()+"/"+link.Code, []byte(form.Encode()), rig.AsBrowser, rig.From(from))
	if err == nil && answer.Location() != link.URL {
		return fmt.Errorf("%v; want %s", answer, link.URL)
	}
	return err
}

func crowdWithPassword(t *testing.T, in *rig.Installation) {
	link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/crowd", "password": "sesame"})
	form := url.Values{"password": {"sesame"}}
	rig.Concurrently(t, 60, 60, func(i int) error { return checkSubmit(in.Node(i), link, form, "192.0.2.1") })
	rig.Concurrently(t, 1000, 200, func(i int) error { return checkSubmit(in.Node(i), link, form, fmt.Sprintf("10.1.%d.%d", i/250, i%250)) })
	in.Node(0).Submit(t, link.Code, url.Values{"password": {"Sesame"}}, rig.From("192.0.2.1")).Want(http.StatusForbidden)
	other := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/other", "password": "another"})
	in.Node(0).Submit(t, other.Code, form, rig.From("192.0.2.1")).Want(http.StatusForbidden)
	wantFinalClicks(t, in, link.Code, 1060, 0)
}

func doubleTap(t *testing.T, in *rig.Installation) {
	for _, limit := range []rig.JSON{{"max_clicks": 1}, {}} {
		limit["url"], limit["password"] = "https://example.com/once", "sesame"
		link := in.API(t).CreateLink(limit)
		form := hiddenFields(in.Open(t, link.Code), "sesame")
		rig.Concurrently(t, 4, 4, func(i int) error { return checkSubmit(in.Node(i), link, form, "192.0.2.2") })
		if err := checkSubmit(in.Node(0), link, form, "192.0.2.2"); err != nil {
			t.Error(err)
		}
		wantFinalClicks(t, in, link.Code, 1, 0)
		if limit["max_clicks"] != nil {
			in.Node(0).Submit(t, link.Code, form, rig.From("192.0.2.3")).Want(http.StatusGone)
		}
	}
}

func referrerThroughPassword(t *testing.T, in *rig.Installation) {
	const mail = `https://mail.example/?a="><b>&c`
	api := in.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/referred", "password": "sesame"})
	own := rig.Header("Referer", in.Node(0).URL()+"/"+link.Code)
	asked := in.Open(t, link.Code, rig.Header("Referer", mail))
	wrong := in.Node(0).Submit(t, link.Code, hiddenFields(asked, "guess"), own).Want(http.StatusForbidden)
	in.Node(0).Submit(t, link.Code, hiddenFields(wrong, "sesame"), own).Want(http.StatusSeeOther)
	in.Node(0).Submit(t, link.Code, url.Values{"password": {"sesame"}}, own).Want(http.StatusSeeOther)
	in.WaitForClicks(t)
	var referrers []string
	for _, row := range rig.List[struct{ Referrer, Outcome string }](api, rig.LinkPath(link.Code)+"/clicks") {
		if row.Outcome == "redirected" {
			referrers = append(referrers, row.Referrer)
		}
	}
	if slices.Sort(referrers); !slices.Equal(referrers, []string{"", mail}) || strings.Contains(string(asked.Body), "<b>") {
		t.Errorf("the referrers are %q, through %s", referrers, asked.Body)
	}
}

func truncatedBehindCarrier(t *testing.T, in *rig.Installation) {
	carrier, api := rig.From("192.0.2.4"), in.API(t)
	rig.Concurrently(t, 400, 50, func(i int) error {
		answer, err := in.Node(0).TryOpen([]string{"apple-touch-icon-120x120.png", "favicon-32x32.png"}[i%2], carrier)
		if err != nil {
			return err
		}
		return answer.Check(http.StatusNotFound)
	})
	in.Open(t, "cut", carrier).Want(http.StatusNotFound)
	host := api.NewDomain()
	api.Patch("/api/v1/domains/"+host, rig.JSON{"not_found_url": "https://example.com/lost"}).Want(http.StatusOK)
	rig.Eventually(t, func() error { return in.Node(0).CheckRedirect("cut", "https://example.com/lost", rig.Host(host)) })
	rig.Concurrently(t, 200, 20, func(int) error {
		return in.Node(0).CheckRedirect("cut", "https://example.com/lost", rig.Host(host), carrier)
	})
	rig.Eventually(t, func() error {
		answer := in.Open(t, "cut", carrier)
		if !strings.Contains(string(answer.Body), "Link not found") {
			t.Fatal(answer)
		}
		return answer.Check(http.StatusTooManyRequests)
	})
}

// solved returns the form of a page that asks for a proof of work, as its script would send it.
func solved(t *testing.T, page *rig.Response) url.Values {
	form := hiddenFields(page.Want(http.StatusTooManyRequests), "")
	puzzle, err := hex.DecodeString(form.Get("puzzle"))
	zeros, _ := strconv.Atoi(form.Get("bits"))
	if err != nil || zeros < 16 {
		t.Fatalf("%v; want a puzzle", page)
	}
	for number := uint32(0); ; number++ {
		if sum := sha256.Sum256(binary.BigEndian.AppendUint32(puzzle, number)); bits.LeadingZeros32(binary.BigEndian.Uint32(sum[:])) >= zeros {
			form.Set("proof", form.Get("proof")+fmt.Sprint(number))
			return form
		}
	}
}

func guesser(t *testing.T, in *rig.Installation) {
	api, from := in.API(t), rig.From("2001:db8:7:ffff::1")
	link := api.CreateLink(rig.JSON{"url": "https://example.com/personal"})
	locked := api.CreateLink(rig.JSON{"url": "https://example.com/locked", "password": "sesame"})
	guess := func(n int) {
		rig.Concurrently(t, n, 100, func(i int) error {
			_, err := in.Node(i).TryOpen(rig.Unique("no"), rig.From(fmt.Sprintf("2001:db8:7:%x::1", i)))
			return err
		})
	}
	guess(1500)
	in.Open(t, link.Code, from).WantRedirect(link.URL)
	guess(800)

	blank := func(page *rig.Response) string {
		return fmt.Sprint(page.Status, page.Location(), regexp.MustCompile(`value="[^"]*"`).ReplaceAllString(string(page.Body), ""))
	}
	for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost} {
		for _, node := range in.Redirects {
			known, unknown := node.Open(t, link.Code, from, rig.Method(method)), node.Open(t, "nothing", from, rig.Method(method))
			if known.Status != http.StatusTooManyRequests || blank(known) != blank(unknown) {
				t.Fatalf("%s tells %v from %v", method, known, unknown)
			}
		}
	}
	in.Open(t, link.Code, rig.From("2001:db8:8::1")).WantRedirect(link.URL)

	proof := solved(t, in.Open(t, link.Code, from))
	if answer := in.Node(1).Submit(t, link.Code, proof, from).Want(http.StatusSeeOther); answer.Location() != link.URL {
		t.Error(answer)
	}
	missing := in.Node(1).Submit(t, "nothing", solved(t, in.Open(t, "nothing", from)), from)
	if !strings.Contains(string(missing.Body), "Link not found") {
		t.Error(missing)
	}
	asked := in.Node(0).Submit(t, locked.Code, solved(t, in.Node(0).Submit(t, locked.Code, proof, from)), from).Want(http.StatusOK)
	in.Node(1).Submit(t, locked.Code, hiddenFields(asked, "sesame"), from).Want(http.StatusSeeOther)
	wantFinalClicks(t, in, link.Code, 3, 0)
}

func TestTheServingPortSuitsALoadBalancer(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Flags("--idle-timeout", "620s", "--drain-delay", "2s"))
	node := in.Node(0)
	for range 20 {
		in.Open(t, "-/healthz", rig.From("203.0.113.9")).Want(http.StatusOK)
	}
	if node.Metric(t, "hopline_http_untrusted_proxy") != 1 || !strings.Contains(node.Log(), "--trusted-proxies") {
		t.Error("nothing says that the proxy is not trusted")
	}
	in.Open(t, "-/readyz").Want(http.StatusOK)
	failing := make(chan error)
	go func() {
		for {
			if answer, err := node.TryOpen("-/readyz"); err != nil || answer.Status == http.StatusServiceUnavailable {
				failing <- err
				return
			}
		}
	}()
	node.Stop(t)
	if err := <-failing; err != nil {
		t.Errorf("the port closed before it failed its check: %v", err)
	}
}
