package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestListSearchesFiltersAndSorts(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		group, word := api.NewGroup(), rig.Unique("w")
		create := func(fields rig.JSON) string {
			fields["group"] = group
			return api.CreateLink(fields).Code
		}
		byURL := create(rig.JSON{"url": "https://example.com/sale?off=50%25&id=" + word, "tags": []string{"sms"}})
		byTitle := create(rig.JSON{"url": "https://example.com/a_b", "title": "春节 " + word, "tags": []string{"sms", "vip"}})
		byCode := create(rig.JSON{"url": "https://example.com/axb", "code": word + "-x", "disabled": true})
		expired := create(rig.JSON{"url": "https://example.com/old", "expires_at": "2001-01-01T00:00:00Z"})
		elsewhere := api.CreateLink(rig.JSON{"url": "https://example.com/" + word, "group": api.NewGroup()}).Code

		within := "group=" + group
		wantCodes(t, api, within+"&limit=3", expired, byCode, byTitle, byURL)
		wantCodes(t, api, within+"&q="+word, byCode, byTitle, byURL)
		wantCodes(t, api, "limit=1&q="+word, elsewhere, byCode, byTitle, byURL)
		wantCodes(t, api, within+"&q="+url.QueryEscape("春节"), byTitle)
		wantCodes(t, api, within+"&q="+url.QueryEscape("%"), byURL)
		wantCodes(t, api, within+"&q=a_b", byTitle)
		wantCodes(t, api, within+"&q="+url.QueryEscape(`' OR "\`))
		wantCodes(t, api, within+"&tag=sms", byTitle, byURL)
		wantCodes(t, api, within+"&tag=sms&q=SALE", byURL)
		wantCodes(t, api, within+"&state=disabled", byCode)
		wantCodes(t, api, within+"&state=expired", expired)

		for _, code := range []string{byURL, byTitle, byURL} {
			in.Open(t, code).Want(http.StatusFound)
		}
		in.WaitForClicks(t)
		wantCodes(t, api, within+"&sort=clicks&limit=1&state=active", byURL, byTitle)

		for _, bad := range []string{"sort=size", "state=asleep", "limit=0", "cursor=nonsense"} {
			api.Get("/api/v1/links?" + bad).WantProblem(http.StatusUnprocessableEntity)
		}
	})
}

func TestPagingWhileLinksAreAddedNeitherRepeatsNorSkips(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, tag := in.API(t), rig.Unique("paged")
		groups := []string{api.NewGroup(), api.NewGroup()}
		// The links of one batch share their creation time, so pages must end between equals.
		add := func(n int) (codes []string) {
			var batch []rig.JSON
			for i := range n {
				batch = append(batch, rig.JSON{"url": "https://example.com/", "group": groups[i%2], "tags": []string{tag}})
			}
			for _, result := range api.Batch(batch) {
				codes = append(codes, result.Link.Code)
			}
			return codes
		}
		add(60)
		for _, query := range []string{"group=" + groups[0], "group=" + groups[0] + "&sort=clicks", "tag=" + tag, "tag=" + tag + "&sort=clicks"} {
			older := rig.List[rig.Link](api, "/api/v1/links?limit=1000&"+query)
			seen := map[string]int{}
			for cursor, more := "", true; more; more = cursor != "" {
				var page rig.Page[rig.Link]
				api.Get(fmt.Sprintf("/api/v1/links?limit=7&%s&cursor=%s", query, url.QueryEscape(cursor))).Want(http.StatusOK).Decode(&page)
				for _, link := range page.Items {
					seen[link.Code]++
				}
				cursor = page.NextCursor
				add(4)
			}
			if len(older) < 30 || slices.ContainsFunc(older, func(link rig.Link) bool { return seen[link.Code] != 1 }) {
				t.Errorf("%s has %d links, and its pages held %v", query, len(older), seen)
			}
		}
	})
}

func TestTagsAreListedRenamedAndRemoved(t *testing.T) {
	type tag struct {
		Name  string
		Links int
	}
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		group, a, b := api.NewGroup(), rig.Unique("a/春 "), rig.Unique("b")
		both := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": group, "tags": []string{a, b}})
		api.CreateLink(rig.JSON{"url": "https://example.com/", "group": group, "tags": []string{a}})
		elsewhere := api.CreateLink(rig.JSON{"url": "https://example.com/", "group": api.NewGroup(), "tags": []string{a}})
		wantTags := func(want ...tag) {
			t.Helper()
			if got := rig.List[tag](api, "/api/v1/tags?limit=1&group="+group); !slices.Equal(got, want) {
				t.Fatalf("the tags are %v; want %v", got, want)
			}
		}
		wantTags(tag{a, 2}, tag{b, 1})

		api.Patch("/api/v1/tags?tag="+url.QueryEscape(a), rig.JSON{"name": b}).Want(http.StatusOK)
		wantTags(tag{b, 2})
		for _, code := range []string{both.Code, elsewhere.Code} {
			if got := api.Link(code).Tags; !slices.Equal(got, []string{b}) {
				t.Errorf("after the renaming %s has the tags %q; want only %q", code, got, b)
			}
		}

		api.Delete("/api/v1/tags?tag=" + b).Want(http.StatusOK)
		wantTags()
		in.Open(t, both.Code).WantRedirect(both.URL)
	})
}
