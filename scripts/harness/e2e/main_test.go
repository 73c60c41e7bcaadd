// Package e2e tests the built program from outside, as one process and as a cluster.
package e2e

import (
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
