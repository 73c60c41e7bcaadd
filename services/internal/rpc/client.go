package rpc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/bytedance/gopkg/cloud/metainfo"
	"github.com/cloudwego/kitex/client/callopt"
	"github.com/cloudwego/kitex/pkg/kerrors"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/hopline/hopline/pkg/client"
	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/pkg/hoplinev1/linkservice"
	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/platform/coalesce"
	"github.com/hopline/hopline/services/internal/platform/inflight"
	"github.com/hopline/hopline/services/internal/platform/requestid"
	"github.com/hopline/hopline/services/internal/problem"
)

const (
	callTimeout = 5 * time.Second
	bulkTimeout = 10 * time.Minute
	attempts    = 3
)

// Client is a link.Creator that calls creator processes.
type Client struct {
	kitex linkservice.Client
	pool  *pool
	// creating counts the single links that are being created.
	creating atomic.Int32
	bundles  *coalesce.Runner[*bundled, *bundled]
}

var _ link.Creator = (*Client)(nil)

// NewClient returns a Client for host:port addresses, without connecting. A
// host may resolve to several creators.
func NewClient(addresses []string) (*Client, error) {
	for _, address := range addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return nil, fmt.Errorf("--creator: %w", err)
		}
	}
	kitex, err := linkservice.NewClient("hopline", client.Options()...)
	c := &Client{kitex: kitex, pool: &pool{names: addresses}}
	c.bundles = coalesce.New(coalesce.Options{MaxSize: maxBundle, MaxQueued: 20_000, Gap: bundleGap}, c.dispatch)
	return c, err
}

// retry says which failures a call may be sent again after.
type retry uint8

const (
	// unsent: only when no creator got the call.
	unsent retry = iota
	// broken: also when the connection broke, if the call changes nothing the
	// second time. A call that timed out might yet run, after a later change.
	broken
	// always: after a timeout too.
	always
)

func (r retry) allows(err error) bool {
	return errors.Is(err, kerrors.ErrGetConnection) || r == always || (r == broken && !kerrors.IsTimeoutError(err))
}

// call sends a request to one creator after another, as far as policy allows.
// again tells send that an earlier attempt may have taken effect.
func (c *Client) call(ctx context.Context, policy retry, timeout time.Duration, send func(ctx context.Context, again bool, to ...callopt.Option) error) (err error) {
	credential := account.CredentialFrom(ctx)
	ctx = metainfo.WithValues(ctx, authorizationKey, "Bearer "+credential.Token,
		workspaceKey, link.FormatID(credential.WorkspaceID), requestIDKey, requestid.From(ctx))
	for attempt, again := 0, false; attempt < attempts && ctx.Err() == nil; attempt++ {
		var address string
		if address, err = c.pool.pick(ctx); err != nil {
			break
		}
		if err = send(ctx, again, callopt.WithHostPort(address), callopt.WithRPCTimeout(timeout)); err == nil {
			return nil
		}
		if refused, ok := kerrors.FromBizStatusError(err); ok {
			p := problemOfRefusal(refused)
			if p.Code == inflight.BusyCode && attempt+1 < attempts {
				continue // it did nothing, and another may have room
			}
			if p.Code == inflight.BusyCode && again {
				break // a refusal would say that nothing was done
			}
			return p
		}
		if c.pool.shun(address); !policy.allows(err) {
			break
		}
		again = again || !errors.Is(err, kerrors.ErrGetConnection)
	}
	return problem.Outage("the link service", errors.Join(err, ctx.Err()))
}

// checkUTF8 refuses text that protobuf cannot carry. JSON bodies are checked
// when they are read; this is for what comes from paths, queries and forms.
func checkUTF8(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return problem.New(problem.Invalid, "invalid_text:encoding", "{value:.64q} is not valid UTF-8", text)
		}
	}
	return nil
}

// CreateLinks implements link.Creator.
func (c *Client) CreateLinks(ctx context.Context, request link.CreateRequest) (results []link.Result, err error) {
	if err := checkUTF8(request.IdempotencyKey); err != nil {
		return nil, err
	}
	in := &pb.BatchCreateLinksRequest{IdempotencyKey: request.IdempotencyKey}
	timeout := callTimeout
	for i := range request.Drafts {
		in.Links = append(in.Links, draftTo(&request.Drafts[i]))
		timeout += 10 * time.Millisecond
		if request.Drafts[i].Password != "" {
			timeout += 200 * time.Millisecond
		}
	}
	// A password takes so long to hash that it would hold up a bundle, and a bundle is in no trace.
	if len(in.Links) == 1 && in.Links[0].GetPassword() == "" && !trace.SpanContextFromContext(ctx).IsSampled() && proto.Size(in) <= maxBundledBytes {
		defer c.creating.Add(-1)
		if c.creating.Add(1) > crowd {
			return c.createInBundle(ctx, in.Links[0], request.IdempotencyKey)
		}
	}
	in.RetryKey = link.NewRetryKey(time.Now())
	err = c.call(ctx, always, min(timeout, bulkTimeout), func(ctx context.Context, _ bool, to ...callopt.Option) error {
		out, err := c.kitex.BatchCreateLinks(ctx, in, to...)
		if err != nil {
			return err
		}
		if len(out.GetResults()) != len(in.Links) {
			return errors.New("the creator's answer has the wrong number of results")
		}
		for _, result := range out.GetResults() {
			results = append(results, resultFrom(result))
		}
		return nil
	})
	return results, err
}

func (c *Client) callForLink(ctx context.Context, ref link.Ref, policy retry, send func(context.Context, bool, ...callopt.Option) (*pb.LinkResponse, error)) (l link.Link, err error) {
	if checkUTF8(ref.Code, ref.Domain) != nil {
		return l, ref.NotFound()
	}
	repeated := false
	err = c.call(ctx, policy, callTimeout, func(ctx context.Context, again bool, to ...callopt.Option) error {
		out, err := send(ctx, again, to...)
		l, repeated = linkFrom(out.GetLink()), again
		return err
	})
	if repeated && problem.Is(err, problem.PreconditionFailed) {
		// The change that it met may have been its own first attempt.
		return l, problem.Outage("the link service", err)
	}
	return l, err
}

// GetLink implements link.Creator.
func (c *Client) GetLink(ctx context.Context, ref link.Ref) (link.Link, error) {
	return c.callForLink(ctx, ref, always, func(ctx context.Context, _ bool, to ...callopt.Option) (*pb.LinkResponse, error) {
		return c.kitex.GetLink(ctx, &pb.GetLinkRequest{Code: ref.Code, Domain: ref.Domain}, to...)
	})
}

// UpdateLink implements link.Creator.
func (c *Client) UpdateLink(ctx context.Context, ref link.Ref, patch link.Patch) (link.Link, error) {
	return c.callForLink(ctx, ref, broken, func(ctx context.Context, _ bool, to ...callopt.Option) (*pb.LinkResponse, error) {
		return c.kitex.UpdateLink(ctx, patchTo(ref, patch), to...)
	})
}

// ChangeLink implements link.Creator.
func (c *Client) ChangeLink(ctx context.Context, ref link.Ref, action link.Action, version int64) (link.Link, error) {
	in := &pb.ChangeLinkRequest{Code: ref.Code, Domain: ref.Domain, Action: string(action), Version: version, IfVersion: ref.IfVersion}
	policy := broken
	if action == link.Purge { // a repeat could not tell the link that it purged from a mistyped code
		policy = unsent
	}
	return c.callForLink(ctx, ref, policy, func(ctx context.Context, again bool, to ...callopt.Option) (*pb.LinkResponse, error) {
		out, err := c.kitex.ChangeLink(ctx, in, to...)
		if refused, ok := kerrors.FromBizStatusError(err); ok && again && action == link.Delete && link.IsInBin(problemOfRefusal(refused)) {
			// The earlier attempt did it.
			return &pb.LinkResponse{Link: &pb.Link{Code: ref.Code, State: string(link.StateDeleted)}}, nil
		}
		return out, err
	})
}

// RenameTag implements link.Creator.
func (c *Client) RenameTag(ctx context.Context, from, name string) (changed int64, err error) {
	if err := checkUTF8(from, name); err != nil {
		return 0, err
	}
	err = c.call(ctx, broken, bulkTimeout, func(ctx context.Context, _ bool, to ...callopt.Option) error {
		out, err := c.kitex.RenameTag(ctx, &pb.RenameTagRequest{Tag: from, Name: name}, to...)
		changed = out.GetChanged()
		return err
	})
	return changed, err
}

// CreateGroup implements link.Creator.
func (c *Client) CreateGroup(ctx context.Context, given link.Group, idempotencyKey string) (group link.Group, err error) {
	if err := checkUTF8(given.Name, string(given.Strategy), idempotencyKey); err != nil {
		return group, err
	}
	in := &pb.CreateGroupRequest{Name: given.Name, CodeStrategy: string(given.Strategy), CodeLength: narrow(given.CodeLength)}
	in.IdempotencyKey = cmp.Or(idempotencyKey, rand.Text()) // so that it can be sent again
	err = c.call(ctx, always, callTimeout, func(ctx context.Context, _ bool, to ...callopt.Option) error {
		out, err := c.kitex.CreateGroup(ctx, in, to...)
		group = groupFrom(out.GetGroup())
		return err
	})
	return group, err
}

// UpdateGroup implements link.Creator.
func (c *Client) UpdateGroup(ctx context.Context, id int64, patch link.GroupPatch) (group link.Group, err error) {
	in := &pb.UpdateGroupRequest{Id: link.FormatID(id), Name: patch.Name, CodeStrategy: (*string)(patch.Strategy), Archived: patch.Archived}
	if patch.CodeLength != nil {
		in.CodeLength = new(narrow(*patch.CodeLength))
	}
	err = c.call(ctx, broken, callTimeout, func(ctx context.Context, _ bool, to ...callopt.Option) error {
		out, err := c.kitex.UpdateGroup(ctx, in, to...)
		group = groupFrom(out.GetGroup())
		return err
	})
	return group, err
}
