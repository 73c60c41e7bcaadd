package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// BenchmarkResults times results by a column against the sheet's report as CSV,
// which is the quicker of its formats. Run it with -benchtime 1x.
// HOPLINE_CAMPAIGN_ROWS changes its size.
//
// x-city is the time for a column of 300 values over the report's, and x-phone that
// for a column in which all differ. Each is the median of three, taken in turns.
func BenchmarkResults(b *testing.B) {
	n := 500_000
	if os.Getenv("HOPLINE_CAMPAIGN_ROWS") != "" {
		n = campaignRows(b)
	}
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		b.Run(string(mode), func(b *testing.B) {
			for b.Loop() {
				measureResults(b, mode, n)
			}
		})
	}
}

func measureResults(b *testing.B, mode rig.Mode, n int) {
	const rounds, clickEvery = 3, 25
	in := rig.Start(b, mode, rig.Copies(1))
	defer in.Kill()
	list := []byte("phone,city,url\n")
	for i := range n {
		list = fmt.Appendf(list, "138%08d,City %d,%s\n", i, i%300, recipientURL(i))
	}
	out := filepath.Join(b.TempDir(), "links.csv")
	id, _ := runLongCommand(b, in, func() {}, "campaign", "create", sheetSave(b, "list.csv", list), "-o", out)
	codes := sheetCodes(b, sheetLoad(b, out))
	rig.Concurrently(b, n/clickEvery, 16, func(i int) error { return in.Node(i).CheckRedirect(codes[i*clickEvery], recipientURL(i*clickEvery)) })
	in.WaitForClicks(b)

	api, address := in.API(b).Unchecked(), campaignsPath+"/"+id
	for _, by := range []string{"city", "phone"} {
		var results struct {
			Items []struct{ Recipients, Clicked int }
		}
		api.Get(address + "/results?by=column:" + by).Want(200).Decode(&results)
		recipients, clicked := 0, 0
		for _, item := range results.Items {
			recipients, clicked = recipients+item.Recipients, clicked+item.Clicked
		}
		if recipients != n || clicked != n/clickEvery {
			b.Fatalf("by %s, %d of %d clicked", by, clicked, recipients)
		}
	}
	queries := []string{"/sheet?report=true&format=csv", "/results?by=column:city", "/results?by=column:phone"}
	var seconds [3][]float64
	for range rounds {
		for i, query := range queries {
			start := time.Now()
			api.Get(address + query).Want(200)
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(seconds[i]))[rounds/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "report-s")
	b.ReportMetric(median(1)/median(0), "x-city")
	b.ReportMetric(median(2)/median(0), "x-phone")
	b.ReportMetric(peakServerMegabytes(in), "server-MB")
}
