// Package rig runs real Hopline installations for tests and benchmarks, and drives them from
// outside, as their users would.
//
// A test package calls [Main] from TestMain. Most tests then look like this:
//
//	rig.BothModes(t, func(t *testing.T, in *rig.Installation) {
//		link := in.API(t).CreateLink(rig.JSON{"url": "https://example.com/"})
//		in.Open(t, link.Code).WantRedirect("https://example.com/")
//	})
//
// The binary is built from this checkout, unless HOPLINE_BINARY names one. Cluster mode uses the
// servers in HOPLINE_TEST_MYSQL, HOPLINE_TEST_REDIS and HOPLINE_TEST_KAFKA, and starts its own
// when those are not set. Pass -count=1 to go test, whose cache does not know about the binary.
//
// Functions that take a testing.TB, and methods of values made with one, end the test on an
// error. Other goroutines use the forms whose names start with Try.
package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// session holds what the tests of one test binary share. It is package state because TestMain
// has no way to hand a value to the tests.
var session struct {
	root string // of the checkout
	dir  string // removed at the end

	mu       sync.Mutex // guards cleanups
	cleanups []func()
}

// Main runs a package's tests, stops what they shared, and exits.
func Main(m *testing.M) {
	end, err := Begin()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		os.Exit(1)
	}
	status := m.Run()
	end()
	os.Exit(status)
}

// Begin prepares the package for a program that does not use [Main]. The program calls end last.
func Begin() (end func(), err error) {
	if session.root, err = findRoot(); err != nil {
		return nil, err
	}
	if session.dir, err = os.MkdirTemp("", "hopline-rig-"); err != nil {
		return nil, err
	}
	return func() {
		for _, cleanup := range slices.Backward(session.cleanups) {
			cleanup()
		}
		_ = os.RemoveAll(session.dir)
	}, nil
}

func atEnd(cleanup func()) {
	session.mu.Lock()
	defer session.mu.Unlock()
	session.cleanups = append(session.cleanups, cleanup)
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("the working directory is not inside a Hopline checkout"), err)
}

// Path returns the absolute name of a file of the checkout, such as "idl/link.proto".
func Path(name string) string { return filepath.Join(session.root, name) }

var buildBinary = sync.OnceValues(func() (string, error) {
	if session.dir == "" {
		return "", errors.New("TestMain must call rig.Main")
	}
	if given := os.Getenv("HOPLINE_BINARY"); given != "" {
		return filepath.Abs(given)
	}
	binary := filepath.Join(session.dir, "hopline")
	build := exec.Command("go", "build", "-o", binary, "./services/hopline")
	build.Dir = session.root
	build.Env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build hopline: %w\n%s", err, out)
	}
	return binary, nil
})

// Binary returns the path of the program under test, building it on first use.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := buildBinary()
	check(t, err)
	return binary
}

// Corpus returns the path of a file of outside test data, and skips the test when
// HOPLINE_CORPUS is not set.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("HOPLINE_CORPUS")
	if dir == "" {
		t.Skipf("HOPLINE_CORPUS is not set, so there is no %s to test with", name)
	}
	return filepath.Join(dir, name)
}

// Tool returns the path of an outside program. When it is missing the test fails in CI, and is
// skipped with a message elsewhere.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not on PATH", name)
	}
	t.Skipf("%s is not on PATH", name)
	return ""
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
