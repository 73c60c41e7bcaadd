package rpc

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cloudwego/kitex/client/callopt"

	"github.com/hopline/hopline/pkg/client"
	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/problem"
)

func TestThePublicClientTellsRefusalsFromOutages(t *testing.T) {
	if _, err := client.New("key"); err == nil {
		t.Error("a client with no address was made")
	}
	limited := problem.New(problem.RateLimited, "rate_limited", "wait")
	limited.RetryAfter = time.Minute
	failures := map[string]error{"limit": limited, "outage": problem.Outage("it", errors.New("down")), "invalid": link.UnknownDomain("x")}
	links, err := client.New("key", run(t, func(ctx context.Context, request link.CreateRequest) ([]link.Result, error) {
		if account.CredentialFrom(ctx).WorkspaceID != 7 || requestid.From(ctx) != "r-7" {
			t.Errorf("the call came from %+v as %q", account.CredentialFrom(ctx), requestid.From(ctx))
		}
		return nil, failures[request.Drafts[0].Code]
	}))
	if err != nil {
		t.Fatal(err)
	}
	type verdict struct {
		code  string
		retry bool
		after time.Duration
	}
	ctx := client.WithRequestID(client.WithWorkspace(t.Context(), "7"), "r-7")
	for name, want := range map[string]verdict{
		"limit": {client.CodeRateLimited, true, time.Minute}, "outage": {"", true, time.Second}, "invalid": {client.CodeUnknownDomain, false, time.Second},
	} {
		_, err := links.CreateLink(ctx, &pb.CreateLinkRequest{Code: name})
		if got := (verdict{client.Code(err), client.Retryable(err), client.RetryAfter(err)}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

// grouping is a creator that makes a group for each idempotency key.
type grouping struct {
	Creator
	keys *sync.Map
}

func (g grouping) CreateGroup(_ context.Context, group link.Group, key string) (link.Group, error) {
	calls, _ := g.keys.LoadOrStore(key, new(atomic.Int32))
	calls.(*atomic.Int32).Add(1)
	return group, nil
}

func (grouping) ListGroups(_ context.Context, _ string, after int64, limit int) (groups []link.Group, _ error) {
	for id := after + 1; id <= 3 && len(groups) < limit; id++ {
		groups = append(groups, link.Group{ID: id})
	}
	return groups, nil
}

// loseFirstAnswer passes connections on to a server, and cuts the first when its answer comes.
func loseFirstAnswer(front net.Listener, address string) {
	for first := true; ; first = false {
		caller, err := front.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(server, caller) }()
		go func(lose bool) {
			defer caller.Close()
			if lose {
				_, _ = server.Read(make([]byte, 1))
				return
			}
			_, _ = io.Copy(caller, server)
		}(first)
	}
}

// withFirstAnswerLost returns a client of creator, and the creator's own listener.
func withFirstAnswerLost(t *testing.T, creator Creator) (*Client, net.Listener) {
	listener, front := listen(t), listen(t)
	var wg sync.WaitGroup
	wg.Go(func() { _ = NewServer(creator, slog.New(slog.DiscardHandler), nil).Run(t.Context(), listener) })
	t.Cleanup(wg.Wait)
	go loseFirstAnswer(front, listener.Addr().String())
	console, err := NewClient([]string{front.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	return console, listener
}

// binned is a creator whose only link is in the recycle bin.
type binned struct{ Creator }

func (binned) ChangeLink(_ context.Context, ref link.Ref, _ link.Action, _ int64) (link.Link, error) {
	if ref.Code == "binned" {
		return link.Link{}, ref.InBin()
	}
	return link.Link{}, ref.NotFound()
}

func TestALostAnswerCallsNoUnknownCodeDeleted(t *testing.T) {
	change := func(code string, action link.Action) error {
		console, _ := withFirstAnswerLost(t, binned{})
		_, err := console.ChangeLink(t.Context(), link.Ref{Code: code}, action, 0)
		return err
	}
	if err := change("binned", link.Delete); err != nil {
		t.Errorf("the repeat of a deletion gave %v", err)
	}
	if err := change("mistyped", link.Delete); !problem.Is(err, problem.NotFound) {
		t.Errorf("deleting an unknown code gave %v", err)
	}
	if err := change("mistyped", link.Purge); !problem.Is(err, problem.Unavailable) {
		t.Errorf("purging an unknown code gave %v", err)
	}
}

func TestGroupsAreMadeOnceAndListedInPages(t *testing.T) {
	creator := grouping{keys: &sync.Map{}}
	console, listener := withFirstAnswerLost(t, creator)
	if group, err := console.CreateGroup(t.Context(), link.Group{Name: "once"}, ""); err != nil || group.Name != "once" {
		t.Fatalf("got %+v, %v", group, err)
	}
	for key, calls := range creator.keys.Range {
		if n := calls.(*atomic.Int32).Load(); key == "" || n != 2 {
			t.Errorf("%d calls had the key %q; want both attempts under one", n, key)
		}
	}

	first, err := console.kitex.ListGroups(t.Context(), &pb.ListGroupsRequest{Limit: 2}, callopt.WithHostPort(listener.Addr().String()))
	if err != nil || len(first.GetGroups()) != 2 {
		t.Fatalf("got %v, %v", first, err)
	}
	last, err := console.kitex.ListGroups(t.Context(), &pb.ListGroupsRequest{Cursor: first.GetNextCursor()}, callopt.WithHostPort(listener.Addr().String()))
	if err != nil || len(last.GetGroups()) != 1 || last.GetGroups()[0].GetId() != "3" || last.GetNextCursor() != "" {
		t.Errorf("got %v, %v", last, err)
	}
}
