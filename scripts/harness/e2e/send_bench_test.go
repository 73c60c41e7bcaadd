package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// BenchmarkSend times a campaign with two links and a message, from the file to
// the returned sheet. x-one-link is its time over that of a plain campaign of the
// same file. Each has a new installation. Run it with -benchtime 1x.
func BenchmarkSend(b *testing.B) {
	rows, err := strconv.Atoi(cmp.Or(os.Getenv("HOPLINE_CAMPAIGN_ROWS"), "500000"))
	sheetCheck(b, err)
	file := recipientsFile(b, "csv", rows)
	for _, mode := range []rig.Mode{rig.Single, rig.Cluster} {
		b.Run(string(mode), func(b *testing.B) {
			for b.Loop() {
				plain, plainMegabytes := timeCampaign(b, mode, file, rows)
				send, megabytes := timeCampaign(b, mode, file, rows, "--link", "offer={url}", "--link", "stop=https://shop.example.com/stop?u={phone}",
					"--opt-out", "stop", "--message", "{姓名}, spring offers are here: {link:offer} Opt out: {link:stop}")
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(plain.Seconds(), "one-link-s")
				b.ReportMetric(plainMegabytes, "one-link-MB")
				b.ReportMetric(send.Seconds(), "send-s")
				b.ReportMetric(megabytes, "send-MB")
				b.ReportMetric(send.Seconds()/plain.Seconds(), "x-one-link")
			}
		})
	}
}

func timeCampaign(b *testing.B, mode rig.Mode, file string, rows int, flags ...string) (took time.Duration, serverMegabytes float64) {
	in := rig.Start(b, mode, rig.Copies(1))
	defer in.Kill()
	start := time.Now()
	id, _ := runLongCommand(b, in, func() {}, append([]string{"campaign", "create", file, "-o", filepath.Join(b.TempDir(), "out.csv")}, flags...)...)
	took = time.Since(start)
	if created := in.API(b).Get(campaignsPath + "/" + id).JSON()["created"]; created != float64(rows) {
		b.Fatalf("%v of %d rows got links", created, rows)
	}
	return took, peakServerMegabytes(in)
}
