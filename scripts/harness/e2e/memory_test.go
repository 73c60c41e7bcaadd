package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	kitex "github.com/cloudwego/kitex/client"
	"github.com/cloudwego/kitex/pkg/transmeta"
	"github.com/cloudwego/kitex/transport"

	"github.com/hopline/hopline/pkg/client"
	"github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
	"github.com/hopline/hopline/scripts/harness/rig"
)

func longURL(i int) string {
	return fmt.Sprintf("https://example.com/%05d/%s", i, strings.Repeat("x", 8192-26))
}

func TestAStrangersBodyIsTooSmallToFillTheBudget(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		body := []byte(strings.Repeat(" ", 16<<10+1))
		for _, path := range []string{"/api/v1/session", "/api/v1/register", "/api/v1/join", "/api/v1/setup", "/-/sign-in"} {
			answer, err := rig.TrySend(http.MethodPost, in.Consoles[0].URL()+path, body)
			if err == nil {
				err = answer.Check(http.StatusRequestEntityTooLarge)
			}
			if err != nil {
				t.Error(err)
			}
		}
	})
}

func TestABatchInPartsIsAnsweredInOrderAndOnlyOnce(t *testing.T) {
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api, key := in.API(t).Unchecked(), rig.Header("Idempotency-Key", rig.Unique("parts"))
		group, links := api.NewGroup(), make([]rig.JSON, 1100)
		for i := range links {
			links[i] = rig.JSON{"url": longURL(i), "group": group}
		}
		links[700]["colour"] = "red"
		var first, second struct{ Results []rig.BatchResult }
		api.Post("/api/v1/links/batch", rig.JSON{"links": links}, key).Want(http.StatusOK).Decode(&first)
		api.Post("/api/v1/links/batch", rig.JSON{"links": links}, key).Want(http.StatusOK).Decode(&second)
		if len(first.Results) != len(links) || first.Results[700].Error.Code != "unknown_field" {
			t.Fatalf("there are %d results, or the bad link was made", len(first.Results))
		}
		for i, result := range first.Results {
			if i != 700 && (result.Link.URL != longURL(i) || result.Link.Code != second.Results[i].Link.Code) {
				t.Fatalf("link %d is %.40s, with the codes %s and %s", i, result.Link.URL, result.Link.Code, second.Results[i].Link.Code)
			}
		}
		api.Post("/api/v1/links/batch", rig.JSON{"links": append(links, links[0])}, key).WantProblem(http.StatusUnprocessableEntity, "idempotency")
	})
}

// sender makes one request. Being told to try again is no error.
type sender func(in *rig.Installation) (served bool, err error)

func overREST(path string, body []byte) sender {
	return func(in *rig.Installation) (bool, error) {
		request, _ := http.NewRequest(http.MethodPost, in.Consoles[0].URL()+path, bytes.NewReader(body))
		request.Header = http.Header{"Authorization": {"Bearer " + rig.AdminKey}, "Idempotency-Key": {rig.Unique("memory")}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false, err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
			return false, err
		}
		if response.StatusCode >= 300 || bytes.Contains(answer, []byte(`"error"`)) {
			return false, fmt.Errorf("%s, which ends %s", response.Status, answer[max(len(answer)-300, 0):])
		}
		return true, err
	}
}

func restBatch(n int, link string) sender {
	return overREST("/api/v1/links/batch", []byte(`{"links":[`+strings.Repeat(link+",", n-1)+link+"]}"))
}

func rpcBatch(link *hoplinev1.CreateLinkRequest, options ...kitex.Option) sender {
	return func(in *rig.Installation) (bool, error) {
		c := linkservice.MustNewClient("hopline", slices.Concat(options, []kitex.Option{client.WithKey(rig.AdminKey), kitex.WithHostPorts(in.Creators[0].RPCAddr)})...)
		links := slices.Repeat([]*hoplinev1.CreateLinkRequest{link}, 10_000)
		out, err := c.BatchCreateLinks(context.Background(), &hoplinev1.BatchCreateLinksRequest{Links: links, IdempotencyKey: rig.Unique("memory")})
		if client.Code(err) == "server_busy" {
			return false, nil
		}
		if err == nil && out.GetResults()[len(links)-1].GetError() != nil {
			err = fmt.Errorf("the last link got %v", out.GetResults()[len(links)-1].GetError())
		}
		return true, err
	}
}

// BenchmarkMemory reports the most that any process ever held under each of the
// largest loads, and fails above 512 MB.
func BenchmarkMemory(b *testing.B) {
	long := fmt.Sprintf(`{"url":%q}`, longURL(0))
	rule := fmt.Sprintf(`{"url":%q,"when":{"os":["ios"]}}`, longURL(0))
	largest := `{"url":"https://example.com/","rules":[` + strings.Repeat(rule+",", 49) + rule + "]}"
	message := &hoplinev1.CreateLinkRequest{Url: longURL(0)}
	fullMessage := &hoplinev1.CreateLinkRequest{Url: longURL(0), FallbackUrl: longURL(0)[:5100]}
	grpc := []kitex.Option{kitex.WithTransportProtocol(transport.GRPC), kitex.WithMetaHandler(transmeta.ClientHTTP2Handler), kitex.WithConnectTimeout(rig.Patience)}
	for _, load := range []struct {
		name   string
		mode   rig.Mode
		atOnce int
		send   sender
	}{
		{"REST", rig.Single, 3, restBatch(10_000, long)},
		{"RESTCluster", rig.Cluster, 3, restBatch(10_000, long)},
		{"ShortURLs", rig.Single, 12, restBatch(10_000, `{"url":"https://example.com/"}`)},
		{"LargestLinks", rig.Cluster, 400, overREST("/api/v1/links", []byte(largest))},
		{"Kitex", rig.Single, 3, rpcBatch(message, client.Options()...)},
		{"Kitex128MB", rig.Single, 3, rpcBatch(fullMessage, client.Options()...)},
		{"GRPC128MB", rig.Single, 3, rpcBatch(fullMessage, grpc...)},
	} {
		b.Run(load.name, func(b *testing.B) {
			in := rig.Start(b, load.mode)
			var served atomic.Int64
			rig.Concurrently(b, load.atOnce, load.atOnce, func(int) error {
				ok, err := load.send(in)
				if ok {
					served.Add(1)
				}
				return err
			})
			peak := peakServerMegabytes(in)
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(float64(served.Load()), "served")
			if peak == 0 || peak > 512 || served.Load() == 0 {
				b.Errorf("%d requests were served, in %.0f MB", served.Load(), peak)
			}
		})
	}
}
