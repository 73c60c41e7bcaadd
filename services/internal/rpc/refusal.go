package rpc

import (
	"strconv"
	"strings"

	"github.com/cloudwego/kitex/pkg/kerrors"
	"github.com/cloudwego/kitex/pkg/remote/trans/nphttp2/codes"
	"github.com/cloudwego/kitex/pkg/remote/trans/nphttp2/status"

	pb "github.com/hopline/hopline/pkg/hoplinev1"
	"github.com/hopline/hopline/services/internal/problem"
)

// valuePrefix marks a problem's named values among the extras of a business error.
const valuePrefix = "value."

var grpcCodes = [...]codes.Code{
	problem.Internal: codes.Internal, problem.Malformed: codes.InvalidArgument, problem.Unauthenticated: codes.Unauthenticated,
	problem.Forbidden: codes.PermissionDenied, problem.NotFound: codes.NotFound, problem.Conflict: codes.AlreadyExists,
	problem.TooLarge: codes.InvalidArgument, problem.Invalid: codes.InvalidArgument,
	problem.RateLimited: codes.ResourceExhausted, problem.Unavailable: codes.Unavailable, problem.PreconditionFailed: codes.FailedPrecondition,
}

func refusal(p *problem.Error) error {
	extra := map[string]string{"code": p.Code, "field": p.Field, "retry_after_ms": strconv.FormatInt(p.RetryAfter.Milliseconds(), 10)}
	extra["variant"] = p.Variant
	for name, value := range p.Values {
		extra[valuePrefix+name] = value
	}
	err := kerrors.NewGRPCBizStatusErrorWithExtra(narrow(p.Kind.Status()), p.Detail, extra)
	if grpc, ok := err.(kerrors.GRPCStatusIface); ok {
		grpc.SetGRPCStatus(status.New(grpcCodes[p.Kind], p.Code+": "+p.Detail))
	}
	return err
}

// problemOfRefusal is the inverse of refusal.
func problemOfRefusal(refused kerrors.BizStatusErrorIface) *problem.Error {
	extra := refused.BizExtra()
	wait, _ := strconv.ParseInt(extra["retry_after_ms"], 10, 64)
	var values map[string]string
	for key, value := range extra {
		if name, ok := strings.CutPrefix(key, valuePrefix); ok {
			if values == nil {
				values = map[string]string{}
			}
			values[name] = value
		}
	}
	return problemFrom(&pb.Problem{
		Status: refused.BizStatusCode(), Code: extra["code"], Detail: refused.BizMessage(), Field: extra["field"],
		RetryAfterMs: wait, Variant: extra["variant"], Values: values,
	})
}
