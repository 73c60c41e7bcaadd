package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hopline/hopline/scripts/harness/rig"
)

func TestAGeneratedPythonClientDownloadsFiles(t *testing.T) {
	generator, err := filepath.EvalSymlinks(rig.Tool(t, "openapi-python-client"))
	if err != nil {
		t.Fatal(err)
	}
	in, dir := rig.Start(t, rig.Single), t.TempDir()
	// The hooks would only tidy the generated code.
	if err := os.WriteFile(filepath.Join(dir, "config.yaml"), []byte("post_hooks: []\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(program string, args ...string) rig.Result {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, []string{"PYTHONPATH=" + dir}
		return rig.Run(t, cmd)
	}
	made := run(generator, "generate", "--path", rig.Path("idl/openapi.yaml"), "--meta", "none", "--config", "config.yaml")
	if made.WantSuccess(); strings.Contains(made.Stdout+made.Stderr, "WARNING") {
		t.Errorf("a part of the description was left out: %v", made)
	}
	api := in.API(t)
	link := api.CreateLink(rig.JSON{"url": "https://example.com/"})
	in.Open(t, link.Code).Want(302)
	api.WaitClicks(link.Code, 1, 0)
	// The generator's own Python has the libraries that its clients need.
	run(filepath.Join(filepath.Dir(generator), "python"), rig.Path("scripts/harness/e2e/testdata/downloads.py"), in.Consoles[0].URL(), rig.AdminKey,
		link.Code, finishedJob(t, api, "/api/v1/campaigns"), finishedJob(t, api, "/api/v1/imports")).WantSuccess()
}
