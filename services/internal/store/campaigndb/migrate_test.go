package campaigndb

import (
	"testing"

	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/platform/password"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

func TestTheUpgradeHashesThePasswordsOfAStoppedImport(t *testing.T) {
	check := func(t *testing.T, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	storetest.EachOld(t, func(t *testing.T, s *store.Store) {
		const spec = `{"layout":{"format":"csv","header_row":1,"first_row":2,"header":["code","password"],"width":2,"columns":{"code":0,"password":1}},"chunks":2}`
		_, err := s.Shard(0).Exec(t.Context(), "INSERT INTO $.jobs VALUES (1, 7, 1, 'import', 'failed', 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 1, 2, 0, 'old', 'it was cancelled', ?)", spec)
		check(t, err)
		rows := []sheet.Row{{Number: 1, Cells: []string{"code", "password"}}, {Number: 2, Cells: []string{"a", "sesame"}}, {Number: 3, Cells: []string{"b"}}}
		_, err = s.Shard(0).Exec(t.Context(), "INSERT INTO $.job_chunks VALUES (1, 7, 0, ?)", campaign.EncodeRows(rows))
		check(t, err)
	}, func(t *testing.T, s *store.Store) {
		job, _, err := Get(t.Context(), s.Shard(0), 1, 7)
		check(t, err)
		rows, err := Rows(t.Context(), s.Shard(0), job, 0)
		check(t, err)
		hashed, err := password.Verify(t.Context(), rows[1].Text(1), "sesame")
		check(t, err)
		if !hashed || rows[0].Text(1) != "password" || rows[2].Text(1) != "" || job.Reason() != "it was cancelled" {
			t.Errorf("the job is %+v with the rows %+v", job, rows)
		}
	})
}
