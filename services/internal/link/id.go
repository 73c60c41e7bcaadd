package link

import (
	"strconv"

	"github.com/hopline/hopline/services/internal/problem"
)

// FormatID returns an id as callers see it. Zero, for none, is "".
func FormatID(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// ParseGroupID is the inverse of FormatID for a group. Text that is no id
// names no group, so the error is NotFound.
func ParseGroupID(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id <= 0 {
		return 0, GroupNotFound(text)
	}
	return id, nil
}

// GroupNotFound is the error for a group that does not exist, or that the
// caller may not know about.
func GroupNotFound(id string) error {
	return problem.New(problem.NotFound, "group_not_found", "there is no group with the id {id:.32q}", id)
}

// UnknownGroup is GroupNotFound for a group that a request's body names.
func UnknownGroup(id string) error {
	return problem.Field("group", "unknown_group", "{id:.32q} is not the id of a group in this workspace", id)
}

// UnknownDomain is the error for a domain that the caller may not use.
func UnknownDomain(host string) error {
	return problem.Field("domain", "unknown_domain", "{host:.64q} is not a domain of this workspace", host)
}
