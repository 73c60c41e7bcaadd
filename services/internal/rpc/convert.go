// Package rpc carries link.Creator over Kitex: a server that exposes one, and a
// client that is one. Generated types go no further than this package.
package rpc

import (
	"time"

	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// narrow turns a number that is too large into one that is still refused.
func narrow(n int) int32 {
	if int(int32(n)) != n {
		return -1
	}
	return int32(n)
}

// millis returns -1, which is refused, for a time that is not after 1970.
func millis(t *timestamppb.Timestamp) int64 {
	switch {
	case t == nil:
		return 0
	case !t.IsValid() || t.AsTime().UnixMilli() <= 0:
		return -1
	}
	return t.AsTime().UnixMilli()
}

func timestamp(millis int64) *timestamppb.Timestamp {
	if millis == 0 {
		return nil
	}
	return timestamppb.New(time.UnixMilli(millis))
}

func draftTo(d *link.Draft) *pb.CreateLinkRequest {
	m := &pb.CreateLinkRequest{Code: d.Code, Domain: d.Domain, Group: link.FormatID(d.GroupID), Reuse: d.Reuse, Password: d.Password}
	putSettings(m, &d.Settings)
	return m
}

func draftFrom(m *pb.CreateLinkRequest) link.Draft {
	return link.Draft{
		Code: m.GetCode(), Domain: m.GetDomain(), GroupID: parseID(m.GetGroup()), Reuse: m.GetReuse(),
		Password: m.GetPassword(), Settings: settingsFrom(m),
	}
}

// parseID returns an id that nothing has for text that is no id, so that the
// service refuses it after it has authenticated the caller.
func parseID(text string) int64 {
	id, err := link.ParseGroupID(text)
	if err != nil {
		return -1
	}
	return id
}

func patchTo(ref link.Ref, p link.Patch) *pb.UpdateLinkRequest {
	m := &pb.UpdateLinkRequest{
		Code: ref.Code, Domain: ref.Domain, IfVersion: ref.IfVersion, UpdateMask: &fieldmaskpb.FieldMask{Paths: p.Fields}, Password: p.Password,
	}
	putSettings(m, &p.Settings)
	return m
}

func linkTo(l *link.Link) *pb.Link {
	m := &pb.Link{
		Code: l.Code, Domain: l.Domain, Group: link.FormatID(l.GroupID), ShortUrl: l.ShortURL, HasPassword: l.HasPassword,
		CreatedAt: timestamp(l.CreatedAt), UpdatedAt: timestamp(l.UpdatedAt), Clicks: l.Clicks, BotClicks: l.BotClicks,
		State: string(l.State(time.Now().UnixMilli())), Uses: l.Uses, Version: l.Version,
	}
	putSettings(m, &l.Settings)
	m.RedirectStatus = narrow(l.Status())
	return m
}

// linkFrom leaves out what only the store has a use for: the link's ID and Key.
func linkFrom(m *pb.Link) link.Link {
	l := link.Link{
		Code: m.GetCode(), Domain: m.GetDomain(), GroupID: parseID(m.GetGroup()), ShortURL: m.GetShortUrl(),
		Settings: settingsFrom(m), HasPassword: m.GetHasPassword(), Uses: m.GetUses(), Version: m.GetVersion(),
		CreatedAt: millis(m.GetCreatedAt()), UpdatedAt: millis(m.GetUpdatedAt()),
		Counts: link.Counts{Clicks: m.GetClicks(), BotClicks: m.GetBotClicks()}, Blocked: m.GetState() == string(link.StateBlocked),
	}
	if m.GetState() == string(link.StateDeleted) {
		l.Life = link.Binned
	}
	return l
}

func resultTo(r *link.Result) *pb.CreateLinkResult {
	if r.Err != nil {
		return &pb.CreateLinkResult{Error: problemTo(r.Err)}
	}
	return &pb.CreateLinkResult{Link: linkTo(&r.Link), Reused: r.Reused}
}

func resultFrom(m *pb.CreateLinkResult) link.Result {
	if m.GetError() != nil {
		return link.Result{Err: problemFrom(m.GetError())}
	}
	return link.Result{Link: linkFrom(m.GetLink()), Reused: m.GetReused()}
}

func problemTo(p *problem.Error) *pb.Problem {
	return &pb.Problem{
		Status: narrow(p.Kind.Status()), Code: p.Code, Detail: p.Detail, Field: p.Field,
		RetryAfterMs: p.RetryAfter.Milliseconds(), Variant: p.Variant, Values: p.Values,
	}
}

func problemFrom(m *pb.Problem) *problem.Error {
	return &problem.Error{
		Kind: problem.KindOf(int(m.GetStatus())), Code: m.GetCode(), Detail: m.GetDetail(), Field: m.GetField(),
		RetryAfter: time.Duration(m.GetRetryAfterMs()) * time.Millisecond, Variant: m.GetVariant(), Values: m.GetValues(),
	}
}

func groupTo(g link.Group) *pb.Group {
	return &pb.Group{
		Id: link.FormatID(g.ID), Name: g.Name, CodeStrategy: string(g.Strategy), CodeLength: narrow(g.CodeLength),
		Archived: g.Archived, CreatedAt: timestamp(g.CreatedAt),
	}
}

// groupFrom leaves out the group's workspace and shard.
func groupFrom(m *pb.Group) link.Group {
	return link.Group{
		ID: parseID(m.GetId()), Name: m.GetName(), Strategy: link.Strategy(m.GetCodeStrategy()), CodeLength: int(m.GetCodeLength()),
		Archived: m.GetArchived(), CreatedAt: millis(m.GetCreatedAt()),
	}
}
