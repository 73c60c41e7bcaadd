package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"reflect"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hopline/hopline/pkg/client"
	"github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
	"github.com/hopline/hopline/scripts/harness/rig"
)

func kitexClient(t *testing.T, in *rig.Installation, key string) linkservice.Client {
	var addrs []string
	for _, creator := range in.Creators {
		addrs = append(addrs, creator.RPCAddr)
	}
	links, err := client.New(key, addrs...)
	if err != nil {
		t.Fatal(err)
	}
	return links
}

// wantRPC ends the test unless a call was refused with this code, or succeeded if code is empty.
func wantRPC(t *testing.T, err error, code string) {
	t.Helper()
	if client.Code(err) != code || (err == nil) != (code == "") {
		t.Fatalf("got the error %v with the code %q; want %q", err, client.Code(err), code)
	}
}

func TestKitexClientManagesALink(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		links, ctx, code := kitexClient(t, in, rig.AdminKey), t.Context(), rig.Unique("rpc")
		request := &hoplinev1.CreateLinkRequest{Url: "https://example.com/a%2Bb", Code: code, Title: "Kept", IdempotencyKey: code}
		for range 2 {
			_, err := links.CreateLink(ctx, request)
			wantRPC(t, err, "")
		}
		in.Open(t, code).WantRedirect(request.Url)
		_, err := links.CreateLink(ctx, &hoplinev1.CreateLinkRequest{Url: request.Url, Code: code})
		wantRPC(t, err, "code_taken")

		updated, err := links.UpdateLink(ctx, &hoplinev1.UpdateLinkRequest{
			Code: code, Url: "https://example.com/new", Title: "Not in the mask", UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"url"}},
		})
		wantRPC(t, err, "")
		if got := updated.GetLink().GetTitle(); got != "Kept" {
			t.Errorf("the title changed to %q", got)
		}
		awaitRedirect(t, in, code, "https://example.com/new")

		_, err = links.DeleteLink(ctx, &hoplinev1.DeleteLinkRequest{Code: code})
		wantRPC(t, err, "")
		_, err = links.GetLink(ctx, &hoplinev1.GetLinkRequest{Code: code})
		wantRPC(t, err, "link_not_found")
		awaitStatus(t, in, code, http.StatusGone)
	})
}

func TestRPCTakesEveryOptionAsRESTDoes(t *testing.T) {
	const url = "https://example.com/"
	start, end := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		group := api.NewGroup()
		batch, err := kitexClient(t, in, rig.AdminKey).BatchCreateLinks(t.Context(), &hoplinev1.BatchCreateLinksRequest{Links: []*hoplinev1.CreateLinkRequest{{
			Url: url, Group: group, Title: "Title", Tags: []string{"tag"}, ForwardQuery: true, RedirectStatus: 308, Disabled: true,
			StartsAt: timestamppb.New(start), ExpiresAt: timestamppb.New(end), FallbackUrl: url + "over", MaxClicks: 3, Password: "sesame",
			Rules:    []*hoplinev1.Rule{{When: &hoplinev1.Condition{Os: []string{"ios"}, Country: []string{"CN"}}, Url: url + "rule"}},
			Variants: []*hoplinev1.Variant{{Url: url + "a", Weight: 2}},
		}, {Url: url, RedirectStatus: 200}}})
		wantRPC(t, err, "")
		if refusal := batch.GetResults()[1].GetError(); refusal.GetField() != "redirect_status" {
			t.Errorf("a bad status got %v", refusal)
		}
		byRPC := api.Get(rig.LinkPath(batch.GetResults()[0].GetLink().GetCode())).Want(http.StatusOK).JSON()
		byREST := api.Post("/api/v1/links", rig.JSON{
			"url": url, "group": group, "title": "Title", "tags": []string{"tag"}, "forward_query": true, "redirect_status": 308, "disabled": true,
			"starts_at": start, "expires_at": end, "fallback_url": url + "over", "max_clicks": 3, "password": "sesame",
			"rules":    []rig.JSON{{"when": rig.JSON{"os": []string{"ios"}, "country": []string{"CN"}}, "url": url + "rule"}},
			"variants": []rig.JSON{{"url": url + "a", "weight": 2}},
		}).Want(http.StatusCreated).JSON()
		for _, own := range []string{"code", "short_url", "created_at", "updated_at"} {
			byRPC[own] = byREST[own]
		}
		if !reflect.DeepEqual(byRPC, byREST) {
			t.Errorf("RPC made\n%v\nand REST\n%v", byRPC, byREST)
		}
	})
}

func TestStockGRPCClientGetsLinksAndStatuses(t *testing.T) {
	grpcurl := rig.Tool(t, "grpcurl")
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		call := func(method, key, request string) rig.Result {
			return rig.Run(t, exec.Command(grpcurl, "-plaintext", "-max-time", "60", "-import-path", rig.Path("idl"), "-proto", "link.proto",
				"-H", "authorization: Bearer "+key, "-d", request, in.Creators[0].RPCAddr, "hopline.v1.LinkService/"+method))
		}
		code := rig.Unique("grpc")
		request := fmt.Sprintf(`{"url": "https://example.com/grpc", "code": %q}`, code)
		var made struct{ Link struct{ Code string } }
		if err := json.Unmarshal([]byte(call("CreateLink", rig.AdminKey, request).WantSuccess()), &made); err != nil {
			t.Fatal(err)
		}
		in.Open(t, made.Link.Code).WantRedirect("https://example.com/grpc")

		call("CreateLink", rig.AdminKey, request).WantFailure("AlreadyExists", "code_taken")
		call("CreateLink", rig.AdminKey, `{"url": "example.com"}`).WantFailure("InvalidArgument", "scheme")
		call("GetLink", rig.AdminKey, `{"code": "no-such-link"}`).WantFailure("NotFound")
		for _, method := range []string{
			"CreateLink", "BatchCreateLinks", "GetLink", "UpdateLink", "DeleteLink", "ChangeLink", "RenameTag", "CreateGroup",
		} {
			call(method, "not-a-key", "{}").WantFailure("Unauthenticated")
		}
	})
}

func TestConsoleGoesOnWithOneCreatorDead(t *testing.T) {
	in := rig.Start(t, rig.Cluster)
	api := in.API(t)
	group := api.NewGroup()
	createSome := func() {
		for range 10 {
			api.CreateLink(rig.JSON{"url": "https://example.com/", "group": group})
		}
	}
	createSome()
	in.Creators[0].Kill()
	createSome()
	in.Creators[1].Kill()
	api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/", "group": group}).WantProblem(http.StatusServiceUnavailable)
	in.Creators[0].Start(t)
	createSome()
	if made := rig.List[rig.Link](api, "/api/v1/links?group="+group); len(made) != 30 {
		t.Errorf("30 acknowledged requests made %d links", len(made))
	}
}
