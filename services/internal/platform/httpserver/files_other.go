//go:build !unix

package httpserver

import "math"

func openFileLimit() int { return math.MaxInt32 }
