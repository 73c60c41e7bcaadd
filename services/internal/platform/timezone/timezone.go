// Package timezone reads the names of time zones.
package timezone

import (
	"time"

	"github.com/hopline/hopline/services/internal/problem"
)

// Load returns the IANA zone with the given name, or UTC for "". Its error blames
// field. "Local" is refused, since it would differ between servers.
func Load(field, name string) (*time.Location, error) {
	location, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, problem.Field(field, "unknown_zone", "{name:.64q} is not an IANA time zone such as Asia/Shanghai or UTC", name)
	}
	return location, nil
}
