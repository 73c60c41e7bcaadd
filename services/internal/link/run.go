package link

import (
	"encoding/binary"

	"github.com/twmb/murmur3"
)

// RunLength is how many consecutive ids a Run spans. It is frozen, as Run.Hash is.
const RunLength = 4096

// Run names the links of a group whose ids lie in one span. The links of a send
// are made together, so they fill their runs, and nodes load them by the run.
type Run struct{ GroupID, Number int64 }

// RunOf returns the run that holds a link.
func RunOf(groupID, linkID int64) Run { return Run{groupID, linkID / RunLength} }

// AllRuns stands in the change log for every run of a group. GroupHash cannot,
// since each large edit names it, and would void the runs that it did not touch.
func AllRuns(groupID int64) Run { return Run{groupID, -1} }

// First returns the lowest id that the run may hold.
func (r Run) First() int64 { return r.Number * RunLength }

// Hash stands for the run in the change log.
func (r Run) Hash() uint64 {
	var both [16]byte
	binary.LittleEndian.PutUint64(both[:], uint64(r.GroupID))
	binary.LittleEndian.PutUint64(both[8:], uint64(r.Number))
	return murmur3.Sum64(both[:])
}
