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

// settingsMessage is any message that has a link's settings.
type settingsMessage interface {
	GetUrl() string
	GetTitle() string
	GetTags() []string
	GetForwardQuery() bool
	GetRedirectStatus() int32
	GetDisabled() bool
	GetStartsAt() *timestamppb.Timestamp
	GetExpiresAt() *timestamppb.Timestamp
	GetFallbackUrl() string
	GetMaxClicks() int64
	GetRules() []*pb.Rule
	GetVariants() []*pb.Variant
}

func settingsFrom(m settingsMessage) link.Settings {
	s := link.Settings{
		URL: m.GetUrl(), Title: m.GetTitle(), Tags: m.GetTags(), ForwardQuery: m.GetForwardQuery(),
		RedirectStatus: int(m.GetRedirectStatus()), Disabled: m.GetDisabled(), StartsAt: millis(m.GetStartsAt()),
		ExpiresAt: millis(m.GetExpiresAt()), FallbackURL: m.GetFallbackUrl(), MaxClicks: m.GetMaxClicks(),
	}
	for _, rule := range m.GetRules() {
		w := rule.GetWhen()
		when := link.Condition{Device: w.GetDevice(), OS: w.GetOs(), App: w.GetApp(), Country: w.GetCountry(), Language: w.GetLanguage()}
		s.Rules = append(s.Rules, link.Rule{ID: int(rule.GetId()), When: when, URL: rule.GetUrl()})
	}
	for _, variant := range m.GetVariants() {
		s.Variants = append(s.Variants, link.Variant{ID: int(variant.GetId()), URL: variant.GetUrl(), Weight: int(variant.GetWeight())})
	}
	return s
}

func rulesTo(rules []link.Rule) (messages []*pb.Rule) {
	for _, rule := range rules {
		w := rule.When
		when := &pb.Condition{Device: w.Device, Os: w.OS, App: w.App, Country: w.Country, Language: w.Language}
		messages = append(messages, &pb.Rule{Id: narrow(rule.ID), When: when, Url: rule.URL})
	}
	return messages
}

func variantsTo(variants []link.Variant) (messages []*pb.Variant) {
	for _, variant := range variants {
		messages = append(messages, &pb.Variant{Id: narrow(variant.ID), Url: variant.URL, Weight: narrow(variant.Weight)})
	}
	return messages
}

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
	return &pb.CreateLinkRequest{
		Code: d.Code, Domain: d.Domain, Group: link.FormatID(d.GroupID), Reuse: d.Reuse, Password: d.Password,
		Url: d.URL, Title: d.Title, Tags: d.Tags, ForwardQuery: d.ForwardQuery, RedirectStatus: narrow(d.RedirectStatus),
		Disabled: d.Disabled, StartsAt: timestamp(d.StartsAt), ExpiresAt: timestamp(d.ExpiresAt), FallbackUrl: d.FallbackURL,
		MaxClicks: d.MaxClicks, Rules: rulesTo(d.Rules), Variants: variantsTo(d.Variants),
	}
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
	return &pb.UpdateLinkRequest{
		Code: ref.Code, Domain: ref.Domain, UpdateMask: &fieldmaskpb.FieldMask{Paths: p.Fields}, Password: p.Password,
		Url: p.URL, Title: p.Title, Tags: p.Tags, ForwardQuery: p.ForwardQuery, RedirectStatus: narrow(p.RedirectStatus),
		Disabled: p.Disabled, StartsAt: timestamp(p.StartsAt), ExpiresAt: timestamp(p.ExpiresAt), FallbackUrl: p.FallbackURL,
		MaxClicks: p.MaxClicks, Rules: rulesTo(p.Rules), Variants: variantsTo(p.Variants),
	}
}

func linkTo(l *link.Link) *pb.Link {
	return &pb.Link{
		Code: l.Code, Domain: l.Domain, Group: link.FormatID(l.GroupID), ShortUrl: l.ShortURL, HasPassword: l.HasPassword,
		Url: l.URL, Title: l.Title, Tags: l.Tags, ForwardQuery: l.ForwardQuery, RedirectStatus: narrow(l.Status()),
		Disabled: l.Disabled, StartsAt: timestamp(l.StartsAt), ExpiresAt: timestamp(l.ExpiresAt), FallbackUrl: l.FallbackURL,
		MaxClicks: l.MaxClicks, Rules: rulesTo(l.Rules), Variants: variantsTo(l.Variants),
		CreatedAt: timestamp(l.CreatedAt), UpdatedAt: timestamp(l.UpdatedAt), Clicks: l.Clicks, BotClicks: l.BotClicks,
		State: string(l.State(time.Now().UnixMilli())), Uses: l.Uses, Version: l.Version,
	}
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
