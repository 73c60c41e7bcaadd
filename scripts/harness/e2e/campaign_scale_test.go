package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// campaignRows is the size of a large campaign: small enough for every run of
// the tests, unless HOPLINE_CAMPAIGN_ROWS asks for the real thing.
func campaignRows(t testing.TB) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv("HOPLINE_CAMPAIGN_ROWS"), "6000"))
	sheetCheck(t, err)
	return n
}

// peakMegabytes returns the most memory that a running process has held.
func peakMegabytes(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kilobytes float64
	_, _ = fmt.Sscan(string(rest), &kilobytes) // zero once it has exited, or without /proc
	return kilobytes * 1024 / 1e6
}

func peakServerMegabytes(in *rig.Installation) (peak float64) {
	for _, p := range in.Processes {
		peak = max(peak, peakMegabytes(p.PID()))
	}
	return peak
}

// runLongCommand runs a client command with no deadline of its own, and calls
// meanwhile until it ends. It returns the output and the peak memory, which is
// sampled: the figure that wait(2) reports includes this test's own.
func runLongCommand(t testing.TB, in *rig.Installation, meanwhile func(), args ...string) (output string, megabytes float64) {
	t.Helper()
	model := in.Command(t, args...)
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), model.Path, args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = model.Env, model.Dir, &stdout, &stderr
	sheetCheck(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				t.Fatalf("hopline %s: %v\n%s", strings.Join(args, " "), err, &stderr)
			}
			return strings.TrimSpace(stdout.String()), megabytes
		case <-time.After(10 * time.Millisecond):
			megabytes = max(megabytes, peakMegabytes(cmd.Process.Pid))
			meanwhile()
		}
	}
}

// wantRecipients opens every step-th link, on all nodes in turn.
func wantRecipients(t *testing.T, in *rig.Installation, codes []string, step int, destination func(string) string) {
	t.Helper()
	rig.Concurrently(t, len(codes)/step, 16, func(i int) error {
		return in.Node(i).CheckRedirect(codes[i*step], destination(recipientURL(i*step+1)))
	})
}

// wantStored checks every link of the group, and that there are no others.
func wantStored(t *testing.T, in *rig.Installation, group string, codes []string, destination func(string) string) {
	t.Helper()
	rows := sheetCells(t, in.API(t).Unchecked().Get("/api/v1/export?group="+group).Want(200).Body)
	stored, urls := map[string]string{}, sheetColumn(t, rows, "url")
	for i, code := range sheetCodes(t, rows) {
		stored[code] = urls[i]
	}
	if len(urls) != len(codes) {
		t.Fatalf("the group has %d links for %d rows", len(urls), len(codes))
	}
	for i, code := range codes {
		if want := destination(recipientURL(i + 1)); stored[code] != want {
			t.Fatalf("row %d: %s leads to %q, want %q", i+1, code, stored[code], want)
		}
	}
}

func asUploaded(url string) string { return url }
func asFixed(url string) string    { return strings.Replace(url, "/spring/", "/summer/", 1) }

// ordinaryWork returns a step of what other people do during a campaign.
func ordinaryWork(t *testing.T, in *rig.Installation) func() {
	api := in.API(t)
	return func() {
		link := api.CreateLink(rig.JSON{"url": "https://example.com/before"})
		for _, node := range in.Redirects {
			node.Open(t, link.Code).WantRedirect("https://example.com/before")
		}
		api.Patch(rig.LinkPath(link.Code), rig.JSON{"url": "https://example.com/after"}).Want(200)
		time.Sleep(time.Second) // the promise
		for _, node := range in.Redirects {
			node.Open(t, link.Code).WantRedirect("https://example.com/after")
		}
	}
}

func TestLargeCampaign(t *testing.T) {
	n := campaignRows(t)
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		var id, group string
		var codes []string
		for _, format := range []string{"csv", "xlsx"} {
			out := filepath.Join(t.TempDir(), "out."+format)
			var megabytes float64
			id, megabytes = runLongCommand(t, in, ordinaryWork(t, in), "campaign", "create", recipientsFile(t, format, n), "-o", out)
			t.Logf("%s: the command peaked at %.0f MB, the largest server process at %.0f MB", format, megabytes, peakServerMegabytes(in))
			rows := sheetLoad(t, out)
			if len(rows) != n+1 {
				t.Fatalf("%d rows came back", len(rows))
			}
			for i, row := range rows {
				sheetWant(t, row[:3], recipientCells(i)...)
			}
			group, codes = in.API(t).Get(campaignsPath+"/"+id).Text("group"), sheetCodes(t, rows)
			wantStored(t, in, group, codes, asUploaded)
			wantRecipients(t, in, codes, 30, asUploaded)
		}

		// A step of 20 meets links that the step of 30 has cached, and links that it has not.
		rewrite, _ := runLongCommand(t, in, func() {}, "campaign", "fix", id, "--find", "/spring/", "--replace", "/summer/")
		time.Sleep(time.Second) // the promise
		wantRecipients(t, in, codes, 20, asFixed)
		wantStored(t, in, group, codes, asFixed)

		runLongCommand(t, in, func() {}, "campaign", "fix", id, "--undo", rewrite)
		time.Sleep(time.Second)
		wantRecipients(t, in, codes, 20, asUploaded)
		wantStored(t, in, group, codes, asUploaded)
		t.Logf("the largest server process peaked at %.0f MB", peakServerMegabytes(in))
	})
}

// killMidway kills every creator once the job at path is under way, and brings
// back only the last, so that in a cluster the job may have to change nodes.
func killMidway(t *testing.T, in *rig.Installation, path, counter string) {
	t.Helper()
	api := in.API(t)
	for deadline := time.Now().Add(rig.Patience); api.Get(path).Want(200).JSON()[counter] == 0.0; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never started", path)
		}
	}
	for _, p := range in.Creators {
		p.Kill()
	}
	slices.Reverse(in.Creators)
	in.Creators[0].Start(t)
}

func TestJobsSurviveKill(t *testing.T) {
	const n = 10_000
	file, err := os.ReadFile(recipientsFile(t, "csv", n))
	sheetCheck(t, err)
	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
		api := in.API(t)
		job := startSheetJob(api, campaignsPath, string(file), nil)
		killMidway(t, in, job.path, "created")
		codes := sheetCodes(t, job.wait(t, n, 0).sheet(t, ""))
		wantStored(t, in, job.Group, codes, asUploaded)

		// Done twice to any link, this replacement would show.
		id := api.Post(job.rewrites()+"?wait=false", rig.JSON{"find": "/offer", "replace": "/offers"}).Want(202).Text("id")
		killMidway(t, in, job.rewrites()+"/"+id, "changed")
		rig.Eventually(t, func() error {
			if got := api.Get(job.rewrites() + "/" + id).JSON(); got["state"] != "done" || got["changed"] != float64(n) {
				return fmt.Errorf("the rewrite is %v", got)
			}
			return nil
		})
		wantStored(t, in, job.Group, codes, func(url string) string { return strings.Replace(url, "/offer", "/offers", 1) })
	}, rig.Env())
}
