//go:build !unix

package web

import "math"

func openFileLimit() int { return math.MaxInt32 }
