package analytics

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"

	"github.com/hopline/hopline/services/internal/click/verdict"
	"github.com/hopline/hopline/services/internal/store/clickdb"
)

// assignWorkspace gives arrivals their workspace, its policy, and their day in its
// zone. It hashes the day into each visitor, so that the log cannot follow
// anyone from one day to the next.
func (w *Writer) assignWorkspace(arrivals []clickdb.Arrival, workspaceID int64, rules *verdict.Rules) {
	mac, scratch := hmac.New(sha256.New, w.visitorKey), make([]byte, 0, sha256.Size)
	for i := range arrivals {
		a := &arrivals[i]
		a.WorkspaceID, a.Zone, a.Day, a.Policy = workspaceID, rules.Zone, clickdb.DayOf(a.At, rules.Zone), rules.Policy
		if rules.Off {
			a.Watched, a.Signals = false, 0
		}
		mac.Reset()
		mac.Write(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(scratch, uint64(a.Day)), uint64(a.Visitor)))
		a.Visitor = int64(binary.BigEndian.Uint64(mac.Sum(scratch)))
	}
}
