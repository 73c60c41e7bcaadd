package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestShortenRedirectAndCount(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		link := api.CreateLink(rig.JSON{"url": "https://example.com/first"})
		if len(link.Code) != 7 || link.ShortURL != in.BaseURL+"/"+link.Code {
			t.Errorf("got the code %q at %q; want 7 characters after %s/", link.Code, link.ShortURL, in.BaseURL)
		}
		answer := in.Open(t, link.Code).WantRedirect(link.URL)
		if got := answer.Header.Get("Cache-Control"); got != "no-store" {
			t.Errorf("Cache-Control is %q; want no-store", got)
		}
		in.Node(1).Open(t, link.Code, rig.Host("unknown.test")).WantRedirect(link.URL)
		api.WaitClicks(link.Code, 2, 0)
	})
}

func TestRefusalsArePagesThatNobodyCaches(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		disabled := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/", "disabled": true})
		for path, status := range map[string]int{
			disabled.Code:             http.StatusGone,
			rig.Unique("absent"):      http.StatusNotFound,
			"%3Cb%3Eloud%3C%2Fb%3E":   http.StatusNotFound,
			"%00%FF":                  http.StatusNotFound,
			"two/levels":              http.StatusNotFound,
			strings.Repeat("x", 2000): http.StatusNotFound,
		} {
			page := in.Open(t, path).Want(status)
			if !strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") || page.Header.Get("Cache-Control") != "no-store" {
				t.Errorf("%v with the headers %v; want HTML and no-store", page, page.Header)
			}
			if strings.Contains(string(page.Body), "<b>loud") {
				t.Errorf("%v, which repeats the request as markup", page)
			}
		}
	})
}

func TestHeadAnswersLikeGetAndCountsNoPerson(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/head"})
		in.Open(t, link.Code, rig.Method(http.MethodHead)).WantRedirect(link.URL)
		in.Open(t, rig.Unique("absent"), rig.Method(http.MethodHead)).Want(http.StatusNotFound)
		wantFinalClicks(t, in, link.Code, 0, 1)
	})
}

// wantNeutralPage checks that a request learns nothing of where a limited link leads.
func wantNeutralPage(t *testing.T, node *rig.Process, link rig.Link, tweaks ...rig.Tweak) {
	t.Helper()
	page := node.Open(t, link.Code, tweaks...).Want(http.StatusOK)
	if strings.Contains(fmt.Sprint(page.Header, string(page.Body)), "example.com") {
		t.Fatalf("%v, which gives the destination away", page)
	}
}

func TestPreviewsSpendNoUse(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/once", "max_clicks": 1})
		wantNeutralPage(t, in.Node(0), link, rig.Method(http.MethodHead))
		wantNeutralPage(t, in.Node(0), link, rig.UserAgent(rig.Preview))
		wantNeutralPage(t, in.Node(1), link, rig.UserAgent("WhatsApp/2.23.20.0"))
		in.Node(0).Open(t, link.Code).WantRedirect(link.URL)
		in.Node(1).Open(t, link.Code).Want(http.StatusGone)
		in.Node(0).Open(t, link.Code).Want(http.StatusGone)
		wantFinalClicks(t, in, link.Code, 1, 3)
	})
}

func TestPrefetchCountsNoPersonAndSpendsNoUse(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		plain := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/plain"})
		limited := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/once", "max_clicks": 1})
		for i, prefetch := range []rig.Tweak{
			rig.Header("Sec-Purpose", "prefetch"), rig.Header("Sec-Purpose", "prefetch;prerender"),
			rig.Header("Purpose", "prefetch"), rig.Header("X-Purpose", "preview"),
		} {
			in.Node(i).Open(t, plain.Code, prefetch).WantRedirect(plain.URL)
			wantNeutralPage(t, in.Node(i), limited, prefetch)
		}
		in.Open(t, limited.Code).WantRedirect(limited.URL)
		wantFinalClicks(t, in, plain.Code, 0, 4)
		wantFinalClicks(t, in, limited.Code, 1, 4)
	})
}

func TestMaxClicksIsExactAcrossNodes(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		link := api.CreateLink(rig.JSON{"url": "https://example.com/ten", "max_clicks": 10})
		var mu sync.Mutex
		statuses := map[int]int{}
		rig.Concurrently(t, 200, 200, func(i int) error {
			answer, err := in.Node(i).TryOpen(link.Code)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				statuses[answer.Status]++
			}
			return err
		})
		if statuses[http.StatusFound] != 10 || statuses[http.StatusGone] != 190 {
			t.Fatalf("200 visitors got %v; want 10 redirects and 190 times 410", statuses)
		}
		wantFinalClicks(t, in, link.Code, 10, 0)

		api.Patch(rig.LinkPath(link.Code), rig.JSON{"max_clicks": 11}).Want(http.StatusOK)
		rig.Eventually(t, func() error { return in.Node(1).CheckRedirect(link.Code, link.URL) })
		in.Node(0).Open(t, link.Code).Want(http.StatusGone)
	})
}

func TestBusyLinkIsCountedExactly(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/busy"})
		// Headers need not be UTF-8, and one that is not must not hold up the others.
		odd := rig.Header("Referer", "https://example.org/\xff\xfe")
		rig.Concurrently(t, 5000, 32, func(i int) error {
			if i%1000 == 0 {
				return in.Node(i).CheckRedirect(link.Code, link.URL, odd)
			}
			return in.Node(i).CheckRedirect(link.Code, link.URL)
		})
		wantFinalClicks(t, in, link.Code, 5000, 0)
	})
}
