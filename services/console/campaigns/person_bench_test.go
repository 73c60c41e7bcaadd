package campaigns

import (
	"flag"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/hopline/hopline/services/internal/account"
	"github.com/hopline/hopline/services/internal/auth"
	"github.com/hopline/hopline/services/internal/cache/directory"
	"github.com/hopline/hopline/services/internal/campaign"
	"github.com/hopline/hopline/services/internal/campaign/sheet"
	"github.com/hopline/hopline/services/internal/store"
	"github.com/hopline/hopline/services/internal/store/campaigndb"
	"github.com/hopline/hopline/services/internal/testkit/storetest"
)

var personRows = flag.Int("person-rows", 5_000_000, "rows among which BenchmarkFindPerson searches")

// BenchmarkFindPerson compares a search with reading the same rows, which only
// fetches and decodes them. They are stored as an upload stores them, without links.
func BenchmarkFindPerson(b *testing.B) {
	for name, config := range map[string]func(testing.TB) store.Config{"sqlite": storetest.SQLite, "mysql": storetest.MySQL} {
		b.Run(name, func(b *testing.B) {
			s, actor := benchService(b, storetest.Open(b, config(b)))
			db, job := storePeople(b, s, actor)
			var reading, finding time.Duration
			const searches = 5
			must(campaign.PersonWith("+86 13800138000")) // loads the table of calling codes, once a process
			for b.Loop() {
				start := time.Now()
				for seq := range job.Spec.Chunks {
					must(campaigndb.Rows(b.Context(), db, job, seq))
				}
				reading, start = time.Since(start), time.Now()
				for i := range searches {
					n := (2*i + 1) * *personRows / (2 * searches)
					if rows := must(s.FindPerson(b.Context(), actor, "+86 "+benchPhone(n))); len(rows) != 1 || rows[0].Number != int64(n+1) {
						b.Fatalf("row %d was found as %+v", n+1, rows)
					}
				}
				finding = time.Since(start) / searches
			}
			b.ReportMetric(reading.Seconds()*1000, "ms/read")
			b.ReportMetric(finding.Seconds()*1000, "ms/find")
			b.ReportMetric(finding.Seconds()/reading.Seconds(), "find/read")
			if name == "sqlite" {
				reportScrub(b, db)
			}
		})
	}
}

// reportScrub says how long an erasure holds up the writers of a file of this size.
func reportScrub(b *testing.B, db store.DB) {
	start := time.Now()
	must(0, db.Scrub(b.Context()))
	b.ReportMetric(time.Since(start).Seconds()*1000, "ms/scrub")
	var size float64
	must(0, db.Get(b.Context(), &size, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))
	b.ReportMetric(size/1e6, "MB")
}

func benchService(b *testing.B, s *store.Store) (*Service, account.Actor) {
	log := slog.New(slog.DiscardHandler)
	must(0, directory.SetBaseURL(b.Context(), s, "https://go.example", true))
	guard := must(auth.New(b.Context(), auth.Config{Store: s, AdminKey: adminKey, Log: log}))
	dir := must(directory.Open(b.Context(), s))
	return New(Config{Store: s, Directory: dir, Audit: guard.Record, Log: log}), must(guard.Authenticate(b.Context(), dir.Current(), account.Credential{Token: adminKey}))
}

// benchPhone scatters the numbers, and gives none twice.
func benchPhone(n int) string { return fmt.Sprintf("13%09d", n*7_654_321%1_000_000_000) }

func storePeople(b *testing.B, s *Service, actor account.Actor) (store.DB, campaign.Job) {
	job := campaign.Job{ID: 1, GroupID: must(s.group(b.Context(), actor, 0)).ID, WorkspaceID: actor.WorkspaceID, Kind: campaign.KindCampaign, State: campaign.Failed}
	job.Spec.Layout = campaign.Layout{Format: sheet.CSV, FirstRow: 1, Width: 4, Template: "https://a.com/?u={B}"}
	db := must(s.shard(b.Context(), job.GroupID))
	var rows []sheet.Row
	for n := range *personRows {
		rows = append(rows, sheet.Row{Number: int64(n + 1), Cells: []string{fmt.Sprint("Customer ", n), benchPhone(n), fmt.Sprintf("c%x@example.com", n*2_654_435_761), fmt.Sprint("City ", n%300)}})
		if len(rows) == 4000 || n == *personRows-1 {
			must(0, campaigndb.InsertChunks(b.Context(), db, job, job.Spec.Chunks, [][]byte{campaign.EncodeRows(rows)}))
			rows, job.Spec.Chunks = rows[:0], job.Spec.Chunks+1
		}
	}
	must(0, campaigndb.Insert(b.Context(), db, job))
	return db, job
}
