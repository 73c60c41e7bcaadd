// Client is built against the first release's pkg/. It calls each RPC, and prints the answers.
//
//	client kitex|grpc ADDRESS KEY
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	kitex "github.com/cloudwego/kitex/client"
	"github.com/cloudwego/kitex/pkg/remote/trans/nphttp2/metadata"
	"github.com/cloudwego/kitex/transport"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hopline/hopline/pkg/client"
	v1 "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
)

func main() {
	protocol, address, key := os.Args[1], os.Args[2], os.Args[3]
	ctx := context.Background()
	links, err := client.New(key, address)
	if protocol == "grpc" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key)
		links, err = linkservice.NewClient("hopline", kitex.WithTransportProtocol(transport.GRPC), kitex.WithHostPorts(address))
	}
	if err != nil {
		log.Fatal(err)
	}

	const url = "https://example.com/"
	code := protocol
	group, err := links.CreateGroup(ctx, &v1.CreateGroupRequest{Name: protocol, CodeStrategy: "random", CodeLength: 9})
	show(group, err)
	id := group.GetGroup().GetId()
	show(links.UpdateGroup(ctx, &v1.UpdateGroupRequest{Id: id, Name: new(protocol + " renamed")}))
	full := &v1.CreateLinkRequest{
		Url: url + "a%2Bb", Code: code, Group: id, Title: "春季", Tags: []string{protocol}, ForwardQuery: true, RedirectStatus: 307,
		StartsAt: timestamppb.New(time.Unix(1e9, 0)), ExpiresAt: timestamppb.New(time.Unix(5e9, 0)), FallbackUrl: url + "over",
		MaxClicks: 3, Password: "open sesame", IdempotencyKey: protocol,
		Rules:    []*v1.Rule{{When: &v1.Condition{Os: []string{"ios"}}, Url: url + "ios"}},
		Variants: []*v1.Variant{{Url: url + "a", Weight: 2}, {Url: url + "b", Weight: 1}},
	}
	show(links.CreateLink(ctx, full))
	show(links.CreateLink(ctx, full))
	show(links.CreateLink(ctx, &v1.CreateLinkRequest{Url: url, Code: code}))
	show(links.BatchCreateLinks(ctx, &v1.BatchCreateLinksRequest{Links: []*v1.CreateLinkRequest{
		{Url: url, Code: code + "-batch", Disabled: true}, {Url: url, RedirectStatus: 200},
	}}))
	show(links.BundleCreateLinks(ctx, &v1.BundleCreateLinksRequest{Calls: []*v1.BundleCreateLinksRequest_Call{
		{Link: &v1.CreateLinkRequest{Url: url, Code: code + "-bundle"}},
	}}))
	show(links.UpdateLink(ctx, &v1.UpdateLinkRequest{
		Code: code, Url: url + "new", Variants: full.Variants[1:], UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"url", "variants"}},
	}))
	show(links.ChangeLink(ctx, &v1.ChangeLinkRequest{Code: code, Action: "revert", Version: 1}))
	show(links.RenameTag(ctx, &v1.RenameTagRequest{Tag: protocol, Name: protocol + "2"}))
	show(links.GetLink(ctx, &v1.GetLinkRequest{Code: code}))
	show(links.DeleteLink(ctx, &v1.DeleteLinkRequest{Code: code}))
	show(links.GetLink(ctx, &v1.GetLinkRequest{Code: code}))
}

// show prints a line of JSON.
func show(answer proto.Message, err error) {
	line, _ := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(answer)
	if err != nil {
		line, _ = json.Marshal(map[string]string{"refused": client.Code(err), "message": err.Error()})
	}
	fmt.Printf("%s\n", line)
}
