package account

import (
	"strings"

	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/problem"
)

// Limits of what people make.
const (
	MaxLabel       = 200 // characters in the name of a workspace or key, a note or a reason
	MaxMemberships = 1000
	MaxMembers     = 10_000
	MaxBans        = 100_000
)

// CleanLabel trims and checks a short text that may be empty.
func CleanLabel(field, text string) (string, error) {
	text = strings.TrimSpace(text)
	return text, link.CheckText(field, text, MaxLabel)
}

// RequireLabel is CleanLabel for a text that must be given.
func RequireLabel(field, text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", problem.Field(field, "required", "is required")
	}
	return CleanLabel(field, text)
}

// CheckExpiry refuses a time that is set and not after now.
func CheckExpiry(expiresAt, now int64) error {
	if expiresAt != 0 && (expiresAt <= now || expiresAt > link.MaxTime) {
		return problem.Field("expires_at", "out_of_range", "must be in the future")
	}
	return nil
}

// NotFound is the refusal of an id that no such thing has.
func NotFound(noun string) error {
	return problem.New(problem.NotFound, noun+"_not_found", "there is no {noun} with that id", noun)
}

// TooMany is the refusal of one more than a limit allows.
func TooMany(what string, most int) error {
	return problem.New(problem.Conflict, "limit_reached", "the limit of {limit} {what} has been reached", most, what)
}
