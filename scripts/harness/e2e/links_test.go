package e2e

import (
	"bytes"
	"maps"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestLinkRoutesNeedAKey(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/mine"})
		body := rig.JSON{"url": "https://example.com/theirs"}
		for _, key := range []string{"", rig.AdminKey + "x"} {
			stranger := in.API(t).As(key)
			stranger.Post("/api/v1/links", body).WantProblem(http.StatusUnauthorized)
			stranger.Get("/api/v1/links").WantProblem(http.StatusUnauthorized)
			stranger.Get(rig.LinkPath(link.Code)).WantProblem(http.StatusUnauthorized)
			stranger.Patch(rig.LinkPath(link.Code), body).WantProblem(http.StatusUnauthorized)
			stranger.Delete(rig.LinkPath(link.Code)).WantProblem(http.StatusUnauthorized)
		}
		in.Open(t, link.Code).WantRedirect(link.URL)
	})
}

func TestBadBodyGetsTheStatusOfItsFault(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		for _, body := range []string{``, `{"url": `, `url=https://example.com/`, `{"url": "https://example.com/"} x`} {
			api.Post("/api/v1/links", []byte(body)).WantProblem(http.StatusBadRequest)
		}
		api.Post("/api/v1/links", rig.JSON{}).WantProblem(http.StatusUnprocessableEntity, "url")
		api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "expires": "soon"}).
			WantProblem(http.StatusUnprocessableEntity, "expires")
		api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "title": strings.Repeat("x", 5<<20)}).
			WantProblem(http.StatusRequestEntityTooLarge)
		api.Get(rig.LinkPath(rig.Unique("absent"))).WantProblem(http.StatusNotFound)
	})
}

func TestPatchKeepsAbsentFieldsAndClearsNullOnes(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		options := rig.JSON{
			"title": "Spring <sale>", "tags": []any{"sms", "春节"}, "forward_query": true, "redirect_status": 307.0,
			"starts_at": "2020-01-01T00:00:00Z", "expires_at": "2200-01-01T00:00:00Z",
			"fallback_url": "https://example.com/over", "max_clicks": 5.0,
			"rules":    []any{rig.JSON{"id": 1.0, "when": rig.JSON{"os": []any{"ios"}}, "url": "https://example.com/ios"}},
			"variants": []any{rig.JSON{"id": 1.0, "url": "https://example.com/a", "weight": 1.0}},
		}
		fields := maps.Clone(options)
		fields["url"] = "https://example.com/old"
		path := rig.LinkPath(api.CreateLink(fields).Code)
		bare := api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/"}).Want(http.StatusCreated).JSON()

		api.Patch(path, rig.JSON{"url": "https://example.com/new"}).Want(http.StatusOK)
		kept := api.Get(path).Want(http.StatusOK).JSON()
		for field, want := range options {
			if !reflect.DeepEqual(kept[field], want) {
				t.Errorf("after a change of url, %s is %v; want %v", field, kept[field], want)
			}
			if got := api.Patch(path, rig.JSON{field: nil}).Want(http.StatusOK).JSON()[field]; !reflect.DeepEqual(got, bare[field]) {
				t.Errorf("after null, %s is %v; want %v", field, got, bare[field])
			}
		}
		api.Patch(path, rig.JSON{"url": nil}).WantProblem(http.StatusUnprocessableEntity, "url")
		api.Patch(path, rig.JSON{"group": api.NewGroup()}).WantProblem(http.StatusUnprocessableEntity, "group")
		api.Patch(path, rig.JSON{"domain": api.NewDomain()}).WantProblem(http.StatusUnprocessableEntity, "domain")
	})
}

func TestBatchAnswersEachLinkInOrder(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, code := in.API(t), rig.Unique("batch")
		results := api.Batch([]rig.JSON{
			{"url": "https://example.com/0", "code": code},
			{"url": "not a URL"},
			{"url": "https://example.com/2", "code": code},
			{"url": "https://example.com/3", "group": api.NewGroup()},
		})
		for i, wantLink := range []bool{true, false, false, true} {
			if (results[i].Link != nil) != wantLink || (results[i].Error == nil) != wantLink {
				t.Fatalf("result %d has the link %v and the error %v", i, results[i].Link, results[i].Error)
			}
		}
		in.Open(t, code).WantRedirect("https://example.com/0")
		in.Open(t, results[3].Link.Code).WantRedirect("https://example.com/3")

		group := api.NewGroup()
		tooMany := slices.Repeat([]rig.JSON{{"url": "https://example.com/", "group": group}}, 10_001)
		refusal := api.Post("/api/v1/links/batch", rig.JSON{"links": tooMany})
		if refusal.Status != http.StatusRequestEntityTooLarge {
			refusal.WantProblem(http.StatusUnprocessableEntity)
		}
		wantCodes(t, api, "group="+group)
	})
}

func TestReuseReturnsOnlyAnEqualLiveLink(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		base := rig.JSON{"url": "https://example.com/a", "group": api.NewGroup(), "reuse": true}
		create := func(changes rig.JSON, status int) string {
			t.Helper()
			body := maps.Clone(base)
			maps.Copy(body, changes)
			return api.Post("/api/v1/links", body).Want(status).Text("code")
		}
		create(rig.JSON{"reuse": false}, http.StatusCreated)
		first := create(nil, http.StatusCreated)
		if again := create(nil, http.StatusOK); again != first {
			t.Errorf("reuse gave %s; want %s", again, first)
		}
		for _, different := range []rig.JSON{
			{"url": "https://example.com/A"}, {"forward_query": true}, {"group": api.NewGroup()}, {"domain": api.NewDomain()},
		} {
			create(different, http.StatusCreated)
		}

		api.Patch(rig.LinkPath(first), rig.JSON{"url": "https://example.com/b"}).Want(http.StatusOK)
		second := create(nil, http.StatusCreated)
		api.Delete(rig.LinkPath(second)).Want(http.StatusNoContent)
		create(nil, http.StatusCreated)
	})
}

// wantOneLink sends the same request many times at once, and returns the one link that all got.
func wantOneLink(t *testing.T, in *rig.Installation, body rig.JSON, tweaks ...rig.Tweak) rig.Link {
	t.Helper()
	rig.Concurrently(t, 20, 20, func(i int) error {
		answer, err := in.Consoles[i%len(in.Consoles)].API(t).Try(http.MethodPost, "/api/v1/links", body, tweaks...)
		if err != nil || answer.Status == http.StatusOK {
			return err
		}
		return answer.Check(http.StatusCreated)
	})
	links := rig.List[rig.Link](in.API(t), "/api/v1/links?group="+body["group"].(string))
	if len(links) != 1 {
		t.Fatalf("twenty equal requests made %d links", len(links))
	}
	return links[0]
}

func TestSimultaneousReuseMakesOneLink(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		wantOneLink(t, in, rig.JSON{"url": "https://example.com/", "group": in.API(t).NewGroup(), "reuse": true})
	})
}

func TestIdempotencyKeyRepeatsTheFirstAnswer(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		body := rig.JSON{"url": "https://example.com/order", "group": api.NewGroup()}
		key := rig.Header("Idempotency-Key", rig.Unique("order-"))
		link := wantOneLink(t, in, body, key)

		api.Patch(rig.LinkPath(link.Code), rig.JSON{"url": "https://example.com/later"}).Want(http.StatusOK)
		repeat := api.Post("/api/v1/links", body, key).Want(http.StatusCreated)
		if repeat.Text("code") != link.Code || repeat.Text("url") != link.URL {
			t.Errorf("%v; want the first answer, %+v", repeat, link)
		}
		api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/other", "group": api.NewGroup()}, key).
			WantProblem(http.StatusUnprocessableEntity, "idempotency")

		batch := rig.JSON{"links": []rig.JSON{body, {"url": "bad"}, {"url": "https://example.com/", "code": rig.Unique("own")}}}
		key = rig.Header("Idempotency-Key", rig.Unique("batch-"))
		first := api.Post("/api/v1/links/batch", batch, key).Want(http.StatusOK)
		if second := api.Post("/api/v1/links/batch", batch, key); !reflect.DeepEqual(second.JSON(), first.JSON()) {
			t.Errorf("a batch was answered with\n%s\nand its repeat with\n%s", first.Body, second.Body)
		}
	})
}

func TestShortenRouteGivesAURLOneLink(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		long := rig.Unique("https://example.com/")
		shorten := func() string {
			return in.API(t).Post("/api/shorten", rig.JSON{"long_url": long}).Want(http.StatusOK).Text("short_url")
		}
		short := shorten()
		if again := shorten(); again != short {
			t.Errorf("the same URL got %s and %s", short, again)
		}
		in.Open(t, strings.TrimPrefix(short, in.BaseURL+"/")).WantRedirect(long)
	})
}

func TestCreationTimeIsRFC3339(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		before := time.Now().Truncate(time.Second)
		text := in.API(t).Post("/api/v1/links", rig.JSON{"url": "https://example.com/"}).Want(http.StatusCreated).Text("created_at")
		if at, err := time.Parse(time.RFC3339, text); err != nil || at.Before(before) || at.After(time.Now()) {
			t.Errorf("created_at is %s; want the time of the request", text)
		}
	})
}

func TestOpenAPIDescriptionIsServed(t *testing.T) {
	want, err := os.ReadFile(rig.Path("idl/openapi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		if got := in.API(t).As("").Unchecked().Get("/api/v1/openapi.yaml").Want(http.StatusOK); !bytes.Equal(got.Body, want) {
			t.Error("the served description differs from idl/openapi.yaml")
		}
	})
}
