package rpc

import (
	"cmp"
	"context"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// CreateLink implements pb.LinkService.
func (s *Server) CreateLink(ctx context.Context, in *pb.CreateLinkRequest) (*pb.CreateLinkResponse, error) {
	return serve(ctx, s, func(ctx context.Context) (*pb.CreateLinkResponse, error) {
		results, err := s.creator.CreateLinks(ctx, link.CreateRequest{Drafts: []link.Draft{draftFrom(in)}, IdempotencyKey: in.GetIdempotencyKey()})
		if err != nil {
			return nil, err
		}
		if results[0].Err != nil {
			return nil, results[0].Err
		}
		return &pb.CreateLinkResponse{Link: linkTo(&results[0].Link), Reused: results[0].Reused}, nil
	})
}

// BatchCreateLinks implements pb.LinkService.
func (s *Server) BatchCreateLinks(ctx context.Context, in *pb.BatchCreateLinksRequest) (*pb.BatchCreateLinksResponse, error) {
	return serve(ctx, s, func(ctx context.Context) (*pb.BatchCreateLinksResponse, error) {
		if len(in.GetLinks()) > link.MaxBatch {
			return nil, link.BatchTooLarge()
		}
		request := link.CreateRequest{IdempotencyKey: in.GetIdempotencyKey(), RetryKey: in.GetRetryKey()}
		for _, draft := range in.GetLinks() {
			request.Drafts = append(request.Drafts, draftFrom(draft))
		}
		results, err := s.creator.CreateLinks(ctx, request)
		out := &pb.BatchCreateLinksResponse{}
		for i := range results {
			out.Results = append(out.Results, resultTo(&results[i]))
		}
		return out, err
	})
}

type refMessage interface {
	GetCode() string
	GetDomain() string
}

func (s *Server) serveLink(ctx context.Context, in refMessage, call func(context.Context, link.Ref) (link.Link, error)) (*pb.LinkResponse, error) {
	return serve(ctx, s, func(ctx context.Context) (*pb.LinkResponse, error) {
		ref := link.Ref{Domain: in.GetDomain(), Code: in.GetCode()}
		if change, ok := in.(interface{ GetIfVersion() int64 }); ok {
			ref.IfVersion = change.GetIfVersion()
		}
		l, err := call(ctx, ref)
		return &pb.LinkResponse{Link: linkTo(&l)}, err
	})
}

// GetLink implements pb.LinkService.
func (s *Server) GetLink(ctx context.Context, in *pb.GetLinkRequest) (*pb.LinkResponse, error) {
	return s.serveLink(ctx, in, s.creator.GetLink)
}

// UpdateLink implements pb.LinkService.
func (s *Server) UpdateLink(ctx context.Context, in *pb.UpdateLinkRequest) (*pb.LinkResponse, error) {
	return s.serveLink(ctx, in, func(ctx context.Context, ref link.Ref) (link.Link, error) {
		patch := link.Patch{Fields: in.GetUpdateMask().GetPaths(), Settings: settingsFrom(in), Password: in.GetPassword()}
		return s.creator.UpdateLink(ctx, ref, patch)
	})
}

// DeleteLink implements pb.LinkService.
func (s *Server) DeleteLink(ctx context.Context, in *pb.DeleteLinkRequest) (*pb.LinkResponse, error) {
	return s.serveLink(ctx, in, func(ctx context.Context, ref link.Ref) (link.Link, error) {
		return s.creator.ChangeLink(ctx, ref, link.Delete, 0)
	})
}

// ChangeLink implements pb.LinkService.
func (s *Server) ChangeLink(ctx context.Context, in *pb.ChangeLinkRequest) (*pb.LinkResponse, error) {
	return s.serveLink(ctx, in, func(ctx context.Context, ref link.Ref) (link.Link, error) {
		return s.creator.ChangeLink(ctx, ref, link.Action(in.GetAction()), in.GetVersion())
	})
}

// RenameTag implements pb.LinkService.
func (s *Server) RenameTag(ctx context.Context, in *pb.RenameTagRequest) (*pb.RenameTagResponse, error) {
	return serve(ctx, s, func(ctx context.Context) (*pb.RenameTagResponse, error) {
		changed, err := s.creator.RenameTag(ctx, in.GetTag(), in.GetName())
		return &pb.RenameTagResponse{Changed: changed}, err
	})
}

// CreateGroup implements pb.LinkService.
func (s *Server) CreateGroup(ctx context.Context, in *pb.CreateGroupRequest) (*pb.GroupResponse, error) {
	return serve(ctx, s, func(ctx context.Context) (*pb.GroupResponse, error) {
		given := link.Group{Name: in.GetName(), Strategy: link.Strategy(in.GetCodeStrategy()), CodeLength: int(in.GetCodeLength())}
		group, err := s.creator.CreateGroup(ctx, given, in.GetIdempotencyKey())
		return &pb.GroupResponse{Group: groupTo(group)}, err
	})
}

// ListGroups implements pb.LinkService.
func (s *Server) ListGroups(ctx context.Context, in *pb.ListGroupsRequest) (*pb.ListGroupsResponse, error) {
	const usual, most = 100, 1000
	return serve(ctx, s, func(ctx context.Context) (*pb.ListGroupsResponse, error) {
		after, limit := parseID(in.GetCursor()), cmp.Or(int(in.GetLimit()), usual)
		if limit < 1 || limit > most {
			return nil, problem.Field("limit", "invalid_option:whole_number", "must be a whole number between {least} and {most}", 1, most)
		}
		if after < 0 {
			return nil, problem.Field("cursor", "invalid_cursor", "must be the next_cursor of an earlier page")
		}
		groups, err := s.creator.ListGroups(ctx, in.GetQ(), after, limit+1)
		out := &pb.ListGroupsResponse{}
		if len(groups) > limit {
			groups, out.NextCursor = groups[:limit], link.FormatID(groups[limit-1].ID)
		}
		for _, group := range groups {
			out.Groups = append(out.Groups, groupTo(group))
		}
		return out, err
	})
}

// UpdateGroup implements pb.LinkService.
func (s *Server) UpdateGroup(ctx context.Context, in *pb.UpdateGroupRequest) (*pb.GroupResponse, error) {
	return serve(ctx, s, func(ctx context.Context) (*pb.GroupResponse, error) {
		patch := link.GroupPatch{Name: in.Name, Strategy: (*link.Strategy)(in.CodeStrategy), Archived: in.Archived}
		if in.CodeLength != nil {
			patch.CodeLength = new(int(in.GetCodeLength()))
		}
		group, err := s.creator.UpdateGroup(ctx, parseID(in.GetId()), patch)
		return &pb.GroupResponse{Group: groupTo(group)}, err
	})
}
