package rpc

import (
	"context"

	"github.com/cloudwego/kitex/client/callopt"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/link"
)

// DeleteGroup implements pb.LinkService.
func (s *Server) DeleteGroup(ctx context.Context, in *pb.DeleteGroupRequest) (*pb.DeleteGroupResponse, error) {
	return serve(ctx, s, func(ctx context.Context) (*pb.DeleteGroupResponse, error) {
		return &pb.DeleteGroupResponse{}, s.creator.DeleteGroup(ctx, parseID(in.GetId()))
	})
}

// DeleteGroup implements link.Creator. It is not sent twice, since a repeat
// would call a group that it had deleted not found.
func (c *Client) DeleteGroup(ctx context.Context, id int64) error {
	return c.call(ctx, unsent, callTimeout, func(ctx context.Context, _ bool, to ...callopt.Option) error {
		_, err := c.kitex.DeleteGroup(ctx, &pb.DeleteGroupRequest{Id: link.FormatID(id)}, to...)
		return err
	})
}
