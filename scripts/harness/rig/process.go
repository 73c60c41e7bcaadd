package rig

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Process is one "hopline serve". It keeps its addresses and data across restarts. Only one
// goroutine at a time may start, stop or signal it.
type Process struct {
	Name    string // "hopline" in single mode, else such as "redirect1"
	Addr    string // of --listen
	RPCAddr string
	OpsAddr string
	DataDir string

	// Args and Env may be changed before a restart. Of two equal flags, the later one counts.
	Args []string
	Env  []string
	// Wrapper is a command, such as prlimit, that the program is run under.
	Wrapper []string
	// Program is run in place of [Binary], if it is set.
	Program string

	logFile string
	cmd     *exec.Cmd     // nil while stopped on purpose
	exited  chan struct{} // closed once cmd has been waited for
}

// URL is the process's HTTP address, with no trailing slash.
func (p *Process) URL() string { return "http://" + p.Addr }

// PID is the id of the running process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Start runs a stopped process again and waits until it is ready.
func (p *Process) Start(t testing.TB) {
	t.Helper()
	p.Launch(t)
	p.WaitReady(t)
}

// Launch is Start without the wait.
func (p *Process) Launch(t testing.TB) {
	t.Helper()
	if p.Running() {
		t.Fatalf("%s is already running", p.Name)
	}
	log, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(t, err)
	defer log.Close()

	argv := append(append(append([]string{}, p.Wrapper...), cmp.Or(p.Program, Binary(t))), p.Args...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(cleanEnv(), p.Env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()
	check(t, cmd.Start())

	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // The outcome is read from cmd.ProcessState.
		close(exited)
	}()
}

// WaitReady waits until /readyz answers 200.
func (p *Process) WaitReady(t testing.TB) {
	t.Helper()
	Eventually(t, func() error {
		if !p.Running() {
			t.Fatalf("%s ended before it was ready:\n%s", p.Name, lastLines(p.Log(), logLines))
		}
		ready, err := p.TryOps("/readyz")
		if err != nil {
			return fmt.Errorf("%s is not ready: %w", p.Name, err)
		}
		return ready.Check(http.StatusOK)
	})
}

// Running reports whether the process exists, frozen or not.
func (p *Process) Running() bool {
	if p.cmd == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Stop sends SIGTERM, and fails the test unless the process then exits with status 0.
func (p *Process) Stop(t testing.TB) {
	t.Helper()
	p.signal(t, syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.signal(t, syscall.SIGQUIT)
		<-p.exited
		t.Fatalf("%s did not stop within %v:\n%s", p.Name, Patience, p.Log())
	}
	state := p.cmd.ProcessState
	p.cmd = nil
	if !state.Success() {
		t.Fatalf("%s answered SIGTERM with %v", p.Name, state)
	}
}

// Kill is kill -9. It returns once the process is gone, and does nothing to a stopped one.
func (p *Process) Kill() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // It may have ended by itself.
		<-p.exited
		p.cmd = nil
	}
}

// Restart is Stop and then Start.
func (p *Process) Restart(t testing.TB) {
	t.Helper()
	p.Stop(t)
	p.Start(t)
}

// Freeze suspends the process, which keeps its connections open and answers none of them.
func (p *Process) Freeze(t testing.TB) {
	t.Helper()
	p.signal(t, syscall.SIGSTOP)
}

// Thaw undoes Freeze.
func (p *Process) Thaw(t testing.TB) {
	t.Helper()
	p.signal(t, syscall.SIGCONT)
}

func (p *Process) signal(t testing.TB, signal syscall.Signal) {
	t.Helper()
	if !p.Running() {
		t.Fatalf("%s is not running", p.Name)
	}
	check(t, p.cmd.Process.Signal(signal))
}

// Log returns all that the process has printed, over all its starts.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logFile) // Absent until the first start.
	return string(log)
}

// Ops gets a path, such as "/readyz", from the operations port.
func (p *Process) Ops(t testing.TB, path string) *Response {
	t.Helper()
	response, err := p.TryOps(path)
	return response.bind(t, err)
}

// TryOps is Ops for any goroutine.
func (p *Process) TryOps(path string) (*Response, error) {
	return TrySend(http.MethodGet, "http://"+p.OpsAddr+path, nil)
}

// cleanEnv is the environment without the settings of whoever runs the tests.
func cleanEnv() []string {
	var env []string
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, "HOPLINE_") {
			env = append(env, entry)
		}
	}
	return env
}

// logLines is how much of each log a failed test shows.
const logLines = 30

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
