package fault

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hopline/hopline/scripts/harness/rig"
)

// disks are the small file systems of processes and servers, by their names.
type disks map[string]*rig.Disk

// give puts the data of a stopped process on a disk.
func (d disks) give(t *testing.T, p *rig.Process) {
	d[p.Name] = rig.NewDisk(t, p.DataDir, 96)
	p.Wrapper = d[p.Name].Wrapper
}

// onDisk is run by scripts/cluster as the server. Its data file grows by small steps, so
// that it soon needs room.
const onDisk = `#!/bin/sh
[ "$1" = --version ] && exec %[1]q --version
%[2]s test -d %[3]q/mysql || %[2]s cp -R "${2#--datadir=}/." %[3]q
exec %[2]s %[1]q "$@" --datadir=%[3]q --user=root --innodb-autoextend-increment=1
`

// mysqld returns a program that runs MariaDB with its data on a disk.
func (d disks) mysqld(t *testing.T, name string) (program string) {
	dir := t.TempDir()
	program, data := filepath.Join(dir, "mysqld"), filepath.Join(dir, "data")
	d[name] = rig.NewDisk(t, data, 1024)
	must(t, os.WriteFile(program, fmt.Appendf(nil, onDisk, rig.Tool(t, "mariadbd"), strings.Join(d[name].Wrapper, " "), data), 0o700))
	return program
}

// fill goes on taking what is freed for a time, as a runaway log would.
func (d disks) fill(t testing.TB, name string, hold time.Duration) cure {
	d[name].Fill(t)
	await := meanwhile(t, func(t testing.TB) {
		for began := time.Now(); time.Since(began) < hold; time.Sleep(50 * time.Millisecond) {
			d[name].Fill(t)
		}
	})
	return func(t testing.TB) {
		await(t)
		d[name].Free(t)
	}
}
