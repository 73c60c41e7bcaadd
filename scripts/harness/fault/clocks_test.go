package fault

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// clocks is a folder with a file for each process, which says how wrong its clock is.
type clocks string

// newClocks has the processes, which are stopped, run a build whose clocks can be set.
func newClocks(t *testing.T, in *rig.Installation) clocks {
	dir := t.TempDir()
	program := buildWithShiftedClock(t, dir)
	for _, p := range in.Processes {
		p.Program, p.Env = program, append(p.Env, "CLOCK_SHIFT_FILE="+filepath.Join(dir, p.Name))
	}
	return clocks(dir)
}

// jump moves a process's clock, and its cure is the jump back.
func (c clocks) jump(t testing.TB, process string, by time.Duration) cure {
	set := func(t testing.TB, by time.Duration) {
		must(t, os.WriteFile(filepath.Join(string(c), process), []byte(by.String()), 0o600))
	}
	set(t, by)
	return func(t testing.TB) { set(t, 0) }
}

// wantEffect makes sure that a jump reaches the program, which stamps a new group with its time.
func (c clocks) wantEffect(t *testing.T, in *rig.Installation) {
	for _, p := range in.Processes {
		defer c.jump(t, p.Name, time.Hour)(t)
	}
	rig.Eventually(t, func() error {
		stamp := in.API(t).Post("/api/v1/groups", rig.JSON{"name": rig.Unique("clock")}).Want(http.StatusCreated).Text("created_at")
		if at, err := time.Parse(time.RFC3339, stamp); err != nil || time.Until(at) < time.Hour/2 {
			return fmt.Errorf("an hour ahead, a group was created at %s", stamp)
		}
		return nil
	})
}

var (
	readsClock    = regexp.MustCompile(`\btime\.(Now|Since|Until)\b`)
	packageClause = regexp.MustCompile(`(?m)^package \w+$`)
)

// buildWithShiftedClock builds Hopline with its own readings of the clock sent to
// testdata/shiftedclock. Libraries keep the machine's time. No file of the checkout changes.
func buildWithShiftedClock(t *testing.T, dir string) (program string) {
	const home = "services/internal/shiftedclock"
	replace := map[string]string{rig.Path(home + "/clock.go"): rig.Path("scripts/harness/fault/testdata/shiftedclock/clock.go")}
	must(t, filepath.WalkDir(rig.Path("services"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil || !readsClock.Match(source) || !strings.Contains(string(source), `"time"`) {
			return err
		}
		source = readsClock.ReplaceAll(source, []byte("shiftedclock.$1"))
		source = packageClause.ReplaceAll(source, []byte(`$0; import "github.com/hopline/hopline/`+home+`"`))
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		return os.WriteFile(replace[path], append(source, "\nvar _ func() time.Time = shiftedclock.Now\n"...), 0o600)
	}))
	overlay, err := json.Marshal(rig.JSON{"Replace": replace})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))

	program = filepath.Join(dir, "hopline")
	build := exec.Command("go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, "./services/hopline")
	build.Dir, build.Env = rig.Path("."), append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	rig.Run(t, build).WantSuccess()
	return program
}
