package rpc

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"reflect"
	"strings"
	"sync"
	"testing"

	kitex "github.com/cloudwego/kitex/client"

	"github.com/hopline/hopline/pkg/client"
	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/problem"
)

// creating is a creator that only creates.
type creating struct {
	Creator
	create func(context.Context, link.CreateRequest) ([]link.Result, error)
}

func (c creating) CreateLinks(ctx context.Context, request link.CreateRequest) ([]link.Result, error) {
	return c.create(ctx, request)
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func run(t *testing.T, create func(context.Context, link.CreateRequest) ([]link.Result, error)) string {
	listener := listen(t)
	var wg sync.WaitGroup
	wg.Go(func() {
		_ = NewServer(creating{create: create}, slog.New(slog.DiscardHandler), nil).Run(t.Context(), listener)
	})
	t.Cleanup(wg.Wait)
	return listener.Addr().String()
}

func TestACallCarriesEverythingPastDeadCreators(t *testing.T) {
	draft := link.Draft{Code: "春节", Domain: "go.example", GroupID: 7, Reuse: true, Password: "p", Settings: link.Settings{
		URL: "u", Title: "t", Tags: []string{"a"}, ForwardQuery: true, RedirectStatus: 307, Disabled: true, StartsAt: 1, ExpiresAt: 2, FallbackURL: "f", MaxClicks: 3,
		Rules:    []link.Rule{{URL: "r", When: link.Condition{Device: []string{"d"}, OS: []string{"o"}, App: []string{"a"}, Country: []string{"c"}, Language: []string{"l"}}}},
		Variants: []link.Variant{{URL: "v", Weight: 4}},
	}}
	credential := account.Credential{Token: "secret", WorkspaceID: 9}
	live := run(t, func(ctx context.Context, request link.CreateRequest) ([]link.Result, error) {
		if !reflect.DeepEqual(request.Drafts[0], draft) || account.CredentialFrom(ctx) != credential || requestid.From(ctx) != "r-1" || len(request.RetryKey) != link.RetryKeyBytes {
			t.Errorf("the creator got %+v from %+v in request %q", request, account.CredentialFrom(ctx), requestid.From(ctx))
		}
		return []link.Result{{Link: link.Link{Settings: draft.Settings}}}, nil
	})
	refusing, dropping := listen(t), listen(t)
	refusing.Close()
	go func() {
		for conn, err := dropping.Accept(); err == nil; conn, err = dropping.Accept() {
			_, _ = conn.Read(make([]byte, 1))
			conn.Close()
		}
	}()
	c, err := NewClient([]string{live, refusing.Addr().String(), dropping.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	ctx := requestid.With(account.WithCredential(t.Context(), credential), "r-1")
	for range 6 {
		results, err := c.CreateLinks(ctx, link.CreateRequest{Drafts: []link.Draft{draft}})
		if err != nil || !reflect.DeepEqual(results[0].Link.Settings, draft.Settings) {
			t.Fatalf("got %+v, %v", results, err)
		}
	}
}

func TestRefusalsArriveAsErrorsAndFaultsStayHidden(t *testing.T) {
	address := run(t, func(_ context.Context, request link.CreateRequest) ([]link.Result, error) {
		if request.Drafts[0].Code == "taken" {
			return []link.Result{{Err: problem.New(problem.Conflict, "code_taken", "the code is taken")}}, nil
		}
		return nil, errors.New("SELECT secret")
	})
	ours, err := client.New("key", address)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := ours.CreateLink(t.Context(), &pb.CreateLinkRequest{Code: "taken"}); client.Code(err) != "code_taken" {
		t.Errorf("our client got %v", err)
	}
	if _, err := ours.CreateLink(t.Context(), &pb.CreateLinkRequest{}); err == nil || client.Code(err) != "" || client.Retryable(err) || strings.Contains(err.Error(), "secret") {
		t.Errorf("a fault arrived as %v", err)
	}
	bare := linkservice.MustNewClient("hopline", kitex.WithHostPorts(address), kitex.WithConnectTimeout(callTimeout))
	if _, err := bare.CreateLink(t.Context(), &pb.CreateLinkRequest{Code: "taken"}); err == nil || !strings.Contains(err.Error(), "code_taken") {
		t.Errorf("a client with no meta handler got %v", err)
	}
}
