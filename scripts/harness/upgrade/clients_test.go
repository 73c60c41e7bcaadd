package upgrade

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// Each client does the same against a server of each version, and must be told the same.
func TestReleasedClientsWork(t *testing.T) {
	t.Parallel()
	old := planReleased(t, rig.Single)
	old.Start(t)
	current := rig.Start(t, rig.Single, settings, rig.Flags("--base-url", old.BaseURL))

	for _, protocol := range []string{"kitex", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			call := func(in *rig.Installation) (answers []any) {
				out := rig.Run(t, exec.Command(released(t, "client"), protocol, in.Creators[0].RPCAddr, rig.AdminKey)).WantSuccess()
				if strings.Count(out, `"refused"`) != 2 {
					t.Errorf("want only a taken code and a deleted link refused:\n%s", out)
				}
				for line := range strings.Lines(out) {
					answers = append(answers, parseJSON(t, []byte(line)))
				}
				return answers
			}
			wantSame(t, "the answers", call(old), call(current), "id", "group", "created_at", "updated_at")
		})
	}
	t.Run("commands", func(t *testing.T) { wantSame(t, "the output", runCommands(t, old), runCommands(t, current)) })
}

// An operator's scripts and settings name these.
func TestReleasedFlagsRemain(t *testing.T) {
	t.Parallel()
	subcommand, flag := regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]`), regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)\b`)
	checked := 0
	var walk func(command string)
	walk = func(command string) {
		args := strings.Fields(command + " --help")
		was, is := rig.Run(t, asReleased(t, rig.Command(t, args...))).WantSuccess(), rig.Run(t, rig.Command(t, args...)).WantSuccess()
		for _, match := range flag.FindAllStringSubmatch(was, -1) {
			if checked++; !strings.Contains(is, match[1]+" ") {
				t.Errorf("hopline%s has lost %s", command, match[1])
			}
		}
		for _, match := range subcommand.FindAllStringSubmatch(was, -1) {
			if name := match[1]; name != "help" && name != "completion" {
				walk(command + " " + name)
			}
		}
	}
	if walk(""); checked < 200 {
		t.Errorf("the release's help gave only %d flags", checked)
	}
}

var (
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ][\d:.]+Z?`)
	// rowError matches what comes before a failed row's reason: once the field, and now the cell.
	rowError = regexp.MustCompile(`\b(url|code): |row \d+, column "+\w+"+, value "+[^"]*"+: `)
)

// runCommands runs each of the release's commands that calls a server, and returns their output.
func runCommands(t *testing.T, in *rig.Installation) rig.JSON {
	dir, output := t.TempDir(), rig.JSON{}
	sheet := "name,url,code\nAda," + site + "sprnig/1,ada\n李雷," + site + "sprnig/2,li\nNobody,javascript:alert(1),nobody\n"
	must(t, os.WriteFile(filepath.Join(dir, "people.csv"), []byte(sheet), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "moved.csv"), []byte(moved), 0o600))
	run := func(line string) rig.Result {
		t.Helper()
		cmd := asReleased(t, in.Command(t, strings.Fields(line)...))
		cmd.Dir = dir
		result := rig.Run(t, cmd)
		text := rowError.ReplaceAllString(timestamp.ReplaceAllString(result.Stdout, "TIME"), "")
		printed := rig.JSON{"status": result.ExitCode, "messages": result.Stderr, "output": text}
		if strings.HasPrefix(text, "\ufeff") {
			printed["output"] = parseCSV(t, []byte(text))
		}
		output[line] = printed
		return result
	}
	succeed := func(lines ...string) (last string) {
		t.Helper()
		for _, line := range lines {
			last = run(line).WantSuccess()
		}
		return last
	}

	succeed("shorten " + site + " --code cli --title Title --tags a,b --expires-at 2099-01-01T00:00:00Z")
	run("shorten " + site + " --code cli").WantFailure("cli")
	id := succeed("campaign create people.csv --code-column code --preview", "campaign create people.csv --code-column code --utm-source sms -o links.xlsx")
	in.Open(t, "ada").WantRedirect(site + "sprnig/1?utm_source=sms")
	in.API(t).Unchecked().WaitClicks("ada", 1, 0)
	fix := "campaign fix " + id
	succeed(fix + " --undo " + succeed(fix+" --find sprnig --replace spring --dry-run", fix+" --find sprnig --replace spring"))
	succeed("campaign list", "campaign sheet "+id, "campaign sheet --failed "+id, "campaign report "+id, "campaign report --not-clicked --tz Asia/Shanghai "+id)
	succeed("import moved.csv --preview", "import moved.csv --dry-run", "import moved.csv", "import moved.csv -o -", "export", "export --tag old --search moved")
	run("campaign cancel " + id)
	run("campaign resume " + id)
	succeed("campaign erase " + id)
	return output
}
