package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// onSmallDisk gives a stopped process a file system of its own for its data,
// and returns the path by which the test reaches it.
func onSmallDisk(t *testing.T, p *rig.Process) (dir string) {
	holder := exec.Command(rig.Tool(t, "unshare"), "--map-root-user", "--mount", "sh", "-c",
		`mkdir -p "$0" && mount -t tmpfs -o size=48m tmpfs "$0" && echo mounted && read -r _`, p.DataDir)
	input, _ := holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		input.Close()
		_ = holder.Wait()
	})
	if !bufio.NewScanner(output).Scan() {
		if os.Getenv("CI") != "" {
			t.Fatal("cannot mount a file system in a user namespace")
		}
		t.Skip("this system does not let a user namespace mount a file system")
	}
	pid := strconv.Itoa(holder.Process.Pid)
	p.Wrapper = []string{rig.Tool(t, "nsenter"), "--target", pid, "--user", "--mount", "--preserve-credentials"}
	return filepath.Join("/proc", pid, "root", p.DataDir)
}

func fillDisk(t *testing.T, path string) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Write(make([]byte, 48<<20)); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk gave %v", err)
	}
}

func TestAFullDiskIsNamedAndRedirectsGoOn(t *testing.T) {
	in := rig.Start(t, rig.Single, rig.Stopped(), rig.Flags("--spool-size", "1MB"))
	node := in.Node(0)
	filler := filepath.Join(onSmallDisk(t, node), "filler")
	in.Start(t)
	api := in.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/kept"})
	wantFull := func() {
		t.Helper()
		in.Open(t, link.Code).WantRedirect(link.URL)
		in.Open(t, rig.Unique("absent")).Want(http.StatusNotFound)
		// The first writes may still fit the room that the database has.
		var answer *rig.Response
		rig.Eventually(t, func() error {
			if answer = api.Post("/api/v1/links", rig.JSON{"url": "https://example.com/more"}); answer.Status == http.StatusCreated {
				return fmt.Errorf("there is still room: %v", answer)
			}
			return nil
		})
		answer.WantProblem(http.StatusServiceUnavailable, "disk full")
		api.Upload("/api/v1/campaigns", "people.csv", []byte("url\nhttps://example.com/a\n"), nil).WantProblem(http.StatusServiceUnavailable, "disk full")
	}
	node.Stop(t)
	for range 2 {
		fillDisk(t, filler)
		node.Start(t)
		fillDisk(t, filler)
		wantFull()
		node.Stop(t)
	}
	fillDisk(t, filler)
	node.Start(t)
	node.Kill()
	fillDisk(t, filler)
	node.Start(t)
	wantFull()

	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	made := api.CreateLink(rig.JSON{"url": "https://example.com/after"})
	in.Open(t, made.Code).WantRedirect(made.URL)
}
