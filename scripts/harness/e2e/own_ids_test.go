package e2e

import (
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestALinkIsFoundByItsExternalID(t *testing.T) {
	t.Parallel()
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, id := in.API(t), rig.Unique("order")
		const metadata = `{"z":12345678901234567890,"a":"<&>"}`
		made := api.Post("/api/v1/links", []byte(`{"url": "https://example.com/", "external_id": "`+id+`", "metadata": `+metadata+`}`)).Want(201)
		found := api.Get("/api/v1/links?external_id=" + id).Want(200)
		if text := string(found.Body); strings.Count(text, made.Text("short_url")) != 1 || !strings.Contains(text, metadata) {
			t.Errorf("found %s", text)
		}
		if links := rig.List[rig.Link](api, "/api/v1/links?q="+id); len(links) != 1 {
			t.Errorf("the search found %v", links)
		}
		api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "external_id": id, "group": api.NewGroup()}).WantProblem(409, id)
		api.Get("/api/v1/links?external_id=").WantProblem(422, "empty")
		path := rig.LinkPath(made.Text("code"))
		api.Patch(path, rig.JSON{"metadata": []int{1}}).WantProblem(422, "JSON object")
		api.Patch(path, rig.JSON{"metadata": rig.JSON{"a": strings.Repeat("x", 4096)}}).WantProblem(422, "4096")
		api.Patch(path, rig.JSON{"metadata": nil, "external_id": nil}).Want(200)
		if links := rig.List[rig.Link](api, "/api/v1/links?external_id="+id); len(links) != 0 {
			t.Errorf("a cleared id finds %v", links)
		}

		file := "url,external_id\nhttps://example.com/1," + id + "\nhttps://example.com/2," + id + "\nhttps://example.com/3,1.23457E+17\n"
		startSheetJob(api, "/api/v1/campaigns", file, nil).wait(t, 3, 0)
		startSheetJob(api, "/api/v1/campaigns", file, map[string]string{"external_id_column": "B", "metadata": metadata}).wait(t, 1, 2)
		if text := string(api.Get("/api/v1/links?external_id=" + id).Body); !strings.Contains(text, "example.com/1") || !strings.Contains(text, metadata) {
			t.Errorf("the campaign made %s", text)
		}
	})
}

func TestACodeMayHaveSlashes(t *testing.T) {
	t.Parallel()
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, short := in.API(t), rig.Unique("folder")
		api.CreateLink(rig.JSON{"url": "https://example.com/short", "code": short})
		for _, code := range []string{short + "/stats", short + "/春+b/purge"} {
			made := api.CreateLink(rig.JSON{"url": "https://example.com/long", "code": code})
			_, path, _ := strings.Cut(strings.TrimPrefix(made.ShortURL, "http://"), "/")
			if strings.Contains(path, "%2F") {
				t.Errorf("the short URL is %s", made.ShortURL)
			}
			in.Node(0).Open(t, path+"/").WantRedirect("https://example.com/long")
			if got := api.Link(code); got.Code != code {
				t.Errorf("%s gives the link %s", code, got.Code)
			}
			api.Get(rig.LinkPath(code) + "/stats").Want(200)
			api.Get(rig.LinkPath(code) + "/qr").Want(200)
			api.Delete(rig.LinkPath(code)).Want(204)
		}
		if api.Get(rig.LinkPath(short) + "/stats").Want(200).JSON()["series"] == nil {
			t.Error("the released route has lost its meaning")
		}
		in.Open(t, short).WantRedirect("https://example.com/short")
		api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "code": "api/v1"}).WantProblem(422, "reserved")
	})
}
