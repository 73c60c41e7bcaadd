package rpc

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/conversion"
	"github.com/hopline/hopline/services/internal/ledger"
	"github.com/hopline/hopline/services/internal/link"
)

// Conversions is what answers the calls about conversions.
type Conversions struct {
	Ledger *ledger.Ledger
	// Admit authenticates the credential in its context.
	Admit func(context.Context) (account.Actor, error)
}

func serveConversions[Out any](ctx context.Context, s *Server, call func(context.Context, account.Actor) (*Out, error)) (*Out, error) {
	return serve(ctx, s, func(ctx context.Context) (*Out, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		actor, err := s.Conversions.Admit(ctx)
		if err != nil {
			return nil, err
		}
		return call(ctx, actor)
	})
}

// CreateConversion implements pb.LinkService.
func (s *Server) CreateConversion(ctx context.Context, in *pb.CreateConversionRequest) (*pb.CreateConversionResponse, error) {
	return serveConversions(ctx, s, func(ctx context.Context, actor account.Actor) (*pb.CreateConversionResponse, error) {
		shown, repeat, err := s.Conversions.Ledger.Record(ctx, actor, ledger.Posted{
			ClickID: in.GetClickId(), Link: link.Ref{Domain: in.GetDomain(), Code: in.GetCode()}, Event: in.GetEvent(),
			ExternalID: in.GetExternalId(), Amount: in.GetAmount(), Currency: in.GetCurrency(), At: millis(in.GetAt()),
		})
		return &pb.CreateConversionResponse{Conversion: conversionTo(shown), Repeat: repeat}, err
	})
}

// ListConversions implements pb.LinkService.
func (s *Server) ListConversions(ctx context.Context, in *pb.ListConversionsRequest) (*pb.ListConversionsResponse, error) {
	return serveConversions(ctx, s, func(ctx context.Context, actor account.Actor) (*pb.ListConversionsResponse, error) {
		page, err := s.Conversions.Ledger.List(ctx, actor, ledger.Query{
			Link: link.Ref{Domain: in.GetDomain(), Code: in.GetCode()}, GroupID: parseID(in.GetGroup()), Event: in.GetEvent(),
			ExternalID: in.GetExternalId(), From: millis(in.GetFrom()), To: millis(in.GetTo()), Cursor: in.GetCursor(), Limit: int(in.GetLimit()),
		})
		out := &pb.ListConversionsResponse{NextCursor: page.Next}
		for _, shown := range page.Items {
			out.Conversions = append(out.Conversions, conversionTo(shown))
		}
		return out, err
	})
}

// DeleteConversion implements pb.LinkService.
func (s *Server) DeleteConversion(ctx context.Context, in *pb.DeleteConversionRequest) (*pb.DeleteConversionResponse, error) {
	return serveConversions(ctx, s, func(ctx context.Context, actor account.Actor) (*pb.DeleteConversionResponse, error) {
		return &pb.DeleteConversionResponse{}, s.Conversions.Ledger.Delete(ctx, actor, in.GetId())
	})
}

func conversionTo(c conversion.Shown) *pb.Conversion {
	m := &pb.Conversion{
		Id: c.ID, Event: c.Event, ExternalId: c.ExternalID, Amount: c.Amount, Currency: c.Currency,
		At: timestamppb.New(c.At), CreatedAt: timestamppb.New(c.CreatedAt),
		Code: c.Code, Domain: c.Domain, ShortUrl: c.ShortURL, Group: link.FormatID(c.GroupID), Campaign: c.Campaign,
		Variant: narrow(c.Variant), Deleted: c.Deleted, Purged: c.Purged, Hidden: c.Hidden,
	}
	if !c.ClickedAt.IsZero() {
		m.ClickedAt = timestamppb.New(c.ClickedAt)
	}
	return m
}
