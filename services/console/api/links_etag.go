package api

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hopline/hopline/services/internal/link"
)

// setETag names the link's version. Clicks do not change it, or no edit of a busy
// link could ever match.
func setETag(c *Call, l link.Link) { c.Header("ETag", `"`+strconv.FormatInt(l.Version, 10)+`"`) }

// conditional returns the call's link, with the version that If-Match asks for.
// The creator compares it while the link is locked.
func (h linkRoutes) conditional(ctx context.Context, c *Call) (link.Ref, error) {
	ref, versions := c.Ref(), matchedVersions(c.Request.Header.GetAll("If-Match"))
	if len(versions) == 0 {
		return ref, nil
	}
	if ref.IfVersion = versions[0]; len(versions) == 1 {
		return ref, nil
	}
	l, _, err := h.links.Find(ctx, c.Actor, c.Ref())
	if slices.Contains(versions, l.Version) {
		ref.IfVersion = l.Version
	}
	return ref, err
}

// matchedVersions returns nil if any version will do, and -1 for a tag that is no
// version. A weak tag counts, because a proxy that compresses makes ours weak.
func matchedVersions(headers []string) (versions []int64) {
	for _, header := range headers {
		for tag := range strings.SplitSeq(header, ",") {
			if tag = strings.TrimSpace(tag); tag == "*" {
				return nil
			}
			version, err := strconv.ParseInt(strings.Trim(strings.TrimPrefix(tag, "W/"), `"`), 10, 64)
			if err != nil || version < 1 {
				version = -1
			}
			versions = append(versions, version)
		}
	}
	return versions
}
