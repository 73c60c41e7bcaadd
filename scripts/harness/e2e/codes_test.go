package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestCodesDifferByCase(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		end := rig.Unique("")
		for _, code := range []string{"Xy7", "xy7"} {
			in.API(t).CreateLink(rig.JSON{"code": code + end, "url": "https://example.com/" + code})
		}
		awaitRedirect(t, in, "Xy7"+end, "https://example.com/Xy7")
		awaitRedirect(t, in, "xy7"+end, "https://example.com/xy7")
		in.Open(t, "XY7"+end).Want(http.StatusNotFound)
	})
}

func TestStrayPunctuationAfterACodeIsForgiven(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		promo := api.CreateLink(rig.JSON{"code": rig.Unique("promo"), "url": "https://example.com/promo"})
		for _, stray := range []string{"/", ".", ")", "%20", "%E3%80%82", ")."} {
			in.Open(t, promo.Code+stray).WantRedirect(promo.URL)
		}
		exact := api.CreateLink(rig.JSON{"code": promo.Code + ".", "url": "https://example.com/exact"})
		in.Open(t, promo.Code+".").WantRedirect(exact.URL)
		in.Open(t, promo.Code).WantRedirect(promo.URL)
		in.Open(t, promo.Code+"x").Want(http.StatusNotFound)
	})
}

func TestUnicodeCodeOpensWithEitherCaseOfEscapes(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		start := rig.Unique("")
		link := in.API(t).CreateLink(rig.JSON{"code": start + "春节", "url": "https://example.com/spring"})
		in.Open(t, start+"%E6%98%A5%E8%8A%82").WantRedirect(link.URL)
		in.Open(t, start+"%e6%98%a5%e8%8a%82").WantRedirect(link.URL)
		if got := in.API(t).Link(link.Code).Code; got != start+"春节" {
			t.Errorf("the code comes back as %q", got)
		}
	})
}

func TestUnusableCodeIsRefused(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		group := api.NewGroup()
		for code, reason := range map[string]string{
			"api": "reserved", "-": "reserved", "favicon.ico": "reserved", "robots.txt": "reserved", "..": "reserved",
			"a?b=1": "?", "a#b": "#", "a//b": "/", "a%20b": "%", "a b": "contain",
			strings.Repeat("x", 256): "limit",
		} {
			api.Post("/api/v1/links", rig.JSON{"code": code, "url": "https://example.com/", "group": group}).
				WantProblem(http.StatusUnprocessableEntity, "code", reason)
		}
		wantCodes(t, api, "group="+group)
	})
}

func TestCodeIsNeverTakenOver(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		owner := api.CreateLink(rig.JSON{"url": "https://example.com/owner"})
		other := api.CreateLink(rig.JSON{"url": "https://example.com/other"})
		tryToTake := func() {
			t.Helper()
			for _, group := range []string{owner.Group, api.NewGroup()} {
				api.Post("/api/v1/links", rig.JSON{"code": owner.Code, "url": other.URL, "group": group}).WantProblem(http.StatusConflict)
			}
		}

		tryToTake()
		api.Patch(rig.LinkPath(other.Code), rig.JSON{"code": owner.Code, "url": "https://example.com/changed"}).
			WantProblem(http.StatusUnprocessableEntity, "code")
		in.Open(t, owner.Code).WantRedirect(owner.URL)
		in.Open(t, other.Code).WantRedirect(other.URL)

		api.Delete(rig.LinkPath(owner.Code)).Want(http.StatusNoContent)
		tryToTake()
		awaitStatus(t, in, owner.Code, http.StatusGone)
	})
}

func TestSimultaneousCreatesGetTheirOwnCodes(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		for _, strategy := range []string{"snowflake", "random", "hash", "counter"} {
			// In 3,844 codes, a hundred links are likely to collide.
			group := in.API(t).Post("/api/v1/groups", rig.JSON{"name": rig.Unique(strategy), "code_strategy": strategy, "code_length": 2}).
				Want(http.StatusCreated).Text("id")
			codes := make([]string, 100)
			destination := func(i int) string { return fmt.Sprintf("https://example.com/%s/%d", group, i) }
			rig.Concurrently(t, len(codes), len(codes), func(i int) error {
				link, err := in.Consoles[i%len(in.Consoles)].API(t).TryCreateLink(rig.JSON{"url": destination(i), "group": group})
				codes[i] = link.Code
				return err
			})
			for i, code := range codes {
				in.Node(i).Open(t, code).WantRedirect(destination(i))
			}
		}
	})
}

func TestOneOfManyRivalsGetsACode(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		code := rig.Unique("sale")
		groups := []string{in.API(t).NewGroup(), in.API(t).NewGroup(), in.API(t).NewGroup()}
		var winner atomic.Pointer[string]
		rig.Concurrently(t, 60, 60, func(i int) error {
			destination := fmt.Sprint("https://example.com/", i)
			body := rig.JSON{"code": code, "url": destination, "group": groups[i%len(groups)]}
			answer, err := in.Consoles[i%len(in.Consoles)].API(t).Try(http.MethodPost, "/api/v1/links", body)
			if err != nil || answer.Status == http.StatusCreated && winner.CompareAndSwap(nil, &destination) {
				return err
			}
			return answer.Check(http.StatusConflict)
		})
		if winner.Load() == nil {
			t.Fatal("nobody got the code")
		}
		awaitRedirect(t, in, code, *winner.Load())
	})
}

func TestSameCodeOnTwoDomains(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		first, second := api.NewDomain(), api.NewDomain()
		on := func(domain, rest string) string {
			return "/api/v1/links/jobs" + rest + "?domain=" + url.QueryEscape(domain)
		}
		for _, domain := range []string{first, second} {
			api.CreateLink(rig.JSON{"code": "jobs", "domain": domain, "url": "https://example.com/" + domain})
		}
		in.Node(0).Open(t, "jobs", rig.Host(first)).WantRedirect("https://example.com/" + first)
		in.Node(1).Open(t, "jobs", rig.Host(strings.ToUpper(first)+".:8080")).WantRedirect("https://example.com/" + first)
		in.Node(1).Open(t, "jobs", rig.Host(second)).WantRedirect("https://example.com/" + second)
		in.Open(t, "jobs").Want(http.StatusNotFound)

		in.WaitForClicks(t)
		for domain, want := range map[string]float64{first: 2, second: 1} {
			for _, path := range []string{on(domain, ""), on(domain, "/stats")} {
				if got := api.Get(path).Want(http.StatusOK).JSON()["clicks"]; got != want {
					t.Errorf("%s has %v clicks; want %v", path, got, want)
				}
			}
		}

		api.Patch(on(first, ""), rig.JSON{"url": "https://example.com/edited"}).Want(http.StatusOK)
		awaitRedirect(t, in, "jobs", "https://example.com/edited", rig.Host(first))
		in.Open(t, "jobs", rig.Host(second)).WantRedirect("https://example.com/" + second)

		api.Delete(on(second, "")).Want(http.StatusNoContent)
		awaitStatus(t, in, "jobs", http.StatusGone, rig.Host(second))
		in.Open(t, "jobs", rig.Host(first)).WantRedirect("https://example.com/edited")
	})
}
