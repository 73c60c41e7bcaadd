package rpc

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/cloudwego/kitex/client/callopt"
	"google.golang.org/protobuf/proto"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/problem"
)

// A round trip costs more than the link that it carries. So once a crowd of
// single links is under way, further ones gather for bundleGap and share one.
const (
	crowd     = 4
	bundleGap = 3 * time.Millisecond
	maxBundle = 256
	// maxBundledBytes keeps a bundle within a megabyte. A larger link goes alone.
	maxBundledBytes = 4 << 10
	// bundlePatience ends before the client's own, so that links on a server which
	// does not answer fail alone, and the rest of their bundle is still acknowledged.
	bundlePatience = callTimeout - time.Second
)

// bundled is one caller's part of a bundle. Its outcome is set before done closes.
type bundled struct {
	credential account.Credential
	call       *pb.BundleCreateLinksRequest_Call

	done   chan struct{}
	answer *pb.BundleCreateLinksResponse_Answer
	err    error
}

func (c *Client) createInBundle(ctx context.Context, draft *pb.CreateLinkRequest, idempotencyKey string) ([]link.Result, error) {
	b := &bundled{credential: account.CredentialFrom(ctx), done: make(chan struct{}), call: &pb.BundleCreateLinksRequest_Call{
		Link: draft, RetryKey: link.NewRetryKey(time.Now()), RequestId: requestid.From(ctx),
	}}
	b.call.Link.IdempotencyKey = idempotencyKey
	if !c.bundles.Send(b) {
		return nil, problem.Outage("the link service", coalesce.ErrFull)
	}
	select {
	case <-ctx.Done():
		return nil, problem.Outage("the link service", ctx.Err())
	case <-b.done:
	}
	switch {
	case b.err != nil:
		return nil, b.err
	case b.answer.GetRefusal() != nil:
		return nil, problemFrom(b.answer.GetRefusal())
	}
	return []link.Result{resultFrom(b.answer.GetResult())}, nil
}

// dispatch sends one bundle for each credential, so that no caller waits for a
// stranger's links. Each ends within the call's timeouts, and none is waited for.
func (c *Client) dispatch(_ context.Context, gathered []*bundled) ([]*bundled, error) {
	bundles := map[account.Credential][]*bundled{}
	for _, b := range gathered {
		bundles[b.credential] = append(bundles[b.credential], b)
	}
	for credential, bundle := range bundles {
		go c.sendBundle(account.WithCredential(context.Background(), credential), bundle)
	}
	return gathered, nil
}

func (c *Client) sendBundle(ctx context.Context, bundle []*bundled) {
	in := &pb.BundleCreateLinksRequest{}
	for _, b := range bundle {
		in.Calls = append(in.Calls, b.call)
	}
	err := c.call(requestid.With(ctx, in.GetCalls()[0].GetRequestId()), always, callTimeout, func(ctx context.Context, _ bool, to ...callopt.Option) error {
		out, err := c.kitex.BundleCreateLinks(ctx, in, to...)
		if err != nil {
			return err
		}
		if len(out.GetAnswers()) != len(bundle) {
			return errors.New("the creator's answer has the wrong number of results")
		}
		for i, b := range bundle {
			b.answer = out.GetAnswers()[i]
		}
		return nil
	})
	for _, b := range bundle {
		b.err = err
		close(b.done)
	}
}

// BundleCreateLinks implements pb.LinkService. The metrics count its calls, each
// as a CreateLink, and not the bundle.
func (s *Server) BundleCreateLinks(ctx context.Context, in *pb.BundleCreateLinksRequest) (*pb.BundleCreateLinksResponse, error) {
	calls := in.GetCalls()
	if len(calls) == 0 || len(calls) > maxBundle {
		return serve(ctx, s, func(context.Context) (*pb.BundleCreateLinksResponse, error) {
			return nil, problem.Field("calls", "invalid_option:calls", "must have 1 to {most} items", maxBundle)
		})
	}
	answers := s.answerAll(withCaller(ctx), calls)
	// What refuses them all, such as a bad key, fails the RPC as it would any other.
	first := answers[0].GetRefusal()
	differs := func(a *pb.BundleCreateLinksResponse_Answer) bool { return !proto.Equal(a.GetRefusal(), first) }
	if first != nil && !slices.ContainsFunc(answers, differs) {
		return nil, refusalFor(ctx, problemFrom(first))
	}
	return &pb.BundleCreateLinksResponse{Answers: answers}, nil
}

// outcome is how the call at an index of a bundle ended.
type outcome struct {
	index  int
	result link.Result
	err    error
}

// answerAll runs the calls side by side, and gives up on those that are not done
// within bundlePatience.
func (s *Server) answerAll(ctx context.Context, calls []*pb.BundleCreateLinksRequest_Call) []*pb.BundleCreateLinksResponse_Answer {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, bundlePatience)
	defer cancel()
	contexts, outcomes := make([]context.Context, len(calls)), make(chan outcome, len(calls))
	for i, call := range calls {
		contexts[i] = requestid.With(ctx, call.GetRequestId())
		go func() {
			result, err := s.createOne(contexts[i], call)
			outcomes <- outcome{i, result, err}
		}()
	}
	answers := make([]*pb.BundleCreateLinksResponse_Answer, len(calls))
	for left := len(calls); left > 0 && (ctx.Err() == nil || len(outcomes) > 0); {
		select {
		case o := <-outcomes:
			answers[o.index] = s.answer(contexts[o.index], start, o)
			left--
		case <-ctx.Done():
		}
	}
	for i := range answers {
		if answers[i] == nil {
			answers[i] = s.answer(contexts[i], start, outcome{err: problem.Outage("the database", ctx.Err())})
		}
	}
	return answers
}

func (s *Server) answer(ctx context.Context, start time.Time, o outcome) *pb.BundleCreateLinksResponse_Answer {
	if o.err != nil {
		s.note(ctx, "CreateLink", start, o.err)
		return &pb.BundleCreateLinksResponse_Answer{Refusal: problemTo(problem.From(o.err))}
	}
	var refused error
	if o.result.Err != nil {
		refused = o.result.Err
	}
	s.note(ctx, "CreateLink", start, refused)
	return &pb.BundleCreateLinksResponse_Answer{Result: resultTo(&o.result)}
}

func (s *Server) createOne(ctx context.Context, call *pb.BundleCreateLinksRequest_Call) (_ link.Result, err error) {
	// Kitex recovers only on its own goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	results, err := s.creator.CreateLinks(ctx, link.CreateRequest{
		Drafts: []link.Draft{draftFrom(call.GetLink())}, IdempotencyKey: call.GetLink().GetIdempotencyKey(), RetryKey: call.GetRetryKey(),
	})
	if err != nil {
		return link.Result{}, err
	}
	return results[0], nil
}
