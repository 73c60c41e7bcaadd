package server

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes address space and no memory.
var ballast []byte

// paceCollector lets 32 MB of garbage gather, plus half the live heap, unless the
// operator has settings of their own. Go's default, as much garbage as live heap,
// collects many times a second in a small process and doubles a large one.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && ballast == nil {
		ballast = make([]byte, 64<<20)
		debug.SetGCPercent(50)
	}
}
