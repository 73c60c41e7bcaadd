package campaigndb

import (
	"testing"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/link"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestTheUpgradeLeadsFromOldLinksToTheirRows(t *testing.T) {
	// outcomes takes a link's id for each row, or 0.
	outcomes := func(ids ...int64) []byte {
		all := make([]campaign.Outcome, len(ids))
		for i, id := range ids {
			if id != 0 {
				all[i].Links = []campaign.Made{{ID: id, DomainID: 1, Code: "x"}}
			}
		}
		return campaign.EncodeOutcomes(all)
	}
	storetest.EachOld(t, func(t *testing.T, s *store.Store) {
		exec := func(query string, args ...any) {
			if _, err := s.Shard(0).Exec(t.Context(), query, args...); err != nil {
				t.Fatal(err)
			}
		}
		for id, kind := range map[int]string{7: "campaign", 8: "import"} {
			exec("INSERT INTO $.jobs VALUES (1, ?, 1, ?, 'done', 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 1, 2, 0, 'old', '', '{}')", id, kind)
		}
		exec("INSERT INTO $.job_outcomes VALUES (1, 7, 0, ?), (1, 7, 1, ?), (1, 8, 0, ?)", outcomes(0, 1, 2, 0, 3, 5), outcomes(6), outcomes(4))
		exec("INSERT INTO $.link_counts (group_id, link_id) VALUES (1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6), (1, 7)")
	}, func(t *testing.T, s *store.Store) {
		row := func(seq int64, index int) link.Recipient {
			return link.Recipient{JobID: 7, Position: campaign.Position(seq, index)}
		}
		for id, want := range map[int64]link.Recipient{1: row(0, 1), 2: row(0, 2), 3: row(0, 4), 4: {}, 5: row(0, 5), 6: row(1, 0), 7: {}, 99: {}} {
			if got, err := RecipientOf(t.Context(), s.Shard(0), 1, id); got != want || err != nil {
				t.Errorf("link %d is for %+v (%v), want %+v", id, got, err, want)
			}
		}
	})
}
