package client

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/cloudwego/kitex/pkg/kerrors"
)

// The codes of refusals, as [Code] and the errors within a batch give them.
// docs/errors.md says what each means.
const (
	CodeUnauthenticated      = "unauthenticated"
	CodeForbidden            = "forbidden"
	CodeRateLimited          = "rate_limited"
	CodeServerBusy           = "server_busy"
	CodeBodyTooLarge         = "body_too_large"
	CodeBatchTooLarge        = "batch_too_large"
	CodeIdempotencyKeyReused = "idempotency_key_reused"
	CodeLinkNotFound         = "link_not_found"
	CodeGroupNotFound        = "group_not_found"
	CodeCodeTaken            = "code_taken"
	CodeExternalIDTaken      = "external_id_taken"
	CodeCodeSpaceFull        = "code_space_full"
	CodeVersionConflict      = "version_conflict"
	CodeLinkNotDeleted       = "link_not_deleted"
	CodeDefaultGroup         = "default_group"
	CodeGroupArchived        = "group_archived"
	CodeTooManyGroups        = "too_many_groups"
	CodeUnknownDomain        = "unknown_domain"
	CodeUnknownGroup         = "unknown_group"
	CodeUnknownField         = "unknown_field"
	CodeUnknownVersion       = "unknown_version"
	CodeImmutableField       = "immutable_field"
	CodeMissingField         = "missing_field"
	CodeMissingURL           = "missing_url"
	CodeMissingScheme        = "missing_scheme"
	CodeInvalidURL           = "invalid_url"
	CodeURLTooLong           = "url_too_long"
	CodeSchemeNotAllowed     = "scheme_not_allowed"
	CodeOwnDomain            = "own_domain"
	CodeBlockedHost          = "blocked_host"
	CodeInvalidCode          = "invalid_code"
	CodeReservedCode         = "reserved_code"
	CodeInvalidOption        = "invalid_option"
	CodeInvalidText          = "invalid_text"
	CodeInvalidTag           = "invalid_tag"
	CodeInvalidName          = "invalid_name"
	CodeInvalidCursor        = "invalid_cursor"
	CodeTooLong              = "too_long"
	CodeTooMany              = "too_many"
)

// Code returns the stable code of a refusal, after which nothing has been changed.
// It returns "" for any other error, such as a timeout or a database that did not
// answer, after which the outcome of a write is unknown.
func Code(err error) string {
	if refused, ok := kerrors.FromBizStatusError(err); ok && refused.BizStatusCode() < http.StatusInternalServerError {
		return refused.BizExtra()["code"]
	}
	return ""
}

// Retryable reports whether the same call may succeed later. Unless [Code] names a
// refusal it may have taken effect, so send a create again only with its idempotency key.
func Retryable(err error) bool {
	if refused, ok := kerrors.FromBizStatusError(err); ok {
		return refused.BizStatusCode() == http.StatusTooManyRequests || refused.BizStatusCode() == http.StatusServiceUnavailable
	}
	return kerrors.IsTimeoutError(err) || errors.Is(err, kerrors.ErrGetConnection) || errors.Is(err, kerrors.ErrRemoteOrNetwork)
}

// RetryAfter returns how long to wait before sending a [Retryable] call again: what
// the creator asked for, or else a second.
func RetryAfter(err error) time.Duration {
	if refused, ok := kerrors.FromBizStatusError(err); ok {
		if ms, _ := strconv.ParseInt(refused.BizExtra()["retry_after_ms"], 10, 64); ms > 0 {
			return time.Duration(ms) * time.Millisecond
		}
	}
	return time.Second
}
