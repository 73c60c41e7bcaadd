package rig

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// Command prepares "hopline args..." to run in an empty folder, which is also its home, with no
// HOPLINE_ settings. It is killed if it outlasts the test or twice [Patience].
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	binary := Binary(t)
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cleanEnv(), "HOME="+cmd.Dir, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=", "XDG_STATE_HOME=")
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// Command is [Command] with the HOPLINE_URL and HOPLINE_KEY of the installation's administrator.
func (in *Installation) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := Command(t, args...)
	cmd.Env = append(cmd.Env, "HOPLINE_URL="+in.Consoles[0].URL(), "HOPLINE_KEY="+AdminKey)
	return cmd
}

// Run runs a client command, such as "shorten URL", against the installation.
func (in *Installation) Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Run(t, in.Command(t, args...))
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int

	args []string
	t    testing.TB
}

// Run runs any program to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode(), args: cmd.Args, t: t}
}

// String describes the result for a failure message.
func (r Result) String() string {
	return fmt.Sprintf("%q exited with %d\nstdout: %.2000s\nstderr: %.2000s", r.args, r.ExitCode, r.Stdout, r.Stderr)
}

// WantSuccess ends the test unless the command exited with 0, and returns its trimmed output.
func (r Result) WantSuccess() string {
	r.t.Helper()
	if r.ExitCode != 0 {
		r.t.Fatal(r)
	}
	return strings.TrimSpace(r.Stdout)
}

// WantFailure ends the test unless the command exited with an error whose text holds each of
// the words, and did not crash.
func (r Result) WantFailure(words ...string) {
	r.t.Helper()
	if r.ExitCode <= 0 || strings.Contains(r.Stderr, "\ngoroutine ") {
		r.t.Fatalf("%v\nwant a plain error", r)
	}
	for _, word := range words {
		if !strings.Contains(r.Stderr, word) {
			r.t.Fatalf("%v\nwant an error that mentions %q", r, word)
		}
	}
}
