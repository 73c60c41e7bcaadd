package campaigndb

import (
	"slices"
	"testing"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestPeopleAreFoundInTheCampaignsOfFormat1(t *testing.T) {
	storetest.EachOld(t, func(t *testing.T, s *store.Store) {
		const spec = `{"layout":{"format":"csv","first_row":1,"width":1,"template":"https://a.com/?u={A}"},"chunks":1}`
		for id, phone := range map[int]string{7: "13800138000", 8: "13900139000", 9: ""} {
			erasedAt := 0
			if phone == "" {
				erasedAt = 3
			}
			if _, err := s.Shard(0).Exec(t.Context(), "INSERT INTO $.jobs VALUES (1, ?, 1, 'campaign', 'done', 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 2, ?, 'old', '', ?)", id, erasedAt, spec); err != nil {
				t.Fatal(err)
			}
			if _, err := s.Shard(0).Exec(t.Context(), "INSERT INTO $.job_chunks VALUES (1, ?, 0, ?)", id, campaign.EncodeRows([]sheet.Row{{Number: 1, Cells: []string{phone}}})); err != nil {
				t.Fatal(err)
			}
		}
	}, func(t *testing.T, s *store.Store) {
		person, err := campaign.PersonWith("+86 138 0013 8000")
		if err != nil {
			t.Fatal(err)
		}
		// The erased one may have the number in a link.
		chunks, err := ChunksWith(t.Context(), s.Shard(0), 1, person)
		slices.SortFunc(chunks, func(a, b Chunk) int { return int(a.JobID - b.JobID) })
		if want := []Chunk{{1, 7, 0}, {1, 9, 0}}; err != nil || !slices.Equal(chunks, want) {
			t.Errorf("got %v (%v), want %v", chunks, err, want)
		}
	})
}
