package rpc

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloudwego/kitex/pkg/rpcinfo"
	"github.com/prometheus/client_golang/prometheus/testutil"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/problem"
)

func TestEachCallOfABundleIsAnsweredAsIfAlone(t *testing.T) {
	limited := &problem.Error{Kind: problem.RateLimited, Code: "rate_limited", Detail: "wait", RetryAfter: 3 * time.Second}
	taken := &problem.Error{Kind: problem.Conflict, Code: "code_taken", Detail: "taken", Field: "code"}
	revoked := &problem.Error{Kind: problem.Unauthenticated, Code: "invalid_credential", Detail: "revoked"}
	address := run(t, func(ctx context.Context, request link.CreateRequest) ([]link.Result, error) {
		switch code := request.Drafts[0].Code; {
		case account.CredentialFrom(ctx).Token == "revoked":
			return nil, revoked
		case code == "limited":
			return nil, limited
		case code == "taken":
			return []link.Result{{Err: taken}}, nil
		case code == "panic":
			panic("secret")
		}
		seen := fmt.Sprint(rpcinfo.GetRPCInfo(ctx).To().Method(), account.CredentialFrom(ctx).Token, requestid.From(ctx), request.IdempotencyKey, len(request.RetryKey))
		return []link.Result{{Link: link.Link{Code: seen}}}, nil
	})
	c, err := NewClient([]string{address})
	if err != nil {
		t.Fatal(err)
	}
	c.creating.Add(crowd)
	var wg sync.WaitGroup
	for i := range 3 * maxBundle {
		wg.Go(func() {
			token, code := []string{"a", "b", "revoked"}[i%3], []string{"", "limited", "taken", "panic"}[i%4]
			id, key := fmt.Sprint("request-", i), fmt.Sprint("key-", i)
			ctx := requestid.With(account.WithCredential(t.Context(), account.Credential{Token: token}), id)
			results, err := c.CreateLinks(ctx, link.CreateRequest{Drafts: []link.Draft{{Code: code}}, IdempotencyKey: key})
			var right bool
			switch {
			case token == "revoked":
				right = reflect.DeepEqual(err, revoked)
			case code == "limited":
				right = reflect.DeepEqual(err, limited)
			case code == "taken":
				right = err == nil && reflect.DeepEqual(results[0].Err, taken)
			case code == "panic":
				right = problem.Is(err, problem.Internal) && !strings.Contains(err.Error(), "secret")
			default:
				right = err == nil && results[0].Link.Code == fmt.Sprint("BundleCreateLinks", token, id, key, link.RetryKeyBytes)
			}
			if !right {
				t.Errorf("%s with the key %q and the code %q got %+v, %v", id, token, code, results, err)
			}
		})
	}
	wg.Wait()
}

func TestACallThatHangsFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewServer(creating{create: func(_ context.Context, request link.CreateRequest) ([]link.Result, error) {
			if request.Drafts[0].Code == "frozen" {
				<-t.Context().Done() // a commit ignores the call's context
			}
			return []link.Result{{Link: link.Link{Code: request.Drafts[0].Code}}}, nil
		}}, slog.New(slog.DiscardHandler), nil)
		var calls []*pb.BundleCreateLinksRequest_Call
		for _, code := range []string{"a", "frozen", "b", "c", "d"} {
			calls = append(calls, &pb.BundleCreateLinksRequest_Call{Link: &pb.CreateLinkRequest{Code: code}})
		}
		start, got := time.Now(), ""
		for _, a := range s.answerAll(t.Context(), calls) {
			got += fmt.Sprint(a.GetResult().GetLink().GetCode(), a.GetRefusal().GetStatus(), " ")
		}
		if got != "a0 503 b0 c0 d0 " || time.Since(start) >= callTimeout {
			t.Errorf("got %q after %v", got, time.Since(start))
		}
		if failed := testutil.ToFloat64(s.requests.WithLabelValues("CreateLink", "503")); failed != 1 {
			t.Errorf("%v failures were counted, want 1", failed)
		}
	})
}
