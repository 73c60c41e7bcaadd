package rpc

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/bytedance/gopkg/cloud/metainfo"
	kitex "github.com/cloudwego/kitex/client"
	"github.com/cloudwego/kitex/pkg/transmeta"
	"github.com/cloudwego/kitex/transport"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/pkg/client"
	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/inflight"
)

// echo answers with the links asked for, in the group that has the workspace's number.
func echo(ctx context.Context, request link.CreateRequest) (results []link.Result, _ error) {
	for _, d := range request.Drafts {
		results = append(results, link.Result{Link: link.Link{Settings: d.Settings, GroupID: account.CredentialFrom(ctx).WorkspaceID}})
	}
	return results, nil
}

func eachTransport(t *testing.T, test func(*testing.T, linkservice.Client)) {
	address := run(t, echo)
	for name, options := range map[string][]kitex.Option{
		"Kitex": client.Options(),
		"gRPC":  {kitex.WithTransportProtocol(transport.GRPC), kitex.WithMetaHandler(transmeta.ClientHTTP2Handler), kitex.WithConnectTimeout(callTimeout)},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, linkservice.MustNewClient("hopline", append(options, kitex.WithHostPorts(address))...))
		})
	}
}

func TestAPersistentValueChoosesTheWorkspace(t *testing.T) {
	eachTransport(t, func(t *testing.T, c linkservice.Client) {
		out, err := c.CreateLink(metainfo.WithPersistentValue(t.Context(), "workspace", "2"), &pb.CreateLinkRequest{})
		if got := out.GetLink().GetGroup(); got != "2" {
			t.Errorf("the workspace is %q, %v", got, err)
		}
	})
}

func TestAMessageThatDoesNotFitIsRefusedAndTheNextIsServed(t *testing.T) {
	long := &pb.CreateLinkRequest{Url: strings.Repeat("u", 1<<20)}
	batch := &pb.BatchCreateLinksRequest{Links: []*pb.CreateLinkRequest{long}}
	eachTransport(t, func(t *testing.T, c linkservice.Client) {
		want := func(err error, code string) {
			t.Helper()
			if client.Code(err) != code {
				t.Errorf("got %v; want %s", err, code)
			}
		}
		_, err := c.CreateLink(t.Context(), &pb.CreateLinkRequest{Url: strings.Repeat("u", maxOtherBytes)})
		want(err, "body_too_large")

		// The call before may not have given its share back yet.
		others := inflight.Batches.Share()
		for others.Grow(maxBatchBytes) != nil {
			runtime.Gosched()
		}
		_, err = c.BatchCreateLinks(t.Context(), batch)
		want(err, inflight.BusyCode)
		if _, err := c.BatchCreateLinks(t.Context(), &pb.BatchCreateLinksRequest{Links: []*pb.CreateLinkRequest{{}}}); err != nil {
			t.Errorf("a small batch got %v", err)
		}
		others.Release()
		if out, err := c.BatchCreateLinks(t.Context(), batch); err != nil || out.GetResults()[0].GetLink().GetUrl() != long.GetUrl() {
			t.Errorf("with room for it, the batch got %v", err)
		}
	})
}

// sendFrame makes a gRPC call of a frame's head and a body, and returns its error message.
func sendFrame(t *testing.T, address, method string, compressed byte, length int, body io.Reader) string {
	plain := &http.Transport{Protocols: new(http.Protocols)}
	plain.Protocols.SetUnencryptedHTTP2(true)
	defer plain.CloseIdleConnections()
	head := bytes.NewReader(binary.BigEndian.AppendUint32([]byte{compressed}, uint32(length)))
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/hopline.v1.LinkService/"+method, io.MultiReader(head, body))
	request.Header = http.Header{"Content-Type": {"application/grpc"}, "Grpc-Encoding": {"gzip"}}
	response, err := plain.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.Header.Get("Grpc-Message") + response.Trailer.Get("Grpc-Message")
}

func TestGRPCRefusesAMessageByItsDeclaredLength(t *testing.T) {
	if got := sendFrame(t, run(t, echo), "BatchCreateLinks", 0, 300<<20, http.NoBody); !strings.Contains(got, "limit of 134217728 bytes") {
		t.Errorf("a message of which nothing was sent got %q", got)
	}
}

func TestGzipUnpacksNoMoreThanAMessageMayHold(t *testing.T) {
	address := run(t, echo)
	for length, fits := range map[int]bool{maxOtherBytes - 5: true, maxOtherBytes - 4: false} {
		message, _ := proto.Marshal(&pb.CreateLinkRequest{Url: strings.Repeat("u", length)}) // five bytes longer
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(message); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		if got := sendFrame(t, address, "CreateLink", 1, packed.Len(), &packed); fits && got != "" || !fits && !strings.Contains(got, "body_too_large") {
			t.Errorf("%d bytes got %q", len(message), got)
		}
	}
}
