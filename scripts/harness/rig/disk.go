package rig

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Disk is a small file system in memory, which only the programs run under its Wrapper see.
type Disk struct {
	Wrapper []string

	filler string
}

// CanMount reports whether the system lets a user namespace mount a Disk. In CI it must.
func CanMount(t testing.TB) bool {
	t.Helper()
	err := exec.Command("unshare", "--map-root-user", "--mount", "true").Run()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("cannot mount a file system in a user namespace: ", err)
	}
	return err == nil
}

// NewDisk mounts a Disk on a folder, until the test ends. It skips the test unless [CanMount].
func NewDisk(t testing.TB, dir string, megabytes int) *Disk {
	t.Helper()
	if !CanMount(t) {
		t.Skip("this system does not let a user namespace mount a file system")
	}
	holder := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c",
		`mkdir -p "$0" && mount -t tmpfs -o "size=$1" tmpfs "$0" && echo mounted && read -r _`, dir, fmt.Sprint(megabytes, "m"))
	input, _ := holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	check(t, holder.Start())
	t.Cleanup(func() {
		input.Close()
		_ = holder.Wait()
	})
	if !bufio.NewScanner(output).Scan() {
		t.Fatal("could not mount a file system on ", dir)
	}
	pid := strconv.Itoa(holder.Process.Pid)
	return &Disk{
		Wrapper: []string{Tool(t, "nsenter"), "--target", pid, "--user", "--mount", "--preserve-credentials"},
		filler:  filepath.Join("/proc", pid, "root", dir, "filler"),
	}
}

// Fill takes all the room that is free.
func (d *Disk) Fill(t testing.TB) {
	t.Helper()
	file, err := os.OpenFile(d.filler, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(t, err)
	defer file.Close()
	for block := make([]byte, 64<<10); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal("filling the disk gave ", err)
	}
}

// Free undoes every Fill.
func (d *Disk) Free(t testing.TB) {
	t.Helper()
	check(t, os.Remove(d.filler))
}
