package e2e

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite" // for the baseline

	"github.com/hopline/hopline/scripts/harness/rig"
)

// BenchmarkCampaign times "hopline campaign create", from the file to the
// returned sheet, on a new installation. Run it with -benchtime 1x.
//
// x-raw is its rate over that of 1,000-row inserts of the same URLs, on the
// same database, into a table keyed by a random code: the least that any
// shortener stores. x-append compares with a table keyed by row number.
func BenchmarkCampaign(b *testing.B) {
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		for _, format := range []string{"csv", "xlsx"} {
			for _, n := range []int{50_000, 500_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", mode, format, n), func(b *testing.B) {
					for b.Loop() {
						measureCampaign(b, mode, format, n)
					}
				})
			}
		}
	}
}

func measureCampaign(b *testing.B, mode rig.Mode, format string, n int) {
	file, in := recipientsFile(b, format, n), rig.Start(b, mode, rig.Copies(1))
	defer in.Kill()
	raw := timeRawInserts(b, in, n, "VARBINARY(16)", func(int) any { return "k" + rand.Text()[:6] })
	appended := timeRawInserts(b, in, n, "INTEGER", func(i int) any { return i })

	start := time.Now()
	id, command := runLongCommand(b, in, func() {}, "campaign", "create", file, "-o", filepath.Join(b.TempDir(), "out."+format))
	took := time.Since(start)
	if created := in.API(b).Get(campaignsPath + "/" + id).JSON()["created"]; created != float64(n) {
		b.Fatalf("%v links for %d rows", created, n)
	}
	start = time.Now()
	runLongCommand(b, in, func() {}, "campaign", "fix", id, "--find", "/spring/", "--replace", "/summer/")

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(time.Since(start).Seconds(), "fix-s")
	b.ReportMetric(took.Seconds(), "create-s")
	b.ReportMetric(float64(n)/took.Seconds(), "rows/s")
	b.ReportMetric(raw.Seconds()/took.Seconds(), "x-raw")
	b.ReportMetric(appended.Seconds()/took.Seconds(), "x-append")
	b.ReportMetric(peakServerMegabytes(in), "server-MB")
	b.ReportMetric(command, "command-MB")
}

// rawDatabase connects to a scratch database that is as durable as Hopline's.
func rawDatabase(b *testing.B, in *rig.Installation) (db *sql.DB, drop func()) {
	if in.Mode == rig.Single {
		db, err := sql.Open("sqlite", "file:"+filepath.Join(b.TempDir(), "raw.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)")
		sheetCheck(b, err)
		return db, func() { sheetCheck(b, db.Close()) }
	}
	cfg, err := mysql.ParseDSN(in.Servers.MySQL[0])
	sheetCheck(b, err)
	cfg.DBName, cfg.InterpolateParams = "", true
	db, err = sql.Open("mysql", cfg.FormatDSN())
	sheetCheck(b, err)
	db.SetMaxOpenConns(1)
	execRaw(b, db, "CREATE DATABASE "+in.Prefix+"_raw")
	execRaw(b, db, "USE "+in.Prefix+"_raw")
	return db, func() {
		execRaw(b, db, "DROP DATABASE "+in.Prefix+"_raw")
		sheetCheck(b, db.Close())
	}
}

func execRaw(b *testing.B, db *sql.DB, query string, args ...any) {
	_, err := db.ExecContext(b.Context(), query, args...)
	sheetCheck(b, err)
}

func timeRawInserts(b *testing.B, in *rig.Installation, n int, keyType string, key func(i int) any) time.Duration {
	const batch = 1000
	db, drop := rawDatabase(b, in)
	defer drop()
	values, seen := make([]any, 0, 2*n), map[any]bool{}
	for len(values) < 2*n {
		if k := key(len(values) / 2); !seen[k] {
			values, seen[k] = append(values, k, recipientURL(len(values)/2+1)), true
		}
	}
	execRaw(b, db, "CREATE TABLE urls (k "+keyType+" PRIMARY KEY, url TEXT NOT NULL)")
	insert := "INSERT INTO urls VALUES (?,?)" + strings.Repeat(",(?,?)", batch-1)
	start := time.Now()
	for ; len(values) > 0; values = values[2*batch:] {
		execRaw(b, db, insert, values[:2*batch]...)
	}
	return time.Since(start)
}
