// Package upgrade runs the first release, built from git history, and holds this version to what
// that one stored and answered.
package upgrade

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

const firstRelease = "c96b628276430b1690c68aab08484802e1ac7b08"

func TestMain(m *testing.M) { rig.Main(m) }

var errNoCommit = errors.New("this checkout lacks the first release; get it with: git fetch origin " + firstRelease)

// buildRelease returns a folder in the user's cache that holds the release's program, and
// testdata/client built against its pkg/.
var buildRelease = sync.OnceValues(func() (string, error) {
	client, err := os.ReadFile("testdata/client/main.go")
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	built := filepath.Join(cache, "hopline", fmt.Sprintf("release-%s-%08x", firstRelease, crc32.ChecksumIEEE(client)))
	if _, err := os.Stat(built); err == nil {
		return built, nil
	}
	if exec.Command("git", "cat-file", "-e", firstRelease).Run() != nil {
		return "", errNoCommit
	}
	build := exec.Command("sh", "-euc", buildScript, "sh", firstRelease, built)
	build.Dir = rig.Path(".")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the first release: %w\n%s", err, out)
	}
	return built, nil
})

// The release's source is built unchanged, but with today's go.mod and the flags of rig.Binary, so
// every library comes from the compile cache. Its own go.mod pins older x/net, x/text and x/crypto,
// and most other libraries would be compiled again on top of those.
const buildScript = `
mkdir -p "$(dirname "$2")"
work=$(mktemp -d "$2.XXXXXX")
trap 'rm -rf "$work"' EXIT
git archive "$1" | tar -x -C "$work"
cp -R go.mod go.sum scripts/harness/upgrade/testdata/client "$work"
GOWORK=off CGO_ENABLED=0 go build -C "$work" -buildvcs=false -o built/ ./services/hopline ./client
[ -d "$2" ] || mv "$work/built" "$2"
`

// released returns the path of the release's "hopline" or "client".
func released(t *testing.T, program string) string {
	t.Helper()
	dir, err := buildRelease()
	if errors.Is(err, errNoCommit) {
		t.Skip(err)
	}
	must(t, err)
	return filepath.Join(dir, program)
}

// settings are understood by both versions.
var settings = rig.Flags("--shards", "4", "--trusted-proxies", "127.0.0.1", "--country-header", "CF-IPCountry")

// planReleased returns a stopped installation whose processes run the first release.
func planReleased(t *testing.T, mode rig.Mode) *rig.Installation {
	t.Helper()
	program := released(t, "hopline")
	in := rig.Start(t, mode, rig.Stopped(), settings)
	for _, p := range in.Processes {
		p.Program = program
	}
	return in
}

// asReleased makes one of rig's commands run the first release.
func asReleased(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	cmd.Path = released(t, "hopline")
	return cmd
}

// operation is an operator's command on an installation's storage.
func operation(t *testing.T, in *rig.Installation, args ...string) *exec.Cmd {
	t.Helper()
	return rig.Command(t, append(args, in.StorageFlags()...)...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
